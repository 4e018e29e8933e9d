// One factor of a product on its way through shared memory, a slab of the depth at a time.
#pragma once

#include "passes/lower/lowering.h"
#include "passes/schedule/products.h"

// A value of the factor that each thread fetches for every slab.
typedef struct {
    const Poly *term;         // within the slab
    const Poly *slot;         // within a line of the slab
    const Symbol *along_side; // the row or the column that it belongs to
    Value variable;           // holds it between the fetch and the store
} Fetch;

typedef struct {
    const Product *product;
    Side side;
    TileSide shape;
    int depth;
    int lanes; // in one load from the buffer
    const Symbol *thread;
    const KernelBuffer *buffer;
    ARRAY(Fetch) fetches;
} Slab;

// For a tile that starts at `first` along the side. `thread` is bound to the thread's number.
Slab slab_create(Lowering *lowering, const Product *product, Side side, const Symbol *thread,
                 Value first);

// Evaluates the terms from `start` on into registers, with 0 for those past the end.
void slab_fetch(Lowering *lowering, Slab *slab, Value start);

// Moves them to shared memory.
void slab_store(Lowering *lowering, const Slab *slab);

// The values at one term for the block of the thread that is number `owner` along the side.
Value *slab_read(Lowering *lowering, const Slab *slab, Value term, Value owner);
