// A context with chosen options, a clock that the test moves, and perhaps a mock GPU.
#pragma once

#include "runtime/binding.h"
#include "tests/unit/mock_drivers.h"
#include "tests/unit/runtime_fixture.h"

#include <glob.h>
#include <stdio.h>

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DEFAULTS ((const char *const[]){NULL})
#define MS(count) ((int64_t)(count) * NS_PER_MS)

// Waits for another thread. It is no limit on how long that may take, but a hang is named.
#define AWAIT(condition)                                                                           \
    for (int naps = 0; !(condition); naps++, dcgrt_nap(MS(1)))                                     \
    assert_in_range(naps, 0, 60000)

static struct {
    _Atomic(int64_t) now;
    _Atomic(int64_t) step; // that each reading adds
} test_clock;

static inline int64_t read_test_clock(void *state) {
    (void)state;
    return test_clock.now += test_clock.step;
}

// Of `extern kernel visit(tag: i32)`, which returns once that many tags are let through.
static struct {
    _Atomic(int) arrivals;
    _Atomic(int) let_through;
    _Atomic(pthread_t) thread; // of the latest
} visits;

static inline int visit(void *user_data, const dcg_tensor *arguments, size_t count,
                        dcg_error *error) {
    (void)user_data, (void)count, (void)error;
    visits.thread = pthread_self();
    visits.arrivals++;
    while (*(const int32_t *)arguments[0].data > visits.let_through) {
        dcgrt_nap(MS(1));
    }
    return 0;
}

static inline int start_execution_test(void **state) {
    memset(&mock, 0, sizeof mock);
    return create_fixture(state);
}

static inline int end_execution_test(void **state) {
    mock.is_stalled = false; // in case the test has failed
    visits.let_through = INT32_MAX;
    destroy_fixture(state);
    return mock.alive != 0 || mock.misuses != 0;
}

#define EXECUTION_TEST(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, start_execution_test, end_execution_test)

// The module gets code for it, and so runs there.
static inline Device *use_mock_gpu(Fixture *f) {
    static const char *const FAMILIES[] = {"apple7", NULL};
    if (mock.metal.platform.device_count == 0) {
        assert_succeeds(f, dcg_compiler_add_profile(f->options, "apple-m1", &f->error));
    }
    return add_mock_gpu(&mock.metal, FAMILIES);
}

// Replaces the context and the module. The settings are keys and values in turn. A test has one
// source, which is compiled the first time.
static inline void restart(Fixture *f, const char *source, const char *const *settings) {
    dcg_module_destroy(f->module);
    dcg_context_destroy(f->context);
    dcg_options options = dcgrt_default_options();
    for (; *settings; settings += 2) {
        assert_succeeds(f, dcg_options_set(&options, settings[0], settings[1], &f->error));
    }
    assert_succeeds(f, dcg_context_create(&options, &f->context, &f->error));
    test_clock.now = test_clock.step = 0;
    assert_succeeds(f, dcg_context_register(f->context, "visit", visit, f, &f->error));
    memset(&visits, 0, sizeof visits);
    f->context->clock.read = read_test_clock;
    f->compiled = f->compiled ? f->compiled : compile_as(f, "test.dcg", source);
    assert_succeeds(f, dcg_module_load_memory(f->context, dcg_output_data(f->compiled),
                                              dcg_output_size(f->compiled), &f->module, &f->error));
    f->graph = dcg_module_graph_at(f->module, 0);
}

static inline int thread_count(void) {
    glob_t found;
    assert_int_equal(glob("/proc/self/task/*", 0, NULL, &found), 0);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

static inline int threads_awake(void) {
    glob_t found;
    assert_int_equal(glob("/proc/self/task/*/stat", 0, NULL, &found), 0);
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char line[256] = "";
        FILE *file = fopen(found.gl_pathv[i], "re");
        if (file) {
            count += fgets(line, sizeof line, file) && !strstr(line, ") S ");
            fclose(file);
        }
    }
    globfree(&found);
    return count;
}

#define SUBMIT(f, function, ...)                                                                   \
    submit_run(f, function, (dcg_tensor[]){__VA_ARGS__},                                           \
               sizeof((dcg_tensor[]){__VA_ARGS__}) / sizeof(dcg_tensor))

static inline dcg_submission *submit_run(Fixture *f, dcg_completion_function *function,
                                         const dcg_tensor *arguments, size_t count) {
    dcg_submission *submission = NULL;
    assert_succeeds(f, dcg_submit(f->graph, arguments, count, function, f, &submission, &f->error));
    return submission;
}

static inline dcg_status finish_run(Fixture *f, dcg_submission *submission) {
    dcg_status status = dcg_submission_wait(submission, &f->error);
    dcg_submission_destroy(submission);
    return status;
}

static inline dcg_buffer *create_buffer(Fixture *f, uint64_t bytes) {
    dcg_buffer *buffer = NULL;
    assert_succeeds(f, dcg_buffer_create(f->context, dcg_module_describe(f->module)->device, bytes,
                                         &buffer, &f->error));
    return buffer;
}
