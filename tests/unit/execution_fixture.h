// A context with chosen options, a clock that the test moves, and perhaps a mock GPU.
#pragma once

#include "runtime/binding.h"
#include "tests/unit/mock_drivers.h"
#include "tests/unit/runtime_fixture.h"

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DEFAULTS SETTINGS("compute.threads", "4")
#define MS(count) ((int64_t)(count) * NS_PER_MS)

static struct {
    _Atomic(int64_t) now;
    _Atomic(int64_t) step; // that each reading adds
} test_clock;

static inline int64_t read_test_clock(void *state) {
    (void)state;
    return test_clock.now += test_clock.step;
}

static inline int start_execution_test(void **state) {
    memset(&mock, 0, sizeof mock);
    return create_fixture(state);
}

static inline int end_execution_test(void **state) {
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
    f->context->clock.read = read_test_clock;
    f->compiled = f->compiled ? f->compiled : compile_as(f, "test.dcg", source);
    assert_succeeds(f, dcg_module_load_memory(f->context, dcg_output_data(f->compiled),
                                              dcg_output_size(f->compiled), &f->module, &f->error));
    f->graph = dcg_module_graph_at(f->module, 0);
}

static inline dcg_buffer *create_buffer(Fixture *f, uint64_t bytes) {
    dcg_buffer *buffer = NULL;
    assert_succeeds(f, dcg_buffer_create(f->context, dcg_module_describe(f->module)->device, bytes,
                                         &buffer, &f->error));
    return buffer;
}
