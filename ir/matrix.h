// How a factor comes from shared memory to a matrix unit.
//
// A factor has *places*, which are the rows of a left one and the columns of a right one, and at
// each the same number of *terms*. In memory it is a series of *lines*, one for each place or one
// for each term, which are aligned to MAX_ACCESS_BYTES.
//
// A unit that gathers_lines reads a factor in square *blocks*, and thread n of the subgroup gives
// the offset of line n % 8 of block n / 8. The blocks of a left factor go along its places first,
// and those of a right one along its terms. MATRIX_LOAD takes a line for each place, and
// TRANSPOSED_LOAD one for each term.
//
// With any other unit, all threads give the offset of the first line, and lines are `bits` elements
// apart. They are the matrix's rows for MATRIX_LOAD, and its columns for TRANSPOSED_LOAD.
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
