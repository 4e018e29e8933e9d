// --trace: the recorded events in the Chrome trace format.
#pragma once

#include "tools/cli/output_files.h"

// A Writer, whose contents are the invocation.
bool write_trace(FILE *file, const void *contents);
