// Checking the types and shapes of a graph's arguments, and what follows from them.
#pragma once

#include "runtime/module.h"

// What is known for the current dimensions. Each stage includes those before it, and a change of
// any dimension goes back to the first.
typedef enum {
    STAGE_NEW,
    STAGE_EVALUATED, // the sizes
    STAGE_ACCEPTED,  // the requirements hold, and each parameter has its number of bytes
    STAGE_LAID_OUT,  // the binding that holds these shapes is ready to run
} Stage;

typedef struct {
    Stage stage;
    int64_t *dimensions;
    int64_t *signature_sizes;
    int64_t *plan_sizes;
    int64_t *parameter_bytes;
    dcg_tensor *checked; // the latest arguments to pass every check here, with dims as values
    bool has_checked;
} Shapes;

// Gives false if memory runs out. Zeroed shapes may be destroyed too.
bool dcgrt_create_shapes(const dcg_graph *graph, Shapes *shapes);
void dcgrt_destroy_shapes(Shapes *shapes);

dcg_status dcgrt_check_count(const dcg_graph *graph, const dcg_tensor *arguments, size_t count,
                             dcg_error *error);

// Takes the dimensions from the arguments, and checks all but the results against them. On success
// the shapes are accepted.
dcg_status dcgrt_bind_inputs(const dcg_graph *graph, const dcg_tensor *arguments, Shapes *shapes,
                             dcg_error *error);

// The same, and checks the results too. It is quick for arguments that differ from the last only in
// their elements and where those are.
dcg_status dcgrt_bind_arguments(const dcg_graph *graph, const dcg_tensor *arguments, Shapes *shapes,
                                dcg_error *error);

dcg_status dcgrt_check_dimension(const dcg_graph *graph, size_t index, int64_t value,
                                 dcg_error *error);

static inline void *argument_address(const dcg_tensor *argument) {
    return argument->storage == DCG_STORAGE_VALUE ? (void *)&argument->value : argument->data;
}
