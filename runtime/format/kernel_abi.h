// How the runtime calls a CPU kernel. Modules hold code built against this, so it may only grow.
#pragma once

#include <stdint.h>

// Kernels import nothing, so the C library's functions reach them through a table, in this order.
// All take and give doubles, except fmaf. Columns: name, operands.
// clang-format off
#define DCG_MATH_FUNCTIONS(X) \
    X(exp, 1) X(exp2, 1) X(expm1, 1) X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1) X(pow, 2) \
    X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(atan2, 2) \
    X(sinh, 1) X(cosh, 1) X(tanh, 1) X(erf, 1) X(fmod, 2) X(fma, 3) X(fmaf, 3)
// clang-format on

typedef void (*MathFunction)(void);

// What one thread gives to each kernel that it calls.
typedef struct {
    void *const *buffers; // aligned to their elements
    const int64_t *sizes;
    void *scratch;             // this thread's own, aligned to 64 bytes
    _Atomic(uint32_t) *status; // the run's; 0 until a check fails
    const MathFunction *math;
    // A kernel asks this during a long task, and returns at once if it gives other than 0.
    int32_t (*must_stop)(void *run);
    void *run;
} KernelFrame;

// Does the tasks from `first_task` to below `end_task`.
typedef void (*KernelEntry)(const KernelFrame *frame, int64_t first_task, int64_t end_task);
