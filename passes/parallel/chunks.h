// Cutting a range into chunks, and the arithmetic on sizes that it takes.
#pragma once

#include "passes/simplify/simplify.h"

enum {
    // The operations of a chunk for a CPU core or a group: a few microseconds, so that starting it
    // and combining its result cost next to nothing.
    CHUNK_OPERATIONS = 1 << 15,
    // This many tasks for each core keep them all busy to the end.
    AMPLE_TASKS_PER_CORE = 16,
};

// Each chunk but the last has `length` steps, and the last has at least one.
typedef struct {
    const Poly *total;
    const Poly *length;
    const Poly *count;
} Chunks;

Chunks chunks_of_length(Ir *ir, const Poly *total, int64_t length);

// As many as there is room for, up to `most`. One chunk is always allowed.
Chunks chunks_between(Ir *ir, const Poly *total, int64_t shortest, const Poly *most);

const Poly *chunk_start(Ir *ir, Chunks chunks, const Symbol *chunk);

// The reducer over one chunk of `index`, which `term` uses.
const Expr *reduce_chunk(Ir *ir, Reducer reducer, const Symbol *index, const Expr *term,
                         Chunks chunks, const Symbol *chunk);

// The steps that make about this many operations: a power of two.
int64_t steps_for(double operations, double operations_per_step);

// The threads that a GPU needs in flight to hide the wait for memory.
int64_t ample_threads(const Target *target);

// A copy of the list with one more index, at this position.
SymbolList with_index(Arena *arena, const SymbolList *indices, int position, const Symbol *index);

const Poly *at_least(Ir *ir, const Poly *size, int64_t least);
const Poly *at_most(Ir *ir, const Poly *size, int64_t most);
const Poly *exceeds(Ir *ir, const Poly *size, int64_t limit); // 1 or 0
const Poly *divide_up(Ir *ir, const Poly *size, const Poly *divisor);

// Has the node's tensor stored whole, by tasks over all of its indices. The reason is for the
// report.
__attribute__((format(printf, 3, 4))) void keep_parallel(Context *context, const Node *node,
                                                         const char *format, ...);

// The node that gives each tensor.
Map producers_by_tensor(Context *context);
