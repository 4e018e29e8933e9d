// Keeping and listing a context's running totals.
#include "runtime/context.h"

#include <stdatomic.h>

static const struct {
    uint8_t category;
    char name[27];
} METRICS[METRIC_COUNT] = {
    [METRIC_RUNS] = {CATEGORY_TIMING, "timing.runs"},
    [METRIC_RUN_NS] = {CATEGORY_TIMING, "timing.run_ns"},
    [METRIC_DISPATCH_NS] = {CATEGORY_TIMING, "timing.dispatch_ns"},
    [METRIC_HOST_CALL_NS] = {CATEGORY_TIMING, "timing.host_call_ns"},
    [METRIC_HELD_BYTES] = {CATEGORY_MEMORY, "memory.held_bytes"},
    [METRIC_PEAK_BYTES] = {CATEGORY_MEMORY, "memory.peak_bytes"},
    [METRIC_ALLOCATIONS] = {CATEGORY_MEMORY, "memory.allocations"},
    [METRIC_UPLOADED_BYTES] = {CATEGORY_MEMORY, "memory.uploaded_bytes"},
    [METRIC_DOWNLOADED_BYTES] = {CATEGORY_MEMORY, "memory.downloaded_bytes"},
    [METRIC_BUSY_NS] = {CATEGORY_GPU_UTILIZATION, "gpu_utilization.busy_ns"},
    [METRIC_SUBMISSIONS] = {CATEGORY_COMMAND_BUFFER, "command_buffer.submissions"},
    [METRIC_LAUNCHES] = {CATEGORY_COMMAND_BUFFER, "command_buffer.launches"},
    [METRIC_RECORDINGS] = {CATEGORY_COMMAND_BUFFER, "command_buffer.recordings"},
    [METRIC_KERNELS_LOADED] = {CATEGORY_PIPELINE, "pipeline.kernels_loaded"},
    [METRIC_LOAD_NS] = {CATEGORY_PIPELINE, "pipeline.load_ns"},
    [METRIC_FAILED_RUNS] = {CATEGORY_ERROR, "error.failed_runs"},
    [METRIC_FAILED_LOADS] = {CATEGORY_ERROR, "error.failed_loads"},
};

int64_t dcgrt_count(dcg_context *context, Metric metric, int64_t amount) {
    if (!has_category(context, METRICS[metric].category)) {
        return 0;
    }
    return amount +
           atomic_fetch_add_explicit(&context->metrics[metric], amount, memory_order_relaxed);
}

void dcgrt_count_allocation(dcg_context *context, uint64_t bytes) {
    dcgrt_count(context, METRIC_ALLOCATIONS, 1);
    int64_t held = dcgrt_count(context, METRIC_HELD_BYTES, (int64_t)bytes);
    _Atomic(int64_t) *peak = &context->metrics[METRIC_PEAK_BYTES];
    int64_t known = *peak;
    while (known < held && !atomic_compare_exchange_weak(peak, &known, held)) {
    }
}

const char *dcg_context_metric_at(const dcg_context *context, size_t index, int64_t *value) {
    for (Metric metric = 0; context && value && metric < METRIC_COUNT; metric++) {
        if (has_category(context, METRICS[metric].category) && index-- == 0) {
            *value = context->metrics[metric];
            return METRICS[metric].name;
        }
    }
    return NULL;
}
