// How a factor comes from shared memory to a matrix unit.
//
// A factor has *places*, which are the rows of a left one and the columns of a right one, and at
// each the same number of *terms*. In memory it is a series of *lines*, one for each place or one
// for each term, which are aligned to MAX_ACCESS_BYTES.
//
// If a unit reads_by_places, MATRIX_LOAD takes a line for each place, and TRANSPOSED_LOAD one for
// each term. For any other, the lines of the first are the matrix's rows, and of the second its
// columns.
//
// A unit that *gathers* reads a factor in square *blocks*, and thread n of the subgroup gives the
// offset of line n % 8 of block n / 8. The blocks of a left factor go along its places first, and
// those of a right one along its terms. Otherwise all threads give the offset of the first line,
// and lines are `bits` elements apart.
#pragma once

#include "ir/kernel.h"
#include "ir/target.h"

enum { MATRIX_BLOCK_SIDE = 8 };

static inline int matrix_lanes(const Target *target) {
    return target->matrix_unit.side * target->matrix_unit.side;
}

static inline bool unit_multiplies(const Target *target, Type type) {
    return target->matrix_unit.has_factors[type] ||
           (type == TYPE_F32 && target->matrix_unit.uses_tf32);
}

static inline bool unit_gathers(const Target *target, Type type) {
    return target->matrix_unit.reads_by_places && type != TYPE_F32;
}

// With groups.
static inline bool is_matrix(const Instruction *value) {
    return !opcode_is(value->op, GIVES_NOTHING) && value->lanes > MAX_GPU_LANES;
}
