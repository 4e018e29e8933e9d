// execution.enable_debug_mode. Each function gives DCG_ERROR_DEBUG for what it finds.
#pragma once

#include "runtime/binding.h"

// Each temporary has memory of its own, with this many bytes before and after it: as many as the
// widest store has.
enum { GUARD_BYTES = DCGX_ALIGNMENT };

// Checks the arguments' elements, and poisons the results, the temporaries and their guard zones.
dcg_status dcgrt_debug_arguments(Binding *binding, dcg_error *error);

// What is known of the operands of a dispatch or a host call, from before it.
typedef struct {
    bool has_nan;
    uint64_t fingerprint; // of those that a host function may only read
} Precedent;

// Each is called before, and again after with the same `precedent`, which starts from zeros. The
// queue must have nothing on it.
dcg_status dcgrt_debug_dispatch(Binding *binding, const DispatchRecord *dispatch, bool is_after,
                                Precedent *precedent, dcg_error *error);
dcg_status dcgrt_debug_host_call(Binding *binding, const StepRecord *step, bool is_after,
                                 Precedent *precedent, dcg_error *error);
