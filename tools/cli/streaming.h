// Running a graph over successive windows of its input files, in bounded memory.
#pragma once

#include "tools/cli/arguments.h"

// Saves or summarises the results too. The random inputs must have been filled.
void run_in_windows(Arena *arena, dcg_context *context, const dcg_graph *graph,
                    const Arguments *arguments);
