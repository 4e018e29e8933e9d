// How a GPU's matrix units compute the contractions of a nest that has one sweep, all in its grid.
//
// A task is one *tile* of rows by columns, as in products.h. Each subgroup keeps a *block* of the
// tile's sums in matrices. The factors come through shared memory in *slabs* of the depth, several
// *stages* of them at once, so that later ones arrive while the first is multiplied. At the end the
// sums go through shared memory too, and the sweep runs along the tile's rows with them known.
#pragma once

#include "ir/matrix.h"
#include "passes/schedule/contraction.h"

enum {
    FACTOR_BYTES = 2,
    COPIED_RUN = MAX_ACCESS_BYTES / FACTOR_BYTES, // the elements in one copy
    RESULT_RUN = MAX_GPU_LANES,                   // and in one wide store of results
    // Elements between the rows of a tile's sums, which puts four rows of a block in distinct
    // banks.
    SUMS_PADDING = 8,
};

typedef struct {
    const Expr *value;  // in the unit's type, which holds it exactly
    bool is_transposed; // it is fetched along its side, and not along the depth
    // If it can be copied in the background: a read, where it is 0 if the guard is false.
    const Expr *copied;
} MatrixFactor;

typedef struct {
    Contraction contraction;
    MatrixFactor factors[SIDE_COUNT];
    const Poly *can_copy; // 0 or 1; where it is 0, both factors are computed
} MatrixProduct;

// Both are powers of two.
typedef struct {
    int subgroups;
    int block; // in places: a multiple of the unit's side
} MatrixSide;

struct MatrixTiling {
    ARRAY(MatrixProduct) products; // all with the same sides
    MatrixSide sides[SIDE_COUNT];
    int slab_depth;
    int stages;
    const Poly *has_wide_results; // 0 or 1: whether a thread can finish a run of them at once
    ExprList wide_reads;          // those of the sweep that are then wide too
    const char *reason;           // a clause that follows "because"
};

static inline int matrix_side_length(MatrixSide side) {
    return side.subgroups * side.block;
}

// False if the target's unit cannot multiply the factors exactly. A factor that is not copied is
// left as not transposed. `inlined` is as for find_contractions.
bool fit_to_matrix_unit(Ir *ir, Arena *arena, const Target *target, const Map *inlined,
                        MatrixProduct *product);

// Fills in the two fields for wide results.
void plan_wide_results(Ir *ir, const Sweep *sweep, MatrixTiling *tiling);
