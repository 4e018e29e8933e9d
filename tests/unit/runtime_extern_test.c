// Extern kernels: host functions get the right tensors, in the order written, and may fail.
#include "runtime_fixture.h"

#include <stdio.h>

typedef struct {
    float values[16];
    int count;
    int limit; // the call after this many fails
} Log;

// extern kernel note(v: f32)
static int note(void *user_data, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    Log *log = user_data;
    assert_int_equal(count, 1);
    assert_int_equal(arguments[0].type, DCG_F32);
    assert_int_equal(arguments[0].rank, 0);
    if (log->count == log->limit) {
        snprintf(error->message, sizeof error->message, "the log is 100%% full");
        return -1;
    }
    log->values[log->count++] = *(const float *)arguments[0].data;
    return 0;
}

// extern kernel shift(inout x: f32[N], by: dim) -> (old: f32[N])
static int shift(void *user_data, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    (void)user_data;
    (void)error;
    assert_int_equal(count, 3);
    assert_int_equal(arguments[1].type, DCG_I64);
    assert_int_equal(arguments[2].shape[0], arguments[0].shape[0]);
    float *x = arguments[0].data;
    float *old = arguments[2].data;
    for (int64_t i = 0; i < arguments[0].shape[0]; i++) {
        old[i] = x[i];
        x[i] += (float)*(const int64_t *)arguments[1].data;
    }
    return 0;
}

static void load_with_externs(Fixture *f, const char *graph, Log *log) {
    char text[512];
    snprintf(text, sizeof text,
             "extern kernel note(v: f32)\n"
             "extern kernel shift(inout x: f32[N], by: dim) -> (old: f32[N])\n%s",
             graph);
    load_source(f, text);
    assert_succeeds(f, dcg_context_register(f->context, "shift", shift, NULL, &f->error));
    if (log) {
        assert_succeeds(f, dcg_context_register(f->context, "note", note, log, &f->error));
    }
}

static void calls_keep_their_order_and_are_never_merged(void **state) {
    Fixture *f = *state;
    Log log = {.limit = 16};
    load_with_externs(
        f, "graph g(x: f32[N]) { note(sum[i](x[i])); note(7.0); note(7.0); note(x[0]) }", &log);
    float x[] = {1, 2, 3};
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 3)));
    assert_int_equal(log.count, 4);
    assert_floats(log.values, 6, 7, 7, 1);
    assert_int_equal(dcg_graph_describe(f->graph)->extern_count, 1);
    assert_string_equal(dcg_graph_describe(f->graph)->extern_names[0], "note");
}

static void an_inout_leaves_the_old_value_to_its_readers(void **state) {
    Fixture *f = *state;
    load_with_externs(f,
                      "graph g(x: f32[N]) -> (y: f32[N], z: f32[N]) {\n"
                      "    before = x; y = shift(x, N + 1); z = x * before\n"
                      "}",
                      NULL);
    float x[] = {1, 2};
    float y[2];
    float z[2];
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 2), dcg_tensor_f32(y, 2), dcg_tensor_f32(z, 2)));
    assert_floats(x, 1, 2);
    assert_floats(y, 1, 2);
    assert_floats(z, 4, 10);
}

static void a_repeat_calls_once_a_pass(void **state) {
    Fixture *f = *state;
    Log log = {.limit = 16};
    load_with_externs(f,
                      "graph g(inout x: f32[2], passes: dim) {\n"
                      "    repeat t < passes {\n"
                      "        old = shift(x, 10); x[i] = x[1 - i]; note(old[0] + t)\n"
                      "    }\n"
                      "}",
                      &log);
    float x[] = {1, 2};
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 2), dcg_dim(0)));
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 2), dcg_dim(3)));
    assert_int_equal(log.count, 3);
    assert_floats(log.values, 1, 13, 23);
    assert_floats(x, 32, 31);
}

static void a_failure_ends_the_run_and_says_why(void **state) {
    Fixture *f = *state;
    Log full = {.limit = 1};
    load_with_externs(f, "graph g(n: dim) { repeat t < n { note(t) } }", &full);
    assert_fails(f, RUN(f, dcg_dim(INT64_C(1) << 40)), DCG_ERROR_HOST,
                 "error: host function 'note' failed: the log is 100% full");
    assert_int_equal(f->error.line, 3);

    Log log = {.limit = 16};
    assert_succeeds(f, dcg_context_register(f->context, "note", note, &log, &f->error));
    assert_succeeds(f, RUN(f, dcg_dim(3)));
    assert_floats(log.values, 0, 1, 2);
}

static void a_missing_function_is_found_before_anything_runs(void **state) {
    Fixture *f = *state;
    load_with_externs(f, "graph g(inout x: f32[1]) { old = shift(x, 5); note(old[0]) }", NULL);
    float x[] = {1};
    assert_fails(f, RUN(f, dcg_tensor_f32(x, 1)), DCG_ERROR_HOST, "extern kernel 'note'");
    assert_floats(x, 1);
}

static int create_unoptimised_fixture(void **state) {
    return create_fixture(state) || dcg_compiler_set_level(((Fixture *)*state)->options, 0, NULL);
}

#define AT_BOTH_LEVELS(test)                                                                       \
    FIXTURE_TEST(test),                                                                            \
        cmocka_unit_test_setup_teardown(test, create_unoptimised_fixture, destroy_fixture)

int main(void) {
    const struct CMUnitTest tests[] = {
        AT_BOTH_LEVELS(calls_keep_their_order_and_are_never_merged),
        AT_BOTH_LEVELS(an_inout_leaves_the_old_value_to_its_readers),
        AT_BOTH_LEVELS(a_repeat_calls_once_a_pass),
        AT_BOTH_LEVELS(a_failure_ends_the_run_and_says_why),
        AT_BOTH_LEVELS(a_missing_function_is_found_before_anything_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
