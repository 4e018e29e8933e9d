// Links position-independent ELF objects, from LLVM, into a flat image.
#pragma once

#include "support/diagnostics.h"
#include "support/map.h"

typedef struct {
    Text bytes;    // code and constants, to be mapped on a page boundary
    Table entries; // from the name of each global function to its offset, a uint64_t
} Image;

// An object that needs anything from outside itself is a fault of the compiler's: this is what
// catches LLVM turning an operation into a library call. `object` is aligned for any type, and
// goes at the end of `image`.
bool link_image(Arena *arena, const void *object, Image *image, Diagnostics *diagnostics);
