// Taking a run one step at a time, for profiles, debug mode and cross-checking.
#pragma once

#include "runtime/binding.h"

// Whether each dispatch is to run alone, through dcgrt_watch_dispatch.
static inline bool watches_dispatches(const Binding *binding) {
    const dcg_options *options = &binding->graph->module->context->options;
    return options->profiling_level >= PROFILE_DETAILED || options->is_debug_mode;
}

// These stand in for dcgrt_queue_dispatch and dcgrt_call_host_function.
dcg_status dcgrt_watch_dispatch(Binding *binding, size_t index, dcg_error *error);
dcg_status dcgrt_watch_host_call(Binding *binding, const StepRecord *step, dcg_error *error);
