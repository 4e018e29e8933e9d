// The parts that the messages of a failed run are made of. Each accepts a null error.
#pragma once

#include "runtime/error.h"
#include "runtime/module.h"

// Appends a type such as "f32[2, 3]".
void dcgrt_append_type(dcg_error *error, const dcg_tensor *tensor);

// Appends " (N = 2, M = 3)", or nothing for a graph with no dimensions.
void dcgrt_append_dimensions(dcg_error *error, const dcg_graph *graph, const int64_t *dimensions);

// These enclose a message about a place in the source.
void dcgrt_begin_report(dcg_error *error, dcg_status status, const Records *records,
                        PlaceRecord place);
void dcgrt_end_report(dcg_error *error, const Records *records, PlaceRecord place);

// Reports a tensor for which dcgrt_tensor_bytes gave SIZE_OVERFLOW.
dcg_status dcgrt_fail_for_size(dcg_error *error, const dcg_graph *graph, const TensorRecord *tensor,
                               const int64_t *sizes, const int64_t *dimensions);
