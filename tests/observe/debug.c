// execution.enable_debug_mode.
#include "tests/observe/suite.h"

#include "runtime/binding.h"

#include <math.h>
#include <stdio.h>

#define DEBUG_MODE "execution.enable_debug_mode"

static const char ROOTS[] = "graph f(x: f32[4]) -> (y: f32[4]) {\n"
                            "    shifted = x - 2\n"
                            "    roots = sqrt(shifted)\n"
                            "    y = roots + 1\n"
                            "}\n";

static dcg_status run_on(Fixture *f, const float *x, void *y) {
    return RUN(f, dcg_tensor_f32(x, 4), dcg_tensor_f32(y, 4));
}

void the_first_new_nan_is_named(void **state) {
    Fixture *f = *state;
    const float x[] = {6, 3, 1, 0};
    float y[4] = {0};
    OPEN(f, ROOTS, DEBUG_MODE, "false");
    assert_succeeds(f, run_on(f, x, y));
    assert_true(isnan(y[2]));

    OPEN(f, ROOTS, DEBUG_MODE, "true");
    assert_fails(f, run_on(f, x, y), DCG_ERROR_DEBUG,
                 "'y' made a NaN at element 2; it stands for test.dcg:2, 3, 4");
    assert_succeeds(f, run_on(f, (float[]){6, 3, 2, 11}, y));
    assert_floats(y, 3, 2, 1, 4);

    dcg_compiler_set_level(f->options, 0, NULL);
    OPEN(f, ROOTS, DEBUG_MODE, "true");
    assert_fails(f, run_on(f, x, y), DCG_ERROR_DEBUG, "'roots' made a NaN at element 2\n");
    assert_int_equal(f->error.line, 3);
    assert_non_null(strstr(f->error.message, "roots = sqrt(shifted)"));
}

// An infinity, which comes first, is no NaN.
void a_nan_of_each_type_is_found(void **state) {
    Fixture *f = *state;
    for (dcg_type type = DCG_F16; type <= (is_on_gpu() ? DCG_F32 : DCG_F64); type++) {
        char source[128];
        snprintf(source, sizeof source,
                 "graph f(x: f32[3], d: f32) -> (y: %s[3]) { y = %s(x / d) }", dcg_type_name(type),
                 dcg_type_name(type));
        OPEN(f, source, DEBUG_MODE, "true");
        double y[3];
        assert_fails(f,
                     RUN(f, dcg_tensor_f32(((float[]){1, -1, 0}), 3), dcg_scalar_f32(0),
                         dcg_tensor_of(type, y, 1, (int64_t[]){3})),
                     DCG_ERROR_DEBUG, "made a NaN at element 2");
    }
}

void a_nan_that_was_given_is_passed_on(void **state) {
    Fixture *f = *state;
    dcg_compiler_set_level(f->options, 0, NULL);
    OPEN(f, ROOTS, DEBUG_MODE, "true");
    float y[4] = {0};
    assert_succeeds(f, run_on(f, (float[]){6, NAN, 2, 11}, y));
    assert_true(isnan(y[1]));
    // That one is in the result and the temporaries now, and must not excuse the next.
    assert_fails(f, run_on(f, (float[]){6, 1, 2, 11}, y), DCG_ERROR_DEBUG, "made a NaN");
}

void a_nan_in_a_later_pass_is_found(void **state) {
    Fixture *f = *state;
    OPEN(f,
         "graph f(inout u: f32[N], n: dim) {\n repeat n {\n u[i] = sqrt(u.wrap[i + 1]) - 1\n }\n }",
         DEBUG_MODE, "true");
    float u[] = {100, 100};
    assert_succeeds(f, RUN(f, dcg_tensor_f32(u, 2), dcg_dim(3)));
    assert_fails(f, RUN(f, dcg_tensor_f32(u, 2), dcg_dim(3)), DCG_ERROR_DEBUG, "test.dcg:3");
}

void the_result_with_the_nan_is_named(void **state) {
    Fixture *f = *state;
    OPEN(f,
         "graph f(x: f32[4]) -> (a: f32[4], b: f32[4], c: f32[4]) { a = x + 1; b = sqrt(a); c = "
         "abs(a) }",
         DEBUG_MODE, "true");
    float y[3][4];
    assert_fails(f,
                 RUN(f, dcg_tensor_f32(((float[]){0, -2, 0, 0}), 4), dcg_tensor_f32(y[0], 4),
                     dcg_tensor_f32(y[1], 4), dcg_tensor_f32(y[2], 4)),
                 DCG_ERROR_DEBUG, "the dispatch of 'b' made a NaN at element 1");
}

// A long scan is cut into chunks, whose gains overflow here although no state does.
void a_nan_that_the_compiler_discards_is_not_reported(void **state) {
    enum { LENGTH = 30000 };
    static float gains[LENGTH];
    static float y[LENGTH];
    Fixture *f = *state;
    OPEN(f, "graph f(a: f32[30000]) -> (y: f32[30000]) { y[t] = scan[t](s = 1.0, a[t] * s - 1) }",
         DEBUG_MODE, "true");
    for (int i = 0; i < LENGTH; i++) {
        gains[i] = 2;
    }
    assert_succeeds(f, RUN(f, dcg_tensor_f32(gains, LENGTH), dcg_tensor_f32(y, LENGTH)));
    assert_true(y[LENGTH - 1] == 1);
    gains[0] = 3;
    gains[20000] = 0;
    assert_fails(f, RUN(f, dcg_tensor_f32(gains, LENGTH), dcg_tensor_f32(y, LENGTH)),
                 DCG_ERROR_DEBUG, "'y' made a NaN at element 20000");
}

void a_bad_bool_is_refused(void **state) {
    Fixture *f = *state;
    OPEN(f, "graph f(mask: bool[3]) -> (n: i32) { n = sum[i](i32(mask[i])) }", DEBUG_MODE, "true");
    int32_t n = 0;
    assert_succeeds(f, RUN(f, dcg_tensor_bool("\1\0\1", 3), dcg_tensor_i32(&n)));
    assert_int_equal(n, 2);
    assert_fails(f, RUN(f, dcg_tensor_bool("\1\2\1", 3), dcg_tensor_i32(&n)), DCG_ERROR_DEBUG,
                 "argument 'mask' is neither 0 nor 1 at element 1");
}

// ---- Host functions

static const char CALLER[] = "extern kernel copy(from: f32[4]) -> (to: f32[4], is_done: bool)\n"
                             "graph f(x: f32[4]) -> (y: f32[4]) {\n"
                             "    copied, is_done = copy(x + 1)\n"
                             "    y = is_done ? copied * 2 : 0\n"
                             "}\n";

typedef enum { BEHAVE, SKIP_LAST, CHANGE_INPUT, GIVE_NAN, GIVE_BAD_BOOL, OVERRUN, UNDERRUN } Deed;

static int copy(void *user_data, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    (void)count, (void)error;
    Deed deed = *(const Deed *)user_data;
    float *from = arguments[0].data;
    float *to = arguments[1].data;
    memcpy(to, from, (deed == SKIP_LAST ? 3 : 4) * sizeof *to);
    *(uint8_t *)arguments[2].data = deed == GIVE_BAD_BOOL ? 2 : 1;
    if (deed == CHANGE_INPUT) {
        from[3] = 0;
    } else if (deed == GIVE_NAN) {
        to[1] = NAN;
    } else if (deed == OVERRUN || deed == UNDERRUN) {
        to[deed == OVERRUN ? 4 : -1] = 0;
    }
    return 0;
}

static void assert_caught(Fixture *f, Deed deed, const char *words) {
    const float x[] = {1, 2, 3, 4};
    float y[4] = {0};
    assert_succeeds(f, dcg_context_register(f->context, "copy", copy, &deed, &f->error));
    assert_fails(f, run_on(f, x, y), DCG_ERROR_DEBUG, words);
    assert_int_equal(f->error.line, 3);
    deed = BEHAVE;
    assert_succeeds(f, run_on(f, x, y));
    assert_floats(y, 4, 6, 8, 10);
}

void a_host_function_is_held_to_its_contract(void **state) {
    Fixture *f = *state;
    OPEN(f, CALLER, DEBUG_MODE, "true");
    assert_caught(f, SKIP_LAST, "host function 'copy' left a result unset at element 3");
    assert_caught(f, CHANGE_INPUT, "changed an argument that it may only read");
    assert_caught(f, GIVE_NAN, "made a NaN at element 1");
    assert_caught(f, GIVE_BAD_BOOL, "neither 0 nor 1");
}

// ---- Faults of the compiler's, which are made here by changing a loaded plan

// A new layout would undo the change.
static Binding *lay_out_roots(Fixture *f) {
    dcg_compiler_set_level(f->options, 0, NULL);
    OPEN(f, ROOTS, DEBUG_MODE, "true");
    float y[4] = {0};
    assert_succeeds(f, run_on(f, (float[]){6, 3, 2, 11}, y));
    Binding *binding = NULL;
    assert_succeeds(f, dcgrt_take_binding(f->graph, &binding, &f->error));
    return binding;
}

void guard_zones_catch_stray_writes(void **state) {
    Fixture *f = *state;
    Binding *binding = lay_out_roots(f);
    for (size_t i = 0; i < f->graph->plan.buffers.count; i++) {
        binding->regions[i].bytes -=
            binding->regions[i].memory == &binding->memory ? sizeof(float) : 0;
    }
    dcgrt_return_binding(binding);
    float y[4] = {0};
    assert_fails(f, run_on(f, (float[]){6, 3, 2, 11}, y), DCG_ERROR_DEBUG,
                 "the dispatch of 'shifted' wrote past the end of a tensor");
    if (!is_on_gpu()) {
        OPEN(f, CALLER, DEBUG_MODE, "true");
        assert_caught(f, OVERRUN, "host function 'copy' wrote past the end");
        assert_caught(f, UNDERRUN, "wrote before the start");
    }
}

// With one dispatch left out, the result would otherwise be that of the run before.
void temporaries_and_results_are_poisoned(void **state) {
    Fixture *f = *state;
    for (int skipped = 0; skipped < 3; skipped += 2) {
        Binding *binding = lay_out_roots(f);
        binding->launches[skipped].task_count = 0;
        dcgrt_return_binding(binding);
        float y[4] = {0};
        dcg_status status = run_on(f, (float[]){6, 3, 2, 11}, y);
        // Arithmetic on poison gives poison on some devices, and a new NaN on others.
        assert_true(status == DCG_ERROR_DEBUG || (status == DCG_OK && isnan(y[0])));
    }
}
