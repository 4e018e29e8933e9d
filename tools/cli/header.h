// The C header that `dcg compile --header` writes: a typed function for each graph.
#pragma once

#include "support/arena.h"

#include <dcg/compiler.h>

// The names in it begin with that of the file at `path`, less its folder and extension.
const char *header_text(Arena *arena, const char *path, const dcg_output *compiled);
