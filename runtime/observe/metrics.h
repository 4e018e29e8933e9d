// A context's running totals.
#pragma once

#include "runtime/include/dcg/runtime.h"

// In the order of the choices of execution.metrics_categories.
typedef enum {
    CATEGORY_TIMING,
    CATEGORY_MEMORY,
    CATEGORY_GPU_UTILIZATION,
    CATEGORY_COMMAND_BUFFER,
    CATEGORY_PIPELINE,
    CATEGORY_ERROR,
} MetricCategory;

typedef enum {
    METRIC_RUNS,
    METRIC_RUN_NS,
    METRIC_DISPATCH_NS,
    METRIC_HOST_CALL_NS,
    METRIC_HELD_BYTES,
    METRIC_PEAK_BYTES,
    METRIC_ALLOCATIONS,
    METRIC_UPLOADED_BYTES,
    METRIC_DOWNLOADED_BYTES,
    METRIC_BUSY_NS,
    METRIC_SUBMISSIONS,
    METRIC_LAUNCHES,
    METRIC_RECORDINGS,
    METRIC_KERNELS_LOADED,
    METRIC_LOAD_NS,
    METRIC_FAILED_RUNS,
    METRIC_FAILED_LOADS,
    METRIC_COUNT
} Metric;

// Adds to a metric, if its category is chosen. Gives the new total, or else 0.
int64_t dcgrt_count(dcg_context *context, Metric metric, int64_t amount);

// For memory that a driver has just given.
void dcgrt_count_allocation(dcg_context *context, uint64_t bytes);
