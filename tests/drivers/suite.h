// One suite for every driver: `driver-suite DEVICE GRAPHS.dcg`. All its tests share one context and
// one module, so each also shows that those before it left both usable.
#pragma once

#include "tests/unit/runtime_fixture.h"

#include <dcg/submit.h>

// Several groups' worth on any GPU, and no multiple of anything.
enum { COUNT = 1237 };

// The fixture, with `graph` set to the one of that name.
Fixture *use_graph(void **state, const char *name);

// The suite destroys it after the test.
dcg_buffer *new_buffer(Fixture *f, const void *contents, size_t bytes);
void adopt_buffer(dcg_buffer *buffer);

void fill_with_steps(int32_t *x, int count, int32_t step);
void assert_centred(const int32_t *x, int count, int32_t gain, const int32_t *y);

// Made so far by the runtime and its drivers, but not by vendors' libraries.
size_t allocation_count(void);

#define SUITE_TESTS(X)                                                                             \
    X(a_replay_follows_each_change)                                                                \
    X(a_repeated_run_allocates_nothing)                                                            \
    X(empty_and_odd_tensors_run)                                                                   \
    X(passes_see_their_counters_and_swaps)                                                         \
    X(until_ends_a_loop)                                                                           \
    X(host_functions_see_and_change_tensors)                                                       \
    X(submitted_runs_follow_each_other_and_allocate_nothing)                                       \
    X(threads_share_a_graph)                                                                       \
    X(buffers_keep_what_is_written)                                                                \
    X(buffers_and_host_arguments_mix)                                                              \
    X(a_replay_follows_a_buffer_that_is_replaced)                                                  \
    X(a_loop_ends_in_the_callers_buffer)                                                           \
    X(the_applications_memory_can_be_wrapped)                                                      \
    X(a_dlpack_tensor_on_the_device_is_wrapped)                                                    \
    X(a_module_loads_in_place)                                                                     \
    X(all_host_memory_is_the_applications)                                                         \
    X(the_log_names_a_modules_device)                                                              \
    X(a_wrong_buffer_is_named)                                                                     \
    X(a_failed_check_is_reported_once)                                                             \
    X(the_first_failed_check_is_the_one_reported)                                                  \
    X(a_failed_host_function_ends_the_run)                                                         \
    X(exhausted_memory_is_named)                                                                   \
    X(a_module_past_a_limit_is_refused)

#define AS_DECLARATION(test) void test(void **state);
SUITE_TESTS(AS_DECLARATION)
#undef AS_DECLARATION
