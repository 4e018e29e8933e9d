// compute.enable_production_debugging.
#include "tests/observe/suite.h"

#include "runtime/memory.h"
#include "runtime/module.h"

#include <dcg/submit.h>
#include <math.h>
#include <stdio.h>

#define CHECKING "compute.enable_production_debugging"

static void open_checked(Fixture *f, const char *source) {
    dcg_compiler_set_cross_checking(f->options, true);
    OPEN(f, source, CHECKING, "true");
}

// Stands for a fault of the compiler's or the device's: the checker gets other constants than the
// module. The source must have just one, of that many bytes.
static void mislead_checker(Fixture *f, const void *constant, size_t bytes) {
    dcg_module *checker = f->module->checker;
    assert_int_equal(checker->info.constant_bytes, bytes);
    if (checker->constants.bytes) {
        assert_succeeds(f, dcgrt_write(checker->device, region_of(&checker->constants, 0, bytes),
                                       constant, &f->error));
    } else {
        checker->file = constant;
        checker->header.constants_offset = 0;
    }
}

void a_module_must_have_checking_code(void **state) {
    Fixture *f = *state;
    static const char source[] = "graph f(x: f32) -> (y: f32) { y = x }";
    OPEN(f, source, CHECKING, "false");
    open_context(f, (const char *[]){CHECKING, "true", NULL});
    assert_fails(f,
                 dcg_module_load_memory(f->context, dcg_output_data(f->compiled),
                                        dcg_output_size(f->compiled), &f->module, &f->error),
                 DCG_ERROR_MODULE, "compile it with --set " CHECKING "=true");

    // One that has it runs its usual code, once, where the option is off.
    dcg_compiler_set_cross_checking(f->options, true);
    OPEN(f, source, CHECKING, "false");
    assert_false(dcg_module_describe(f->module)->variant->is_for_checking);
    size_t last = dcg_module_describe(f->module)->variant_count - 1;
    assert_true(dcg_module_variant_at(f->module, last)->is_for_checking);
    assert_null(f->module->checker);
}

void inouts_and_buffers_change_once(void **state) {
    Fixture *f = *state;
    open_checked(f, "graph f(inout a: i32[N], inout b: i32[N], step: i32[N], n: dim) {\n"
                    "    repeat n { a[i] = a.wrap[i + 1] + step[i]; b = b + a } }");
    int32_t a[] = {1, 2};
    int32_t b[] = {0, 0, 0, 0, 10, 10};
    dcg_buffer *buffer = NULL;
    assert_succeeds(f, dcg_buffer_create(f->context, dcg_context_chosen_device(f->context),
                                         sizeof b, &buffer, &f->error));
    assert_succeeds(f, dcg_buffer_write(buffer, 0, b, sizeof b, &f->error));
    dcg_tensor pair = dcg_tensor_i32(a, 2);
    assert_succeeds(f, RUN(f, pair, dcg_tensor_in(buffer, 0, pair), dcg_tensor_in(buffer, 16, pair),
                           dcg_dim(1)));
    assert_succeeds(f, dcg_buffer_read(buffer, 0, b, sizeof b, &f->error));
    dcg_buffer_destroy(buffer);
    assert_memory_equal(a, ((int32_t[]){12, 11}), sizeof a);
    assert_memory_equal(b, a, sizeof a);
    dcg_tensor empty = dcg_tensor_i32(NULL, 0);
    assert_succeeds(f, RUN(f, empty, empty, empty, dcg_dim(2)));
}

void a_pipelined_run_is_checked_in_its_turn(void **state) {
    enum { RUNS = 40 };
    Fixture *f = *state;
    dcg_compiler_set_cross_checking(f->options, true);
    OPEN(f, "graph f(inout n: i32) { n = n + 1 }", CHECKING, "true",
         "execution.synchronization_mode", "pipelined", "execution.profiling_level", "none");
    f->context->clock = (Clock){dcgrt_system_time, NULL}; // the suite's is for one thread
    dcg_buffer *buffer = NULL;
    int32_t n = 0;
    assert_succeeds(f, dcg_buffer_create(f->context, dcg_context_chosen_device(f->context),
                                         sizeof n, &buffer, &f->error));
    assert_succeeds(f, dcg_buffer_write(buffer, 0, &n, sizeof n, &f->error));
    dcg_tensor argument = dcg_tensor_in(buffer, 0, dcg_tensor_i32(NULL));
    dcg_submission *runs[RUNS];
    for (int i = 0; i < RUNS; i++) {
        assert_succeeds(f, dcg_submit(f->graph, &argument, 1, NULL, NULL, &runs[i], &f->error));
    }
    for (int i = 0; i < RUNS; i++) {
        assert_succeeds(f, dcg_submission_wait(runs[i], &f->error));
        dcg_submission_destroy(runs[i]);
    }
    assert_succeeds(f, dcg_buffer_read(buffer, 0, &n, sizeof n, &f->error));
    dcg_buffer_destroy(buffer);
    assert_int_equal(n, RUNS);
}

// It gives something else each time.
static int draw(void *calls, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    (void)count, (void)error;
    *(int32_t *)arguments[1].data = *(const int32_t *)arguments[0].data + ++*(int *)calls;
    return 0;
}

static const char DRAWS[] =
    "extern kernel draw(seed: i32) -> (drawn: i32)\n"
    "const table: i32[2] = [3, 100]\n"
    "graph f(at: i32) -> (y: i32) {\n"
    "    y = 0\n"
    "    repeat 9 { y = draw(y + table[at]) } until y > table[at + 1] / 10\n"
    "}\n";

void a_host_function_is_called_once(void **state) {
    Fixture *f = *state;
    open_checked(f, DRAWS);
    int calls = 0;
    assert_succeeds(f, dcg_context_register(f->context, "draw", draw, &calls, &f->error));
    int32_t y = 0;
    assert_succeeds(f, RUN(f, dcg_scalar_i32(0), dcg_tensor_i32(&y)));
    assert_int_equal(calls, 3);
    assert_int_equal(y, (3 * 3) + 1 + 2 + 3);
}

void a_host_argument_that_differs_is_named(void **state) {
    static const struct {
        int32_t table[2];
        const char *words;
    } faults[] = {
        {{4, 100}, "an argument of host function 'draw' differs at element 0"},
        {{3, 50}, "make different host calls"},
        {{3, 200}, "make different host calls"},
    };
    Fixture *f = *state;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        open_checked(f, DRAWS);
        mislead_checker(f, faults[i].table, sizeof faults[i].table);
        int calls = 0;
        assert_succeeds(f, dcg_context_register(f->context, "draw", draw, &calls, &f->error));
        int32_t y = 0;
        assert_fails(f, RUN(f, dcg_scalar_i32(0), dcg_tensor_i32(&y)), DCG_ERROR_MISMATCH,
                     faults[i].words);
    }
}

void the_first_result_that_differs_is_named(void **state) {
    Fixture *f = *state;
    open_checked(f, "const table: i32[3] = [5, -6, 7]\n"
                    "graph f(at: i32[3]) -> (a: i32[3], b: i32[3], c: i32[3]) {\n"
                    "    a = at; b[i] = table[at[i]]; c = b * 2 }");
    static const int32_t wrong[] = {5, -7, 8};
    mislead_checker(f, wrong, sizeof wrong);
    int32_t results[3][3];
    assert_fails(f,
                 RUN(f, dcg_tensor_i32(((int32_t[]){0, 1, 2}), 3), dcg_tensor_i32(results[0], 3),
                     dcg_tensor_i32(results[1], 3), dcg_tensor_i32(results[2], 3)),
                 DCG_ERROR_MISMATCH,
                 "result 'b' differs at element 1: graph 'f' gave -6, and its unfused plan on ");
    assert_non_null(strstr(f->error.message, " gave -7"));
    assert_memory_equal(results[2], ((int32_t[]){10, -12, 14}), sizeof results[2]);
}

// The module has 1, 0, 2 and infinity, so that a finite element's mean size is about 1.
static bool agrees_with(Fixture *f, dcg_type type, float one, float zero, float infinity) {
    char source[256];
    snprintf(source, sizeof source,
             "const table: f32[4] = [1, 0, 2, inf]\ngraph f(at: i32[4]) -> (y: %s[4]) { y[i] = "
             "%s(table[at[i]]) }",
             dcg_type_name(type), dcg_type_name(type));
    open_checked(f, source);
    const float table[] = {one, zero, 2, infinity};
    mislead_checker(f, table, sizeof table);
    double y[4];
    dcg_status status = RUN(f, dcg_tensor_i32(((int32_t[]){0, 1, 2, 3}), 4),
                            dcg_tensor_of(type, y, 1, (int64_t[]){4}));
    assert_true(status == DCG_OK || status == DCG_ERROR_MISMATCH);
    return status == DCG_OK;
}

void floats_need_only_be_close(void **state) {
    Fixture *f = *state;
    assert_true(agrees_with(f, DCG_F32, 1.0015F, -0.0005F, INFINITY));
    assert_false(agrees_with(f, DCG_F32, 1.003F, 0, INFINITY));
    assert_false(agrees_with(f, DCG_F32, 1, 0.0015F, INFINITY));
    assert_false(agrees_with(f, DCG_F32, NAN, 0, INFINITY));
    assert_false(agrees_with(f, DCG_F32, 1, 0, -INFINITY));
    assert_false(agrees_with(f, DCG_F32, 1, 0, 3e38F));
    assert_true(agrees_with(f, DCG_F16, 1.03F, 1e-6F, INFINITY));
    assert_false(agrees_with(f, DCG_F16, 1.1F, 0, INFINITY));
    assert_true(agrees_with(f, DCG_BF16, 1.1F, 0, INFINITY));
    assert_false(agrees_with(f, DCG_BF16, 1.2F, 0, INFINITY));
    assert_false(!is_on_gpu() && agrees_with(f, DCG_F64, 1.000001F, 0, INFINITY));
}

void a_gpu_is_checked_on_the_cpu_if_it_can_be(void **state) {
    Fixture *f = *state;
    static const char source[] = "graph f(x: f32[N]) -> (y: f32) { t = x * x; y = sum[i](t[i]) }";
    open_checked(f, source);
    assert_string_equal(f->module->checker->info.device->backend, device_name);
    assert_succeeds(f, dcg_compiler_add_cpu(f->options, "native", &f->error));
    open_checked(f, source);
    assert_string_equal(f->module->info.device->backend, device_name);
    assert_string_equal(f->module->checker->info.device->backend, "cpu");
    assert_int_equal(f->module->checker->graphs[0].plan.dispatches.count, 2);
    float y = 0;
    assert_succeeds(f, RUN(f, dcg_tensor_f32(((float[]){3, 4}), 2), dcg_tensor_f32(&y)));
    assert_true(y == 25);
}
