// A binding: a plan with its sizes known and its memory in place, and all else that one run needs.
//
// A graph keeps one for each run that it has had in flight at once. One that meets new dimensions
// is laid out again, and keeps its memory if that is enough.
#pragma once

#include "runtime/shapes.h"

typedef struct Binding {
    struct Binding *next_idle;
    const dcg_graph *graph;
    Shapes shapes;

    void *memory; // the temporaries, and after them the scratch
    int64_t memory_bytes;
    void *scratch;

    // By buffer. A buffer's elements are at addresses[holding[buffer]]: a swap changes `holding`,
    // which each run begins as the identity.
    void **addresses;
    uint32_t *holding;
    int64_t *buffer_bytes;

    Launch *launches; // by dispatch; they point into the next two
    void **operand_addresses;
    int64_t *operand_sizes;

    HostFunction *host_functions; // by extern
    dcg_tensor *host_arguments;
    uint32_t *held_before_loop; // by swap: what its `current` held when its loop began
} Binding;

// An idle binding of the graph, or a new one. Gives null if memory runs out.
Binding *dcgrt_take_binding(const dcg_graph *graph);
void dcgrt_return_binding(Binding *binding);
void dcgrt_destroy_bindings(const dcg_graph *graph);

// Takes the binding from accepted shapes to being laid out.
dcg_status dcgrt_lay_out(Binding *binding, dcg_error *error);

// Runs the plan, once the parameters have their addresses and the externs their functions.
dcg_status dcgrt_execute(Binding *binding, dcg_error *error);
