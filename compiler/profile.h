// Profiles in JSON: what `dcg devices --json` prints, with optional rates.
#pragma once

#include "compiler/options.h"

// Adds a target for the file's one record, or for each GPU in its list. Gives null, or what is
// wrong with the file.
const char *read_profile(Arena *arena, const char *path, TargetList *targets);
