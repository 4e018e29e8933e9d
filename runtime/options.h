// The values of the options.
#pragma once

#include "runtime/allocator.h"
#include "runtime/include/dcg/observe.h"
#include "runtime/log.h"

enum {
    // A documented limit. It only keeps a slip of the keyboard from exhausting the system.
    MAX_THREADS = 4096,
    // A decimal is held as this many times its value.
    THOUSAND = 1000,
    // A device is held as its place among the choices, plus this many times its index.
    DEVICE_INDEX_STEP = 64,
    NS_PER_MS = 1000000,
};

// As milliseconds this is 34 years, which can still be added to a time in nanoseconds.
#define MAX_OPTION_VALUE (INT64_C(1) << 40)

typedef enum {
    PLACE_DEFAULT,
    PLACE_UNIFIED,
    PLACE_SHARED,
    PLACE_PRIVATE,
    PLACE_MANAGED,
    PLACE_DISCRETE,
    POOL_BALANCED,
    POOL_AGGRESSIVE,
} MemoryStrategy;

typedef enum {
    STRATEGY_BALANCED,
    STRATEGY_LATENCY,
    STRATEGY_THROUGHPUT,
    STRATEGY_POWER_EFFICIENT,
    STRATEGY_ADAPTIVE,
} Strategy;

typedef enum {
    SYNC_ASYNCHRONOUS,
    SYNC_SYNCHRONOUS,
    SYNC_EVENT_DRIVEN,
    SYNC_PIPELINED
} Synchronization;

enum { PREFETCH_DEFAULT, PREFETCH_AGGRESSIVE, PREFETCH_CONSERVATIVE, PREFETCH_OFF };

// Documented limits. A context has room for that many requests, and each access looks at its
// window.
enum { MAX_CONCURRENT_PREFETCHES = 64, MAX_PATTERN_WINDOW = 1000 };

typedef struct {
    int64_t preset;
    int64_t concurrency;
    int64_t least_bytes;
    int64_t most_bytes;
    int64_t accesses_to_predict;
    int64_t accesses_to_tune;
    int64_t prediction_window;
    int64_t analysis_window;
    int64_t multiplier;
    int64_t maintenance_ms;
    int64_t retention_ms;
    int64_t is_synchronous;
} PrefetchOptions;

typedef enum {
    PROFILE_NONE,
    PROFILE_BASIC,
    PROFILE_DETAILED,
    PROFILE_COMPREHENSIVE,
    PROFILE_DEBUG,
} ProfilingLevel;

// Each option is an int64_t, in the form that option_text.h gives for its kind.
struct dcg_options {
    Allocator allocator;
    Log log;
    dcg_event_function *event_function;
    void *event_user_data;
    uint64_t given; // a bit for each row of the table that was set by name, which a preset spares

    int64_t accelerator;
    int64_t threads; // 0 for the cores that the process may use
    int64_t execution_timeout_ms;
    int64_t max_runs; // 0 for the device's own number
    int64_t memory_strategy;
    int64_t strategy;
    int64_t synchronization;
    int64_t max_operations;
    int64_t replay_pool_size;
    int64_t event_pool_size;
    int64_t cleans_up;
    int64_t cleanup_interval_ms;
    int64_t optimizes;
    int64_t auto_optimization;
    PrefetchOptions prefetch;

    int64_t profiling_level;
    int64_t metrics_categories;
    int64_t has_telemetry;
    int64_t is_debug_mode;
    int64_t is_cross_checking;

    // These are for the compiler, which the tools pass them to.
    int64_t compilation_timeout_ms;
    int64_t caches_kernels;
    int64_t kernel_cache_bytes;
    int64_t platform;
};

dcg_options dcgrt_default_options(void);

typedef struct {
    const char *backend; // null for the best that a module has code for
    int index;           // among that back end's devices
} DeviceChoice;

DeviceChoice dcgrt_chosen_accelerator(const dcg_options *options);
