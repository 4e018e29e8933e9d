// The pieces of a kernel that uses matrix units, as passes/schedule/matrix_tiles.h describes it.
#pragma once

#include "passes/lower/lowering.h"
#include "passes/schedule/matrix_tiles.h"

// Where one thread stands.
typedef struct {
    const Symbol *thread;
    const Poly *first[SIDE_COUNT];  // the tile's first row and first column
    const Poly *corner[SIDE_COUNT]; // and within the tile, those of the subgroup's block
} TilePlace;

// matrix_tiles.c: opens a scope that runs if a condition, which is 0 or 1, holds. Gives false, and
// opens none, if it never does.
bool open_if_holds(Lowering *lowering, const Poly *condition);

// matrix_slabs.c: one factor on its way through shared memory. `number` says which slab of the
// depth is meant, and slabs take the stages in turn.
typedef struct {
    const MatrixProduct *product;
    Side side;
    const TilePlace *tile;
    int length;   // in places
    int elements; // in one stage
    int line;     // the elements in one line
    KernelBuffer *buffer;
} MatrixSlab;

MatrixSlab matrix_slab_create(Lowering *lowering, const MatrixProduct *product, Side side,
                              const TilePlace *tile);

// Each thread has this many copies to start, if the factor is copied.
int matrix_slab_copies(const Lowering *lowering, const MatrixSlab *slab);
void matrix_slab_prepare_copies(Lowering *lowering, const MatrixSlab *slab);
void matrix_slab_copy(Lowering *lowering, const MatrixSlab *slab, const Poly *number, int copy);

// Fills a stage by evaluating the factor, unless the slab is past the end.
void matrix_slab_compute(Lowering *lowering, const MatrixSlab *slab, const Poly *number);

// The matrix whose first place in the subgroup's block, and first term in the slab, are these.
Value matrix_slab_load(Lowering *lowering, const MatrixSlab *slab, const Poly *number, int place,
                       int term);

// matrix_pipeline.c: the matrices of the subgroup's block of sums, row by row. It leaves shared
// memory free for any use.
Value *compute_matrix_block(Lowering *lowering, const TilePlace *tile,
                            const MatrixProduct *product);

static inline const Poly *poly_quotient(Ir *ir, const Poly *a, int divisor) {
    return poly_apply(ir, OP_DIVIDE, a, poly_constant(ir, divisor));
}

static inline const Poly *poly_remainder(Ir *ir, const Poly *a, int divisor) {
    return poly_apply(ir, OP_MODULO, a, poly_constant(ir, divisor));
}
