// A binding: a plan with its sizes known and its memory in place, and all else that one run needs.
//
// A graph keeps one for each run that it has had in flight at once. One that meets new dimensions
// is laid out again, and keeps its memory if that is enough.
#pragma once

#include "runtime/pace.h"
#include "runtime/shapes.h"

// Where a GPU has the arguments that the caller has on the host. See staging.c.
typedef struct {
    Memory mapped;
    Memory resident;
    uint64_t *offsets; // by buffer, in either
    uint64_t read_end;
    uint64_t written_start;
    uint64_t written_end;
} Staging;

typedef struct Binding {
    struct Binding *next_idle;
    const dcg_graph *graph;
    Shapes shapes;
    Queue *queue;
    Tuner tuner;
    int64_t idle_since;
    const dcg_submission *submission; // that the run is, or null

    Memory memory; // the temporaries, and after them the scratch
    Region scratch;
    Staging staging;
    Memory window; // mapped, for the host to see a GPU's buffers in the middle of a run

    Region *given; // by parameter: where the caller has it

    // By buffer. A buffer's elements are in regions[holding[buffer]]: a swap changes `holding`,
    // which each run begins as the identity.
    Region *regions;
    uint32_t *holding;
    int64_t *buffer_bytes;
    uint64_t *last_read; // the address that the prefetcher last heard of

    Launch *launches; // by dispatch, with no operands

    HostFunction *host_functions; // by extern
    dcg_tensor *host_arguments;
    uint32_t *held_before_loop; // by swap: what its `current` held when its loop began
    struct Tape *tape;          // of host calls, during a run that is cross-checked
    bool has_hidden_nan; // in debug mode: this run has made one in a tensor of the compiler's own
    uint32_t passes;     // of any loop, ever
} Binding;

// An idle binding of the graph, or a new one.
dcg_status dcgrt_take_binding(const dcg_graph *graph, Binding **binding, dcg_error *error);
void dcgrt_return_binding(Binding *binding);
void dcgrt_sweep_bindings(IdleBindings *idle, Sweep *sweep);

// Returns the binding of a run that has a watch, or holds it back if its batch is still in flight.
void dcgrt_end_run(Binding *binding, dcg_status status);

// Takes the binding from accepted shapes to being laid out.
dcg_status dcgrt_lay_out(Binding *binding, dcg_error *error);

// For a GPU. The first gives regions to the arguments that are on the host, and queues their way
// in. The second finishes the run and brings back those that are written.
dcg_status dcgrt_stage_in(Binding *binding, const dcg_tensor *arguments, dcg_error *error);
dcg_status dcgrt_stage_out(Binding *binding, const dcg_tensor *arguments, dcg_error *error);

// Runs the plan to its end, once the externs have their functions and the parameters that the
// device can reach have their regions.
dcg_status dcgrt_execute(Binding *binding, const dcg_tensor *arguments, dcg_error *error);

// A whole run, and two of its steps, for runtime/observe/ to call. The host function's arguments
// must be where the host can see them.
dcg_status dcgrt_bind_and_execute(Binding *binding, const dcg_tensor *arguments, dcg_error *error);
dcg_status dcgrt_queue_dispatch(Binding *binding, size_t index, dcg_error *error);
dcg_status dcgrt_call_host_function(Binding *binding, const StepRecord *step, dcg_error *error);
