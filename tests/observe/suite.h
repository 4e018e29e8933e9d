// Profiles, metrics, debug mode and cross-checking, on any device: `observe-suite DEVICE`.
#pragma once

#include "tests/unit/runtime_fixture.h"

#include <dcg/observe.h>

// The test's clock moves on by this much each time that it is read, and when a test adds to it.
enum { TICK_NS = 10 };

// What the context has told its application.
typedef struct {
    int64_t now_ns;
    int64_t clock_reads;
    char events[2048]; // a line for each: its name, then its source or its bytes
    dcg_event_info latest;
    char log[2048]; // a line for each message of DCG_LOG_DEBUG
} Seen;

extern Seen seen;
extern const char *device_name;

static inline bool is_on_gpu(void) {
    return strcmp(device_name, "cpu") != 0;
}

// Replaces the fixture's context and module. `settings` is a key, its value, and so on to a null.
// With OPEN, the source is compiled with the fixture's compiler options and must load.
void open_context(Fixture *f, const char *const *settings);
void open_graph(Fixture *f, const char *source, const char *const *settings);
#define OPEN(f, source, ...) open_graph(f, source, (const char *[]){__VA_ARGS__, NULL})

// Gives -1 if it is not listed.
int64_t metric(const Fixture *f, const char *name);

#define SUITE_TESTS(X)                                                                             \
    X(level_none_times_nothing)                                                                    \
    X(level_basic_times_runs)                                                                      \
    X(level_detailed_times_dispatches_and_host_calls)                                              \
    X(level_comprehensive_times_transfers)                                                         \
    X(level_debug_logs_each_event)                                                                 \
    X(only_chosen_categories_are_listed)                                                           \
    X(category_memory_follows_buffers)                                                             \
    X(category_gpu_utilization_times_batches)                                                      \
    X(category_command_buffer_counts_batches)                                                      \
    X(category_pipeline_counts_loads)                                                              \
    X(category_error_counts_failures)                                                              \
    X(telemetry_has_a_histogram)                                                                   \
    X(the_first_new_nan_is_named)                                                                  \
    X(a_nan_of_each_type_is_found)                                                                 \
    X(a_nan_that_was_given_is_passed_on)                                                           \
    X(a_nan_in_a_later_pass_is_found)                                                              \
    X(the_result_with_the_nan_is_named)                                                            \
    X(a_nan_that_the_compiler_discards_is_not_reported)                                            \
    X(a_bad_bool_is_refused)                                                                       \
    X(a_host_function_is_held_to_its_contract)                                                     \
    X(guard_zones_catch_stray_writes)                                                              \
    X(temporaries_and_results_are_poisoned)                                                        \
    X(a_module_must_have_checking_code)                                                            \
    X(inouts_and_buffers_change_once)                                                              \
    X(a_pipelined_run_is_checked_in_its_turn)                                                      \
    X(a_host_function_is_called_once)                                                              \
    X(the_first_result_that_differs_is_named)                                                      \
    X(a_host_argument_that_differs_is_named)                                                       \
    X(floats_need_only_be_close)                                                                   \
    X(a_gpu_is_checked_on_the_cpu_if_it_can_be)

#define AS_DECLARATION(test) void test(void **state);
SUITE_TESTS(AS_DECLARATION)
#undef AS_DECLARATION
