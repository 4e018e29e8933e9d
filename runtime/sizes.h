// Evaluating size programs.
#pragma once

#include "runtime/format/dcgx.h"

// The value of a size that is too large to hold, and of any size computed from one. It is an error
// only where such a size is used. Being negative, it fails every test for a usable size.
#define SIZE_OVERFLOW INT64_MIN

// Gives a value for each operation of a valid program. Counters are SIZE_OVERFLOW, and so are
// dimensions if `dimensions` is null, which leaves just the constants known.
void dcgrt_evaluate_sizes(const SizeRecord *program, size_t count, const int64_t *dimensions,
                          int64_t *values);

// The bytes of a tensor, or SIZE_OVERFLOW if there are too many or a size is negative.
int64_t dcgrt_tensor_bytes(const TensorRecord *tensor, const int64_t *values);

// A description of the tensor, with no data.
dcg_tensor dcgrt_describe_tensor(const TensorRecord *tensor, const int64_t *values);
