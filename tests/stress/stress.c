// Eight threads make 100,000 runs of every kind on shared contexts, for a sanitizer to watch. It
// takes graphs.dcg compiled for the CPU and for Metal, whose place a mock takes.
#include "runtime/include/dcg/prefetch.h"
#include "runtime/module.h"
#include "tests/unit/mock_drivers.h"

#include <stdio.h>

enum {
    THREADS = 8,
    ROUNDS = 5,          // for each context
    RUNS_IN_ROUND = 625, // for each thread
    SHORT = 8,
    LONG = 1 << 16, // enough to share among workers
    // The clock goes by its readings, so a timeout comes after 500 however slow the machine is.
    TICK_NS = 10000,
    // With the pools emptied, all that may differ between rounds is the records of the runners.
    MOST_DRIFT_BYTES = 2048,
    // Well above what every thread and runner can have pooled at once, and far below a leak a run.
    MOST_POOLED_BYTES = 64 << 20,
};

static const int64_t ENDLESS = INT64_C(1) << 40;
// Enough that the kernel's own readings of the clock bring its timeout, if no other thread's do.
static const int64_t MANY_TERMS = 1 << 20;

static dcg_context *context;
static char **paths;           // of the modules
static dcg_module *modules[2]; // for the CPU, and the GPU
static _Atomic(int64_t) ticks;
static _Atomic(int64_t) live_bytes;
static _Atomic(int) outcomes[DCG_ERROR_CANCELLED + 1];
static _Atomic(int) owed_completions;

#define REQUIRE(holds) require(holds, #holds)

static void require(bool holds, const char *text) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", text);
        abort();
    }
}

// It orders nothing, so that it hides no race. The same goes for the other counts.
#define COUNT(counter, amount) atomic_fetch_add_explicit(&(counter), amount, memory_order_relaxed)

static int64_t tick(void *state) {
    (void)state;
    return COUNT(ticks, TICK_NS);
}

static void *allocate(void *user_data, size_t bytes, size_t alignment) {
    (void)user_data;
    void *memory = NULL;
    REQUIRE(posix_memalign(&memory, alignment, bytes) == 0);
    COUNT(live_bytes, (int64_t)bytes);
    return memory;
}

static void release(void *user_data, void *memory, size_t bytes, size_t alignment) {
    (void)user_data, (void)alignment;
    COUNT(live_bytes, -(int64_t)bytes);
    free(memory);
}

static int nothing(void *user_data, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    (void)user_data, (void)arguments, (void)count, (void)error;
    return 0;
}

static void complete(void *user_data, dcg_status status, const dcg_error *error) {
    (void)user_data;
    REQUIRE((status == DCG_OK) == !error);
    COUNT(owed_completions, -1);
}

// ---- One run

typedef struct {
    unsigned seed;
    int32_t u[LONG];
} Caller;

static bool one_in(Caller *caller, int count) {
    return rand_r(&caller->seed) % count == 0;
}

static dcg_status submit_and_wait(Caller *caller, const dcg_graph *graph,
                                  const dcg_tensor *arguments) {
    dcg_submission *submission = NULL;
    COUNT(owed_completions, 1);
    REQUIRE(dcg_submit(graph, arguments, 2, complete, NULL, &submission, NULL) == DCG_OK);
    if (one_in(caller, 4)) {
        for (int turns = 0; turns < 4 && !one_in(caller, 2); turns++) {
            sched_yield();
        }
        dcg_submission_cancel(submission);
    }
    dcg_error error;
    dcg_status status = dcg_submission_wait(submission, &error);
    dcg_submission_destroy(submission);
    dcg_context_deliver(context);
    return status;
}

static dcg_status run(Caller *caller, const dcg_graph *graph, dcg_tensor u, int64_t passes) {
    dcg_tensor arguments[] = {u, dcg_dim(passes)};
    dcg_status status = one_in(caller, 2) ? dcg_run(graph, arguments, 2, NULL)
                                          : submit_and_wait(caller, graph, arguments);
    REQUIRE(status == DCG_OK || status == DCG_ERROR_TIMEOUT || status == DCG_ERROR_CANCELLED);
    COUNT(outcomes[status], 1);
    return status;
}

// The mock starts no kernel, so there is no result to check.
static void run_on_gpu(Caller *caller) {
    dcg_buffer *buffer = NULL;
    dcg_tensor u = dcg_tensor_i32(caller->u, SHORT);
    if (one_in(caller, 2)) {
        REQUIRE(dcg_buffer_create(context, dcg_module_describe(modules[1])->device,
                                  SHORT * sizeof(int32_t), &buffer, NULL) == DCG_OK);
        u = dcg_tensor_in(buffer, 0, u);
    }
    bool stalls = one_in(caller, 500);
    if (stalls) {
        mock.is_stalled = true;
    }
    run(caller, dcg_module_graph(modules[1], "rotate"), u, 2);
    if (stalls) {
        mock.is_stalled = false;
    }
    dcg_buffer_destroy(buffer);
}

static void run_on_cpu(Caller *caller) {
    int length = one_in(caller, 1000) ? LONG : SHORT;
    int64_t passes = one_in(caller, 500) ? ENDLESS : 1 + (rand_r(&caller->seed) % 3);
    bool calls = passes == ENDLESS || one_in(caller, 4);
    length = passes == ENDLESS ? SHORT : length;
    memset(caller->u, 0, (size_t)length * sizeof(int32_t));
    const dcg_graph *graph = dcg_module_graph(modules[0], calls ? "rotate_and_call" : "rotate");
    if (run(caller, graph, dcg_tensor_i32(caller->u, length), passes) == DCG_OK) {
        REQUIRE(caller->u[0] == passes && caller->u[length - 1] == passes);
    }
}

// What else an application may do while others run. Destroying the module waits for its run.
static void meddle(Caller *caller) {
    dcg_tensor arguments[] = {dcg_tensor_i32(caller->u, LONG), dcg_dim(1)};
    REQUIRE(dcg_prefetch_hint(context, DCG_HINT_SOON, arguments, 0, sizeof caller->u, NULL) ==
            DCG_OK);
    dcg_module *module = NULL;
    REQUIRE(dcg_module_load(context, paths[0], &module, NULL) == DCG_OK);
    REQUIRE(dcg_submit(dcg_module_graph(module, "rotate"), arguments, 2, NULL, NULL, NULL, NULL) ==
            DCG_OK);
    dcg_context_trim(context);
    dcg_module_destroy(module);
}

static void *call(void *argument) {
    Caller *caller = argument;
    for (int i = 0; i < RUNS_IN_ROUND; i++) {
        if (i == 0 && caller->seed % (THREADS * ROUNDS) == 1) { // while others move the clock
            REQUIRE(run(caller, dcg_module_graph(modules[0], "one_long_kernel"),
                        dcg_tensor_i32(caller->u, LONG), MANY_TERMS) != DCG_OK);
        } else if (one_in(caller, 4)) {
            run_on_gpu(caller);
        } else {
            run_on_cpu(caller);
        }
        if (one_in(caller, 200)) {
            meddle(caller);
        }
    }
    return NULL;
}

// ---- Rounds

static void run_round(void) {
    static Caller callers[THREADS];
    static unsigned seeds;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        callers[i].seed = ++seeds;
        REQUIRE(pthread_create(&threads[i], NULL, call, &callers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    REQUIRE(owed_completions == 0 && live_bytes < MOST_POOLED_BYTES);
    REQUIRE(dcgrt_await_overdue(&modules[1]->device->gate, NULL) == DCG_OK);
    dcg_context_trim(context);
}

static void open_context(const char *mode, const char *strategy) {
    const char *const settings[][2] = {
        {"execution.synchronization_mode", mode},
        {"execution.strategy", strategy},
        {"compute.threads", "3"},
        {"compute.max_concurrent_executions", "5"},
        {"compute.execution_timeout_ms", "5"},
        {"execution.cleanup_interval", "20ms"},
        {"execution.max_event_pool_size", "3"},
        {"execution.metrics_categories", "all"},
        {"compute.enable_telemetry", "true"},
    };
    dcg_options options = dcgrt_default_options();
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        REQUIRE(dcg_options_set(&options, settings[i][0], settings[i][1], NULL) == DCG_OK);
    }
    REQUIRE(dcg_options_set_allocator(&options, allocate, release, NULL, NULL) == DCG_OK);
    REQUIRE(dcg_context_create(&options, &context, NULL) == DCG_OK);
    context->clock.read = tick;
    REQUIRE(dcg_context_register(context, "nothing", nothing, NULL, NULL) == DCG_OK);
    for (int i = 0; i < 2; i++) {
        REQUIRE(dcg_module_load(context, paths[i], &modules[i], NULL) == DCG_OK);
    }
}

static void stress(const char *mode, const char *strategy) {
    open_context(mode, strategy);
    run_round();
    int64_t first_bytes = live_bytes;
    for (int round = 1; round < ROUNDS; round++) {
        run_round();
        REQUIRE(llabs(live_bytes - first_bytes) <= MOST_DRIFT_BYTES);
    }
    dcg_module_destroy(modules[0]);
    dcg_module_destroy(modules[1]);
    dcg_context_destroy(context);
    REQUIRE(live_bytes == 0 && mock.alive == 0 && mock.misuses == 0);
}

int main(int count, char **words) {
    static const char *const FAMILIES[] = {"apple7", NULL};
    REQUIRE(count == 3);
    paths = words + 1;
    add_mock_gpu(&mock.metal, FAMILIES);
    mock.is_shared = true;
    stress("synchronous", "adaptive");
    stress("asynchronous", "throughput");
    stress("event_driven", "power_efficient");
    stress("pipelined", "balanced");
    printf("%d %d %d\n", outcomes[DCG_OK], outcomes[DCG_ERROR_TIMEOUT],
           outcomes[DCG_ERROR_CANCELLED]);
    return 0;
}
