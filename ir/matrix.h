// How a factor comes from shared memory to a matrix unit.
//
// A factor has *places*, which are the rows of a left one and the columns of a right one, and at
// each the same number of *terms*. In memory it is a series of *lines*: one for each place, or if
// it is transposed, one for each term. MATRIX_LOAD's `bits` is 1 if it is transposed.
//
// A unit reads a factor in square *blocks*, and each thread gives the offset of one line of one
// block, which is aligned to MAX_ACCESS_BYTES. Thread n of the subgroup gives line n % 8 of block
// n / 8. The blocks of a left factor go along its places first, and those of a right one along its
// terms.
#pragma once

#include "ir/kernel.h"
#include "ir/target.h"

enum { MATRIX_BLOCK_SIDE = 8 };

static inline int matrix_lanes(const Target *target) {
    return target->matrix_unit.side * target->matrix_unit.side;
}

// With groups.
static inline bool is_matrix(const Instruction *value) {
    return !opcode_is(value->op, GIVES_NOTHING) && value->lanes > MAX_GPU_LANES;
}
