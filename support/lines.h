// Listing the source lines that something was made from.
#pragma once

#include "support/source.h"

// The distinct lines that a user would recognise, in order, such as "blur.dcg:3, 4, lib.dcg:9".
const char *origin_lines(Arena *arena, const Origin *origins, int count);
