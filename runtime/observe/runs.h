// What is kept of each run: its event, its metrics and its graph's telemetry.
#pragma once

#include "runtime/module.h"

// The time, to give to the next; or 0, with no clock read, if nothing times runs.
static inline int64_t dcgrt_note_run_start(const dcg_context *context) {
    const dcg_options *options = &context->options;
    return options->profiling_level > PROFILE_NONE || options->has_telemetry ? dcgrt_now(context)
                                                                             : 0;
}

void dcgrt_note_run_end(const dcg_graph *graph, int64_t start_ns, dcg_status status);
