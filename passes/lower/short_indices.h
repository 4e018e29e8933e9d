// 32-bit indices for a GPU, whose 64-bit integers take two registers and several instructions.
#pragma once

#include "ir/kernel.h"

// Does in i32 whatever i64 arithmetic is proven to fit, when at most so many groups run the kernel.
// Arithmetic that is proven not to wrap is marked so.
void shorten_indices(Arena *arena, Kernel *kernel, int64_t most_groups);
