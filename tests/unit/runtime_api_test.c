// The runtime as an application uses it: options, arguments, errors and threads.
#include "runtime_fixture.h"

#include <fenv.h>
#include <pthread.h>
#include <sys/mman.h>

static const char SCALE[] = "graph scale(x: f32[R, C], gain: f32[C], k: f32) -> (y: f32[R, C]) {\n"
                            "    y = x * gain + k\n"
                            "}\n";

static const char TRIM[] = "graph trim(x: f32[N], cut: dim) -> (y: f32[N - cut, 2]) {\n"
                           "    require cut % 2 == 0\n"
                           "    y[i, j] = x.zero[i + j]\n"
                           "}\n";

static const char GATHER[] = "graph gather(table: u8[V], ids: i64[N]) -> (y: u8[N]) {\n"
                             "    y[i] = table[ids[i]]\n"
                             "}\n";

static void options_are_checked_and_take_effect(void **state) {
    Fixture *f = *state;
    load_source(f, GATHER);
    assert_int_equal(dcg_module_describe(f->module)->device->threads, 4);
    dcg_options *options = NULL;
    assert_succeeds(f, dcg_options_create(&options, &f->error));
    for (size_t i = 0; dcg_option_at(i); i++) {
        const dcg_option_info *option = dcg_option_at(i);
        assert_succeeds(f, dcg_options_set(options, option->key, option->default_value, &f->error));
        assert_fails(f, dcg_options_set(options, option->key, "-1", &f->error), DCG_ERROR_OPTION,
                     option->key);
    }
    assert_succeeds(f, dcg_options_set(options, "compute.threads", "4096", &f->error));
    assert_fails(f, dcg_options_set(options, "compute.threads", "4097", &f->error),
                 DCG_ERROR_OPTION, "'4097'");
    assert_fails(f, dcg_options_set(options, "compute.thread", "1", &f->error), DCG_ERROR_OPTION,
                 "'compute.thread'");

    const char *key = "compute.default_accelerator";
    dcg_context *context = NULL;
    assert_succeeds(f, dcg_options_set(options, key, "cpu:1", &f->error));
    assert_fails(f, dcg_context_create(options, &context, &f->error), DCG_ERROR_DEVICE, "cpu:1");
    assert_succeeds(f, dcg_options_set(options, key, "cpu:0", &f->error));
    assert_succeeds(f, dcg_context_create(options, &context, &f->error));
    dcg_context_destroy(context);
    dcg_options_destroy(options);
}

static void a_long_message_is_cut_between_characters(void **state) {
    Fixture *f = *state;
    char path[DCG_MESSAGE_SIZE + 1] = {0};
    for (int i = 0; i < DCG_MESSAGE_SIZE; i++) {
        path[i] = "é"[i % 2];
    }
    for (int skipped = 0; skipped < 2; skipped++, path[1] = 'x') {
        assert_fails(f, dcg_module_load(NULL, path + skipped, &f->module, &f->error),
                     DCG_ERROR_FILE, "é...");
    }
}

static void a_graph_serves_any_shape(void **state) {
    Fixture *f = *state;
    load_source(f, SCALE);
    float x[] = {1, 2, 3, 4, 5, 6};
    float gain[] = {1, 10, 100};
    float k = 2;
    float y[6];
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 2, 3), dcg_tensor_f32(gain, 3),
                           dcg_scalar_f32(0.5F), dcg_tensor_f32(y, 2, 3)));
    assert_floats(y, 1.5F, 20.5F, 300.5F, 4.5F, 50.5F, 600.5F);
    assert_succeeds(f, RUN(f, dcg_tensor_f32(NULL, 0, 3), dcg_tensor_f32(gain, 3),
                           dcg_tensor_f32(&k), dcg_tensor_f32(NULL, 0, 3)));
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 3, 2), dcg_tensor_f32(x, 2), dcg_tensor_f32(&k),
                           dcg_tensor_f32(y, 3, 2)));
    assert_floats(y, 3, 6, 5, 10, 7, 14);
}

static void a_wrong_argument_is_named(void **state) {
    Fixture *f = *state;
    load_source(f, SCALE);
    float memory[16] = {0};
    dcg_tensor good[] = {dcg_tensor_f32(memory, 2, 3), dcg_tensor_f32(memory + 12, 3),
                         dcg_scalar_f32(0), dcg_tensor_f32(memory + 6, 2, 3)};
    const struct {
        int index;
        dcg_tensor argument;
        const char *words;
    } cases[] = {
        {1, dcg_tensor_f32(memory, 2),
         "argument 'gain' is f32[2], but graph 'scale' takes f32[C], which here is f32[3]; C is 3 "
         "in 'x'"},
        {1, dcg_tensor_u8(NULL, 3), "'gain' is u8[3], but graph 'scale' takes f32[C]"},
        {1, dcg_tensor_f32(memory, 3, 1), "'gain' is f32[3, 1], but"},
        {1, {.type = DCG_F32, .rank = 9}, "'gain' has rank 9"},
        {1, {.rank = 1}, "'gain' has no valid element type"},
        {1, dcg_tensor_f32(NULL, 3), "'gain' has a null data pointer"},
        {1, dcg_tensor_of(DCG_F32, (char *)memory + 1, 1, (int64_t[]){3}), "'gain' is misaligned"},
        {2, {.type = DCG_F32, .data = memory, .reserved[6] = 1}, "'k' has fields that"},
        {0, dcg_tensor_f32(memory, -1, 3), "'x' makes dimension R negative"},
        {0, dcg_tensor_f32(memory, (INT64_C(1) << 40) + 1, 3), "R larger than the limit"},
        {3, dcg_tensor_f32(memory + 6, 3, 2), "'y' is f32[3, 2], but"},
        {3, dcg_tensor_f32(memory + 5, 2, 3), "'y' is written, so it may not overlap argument 'x'"},
        {3, dcg_tensor_f32(memory + 7, 2, 3), "may not overlap argument 'gain'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        dcg_tensor arguments[4];
        memcpy(arguments, good, sizeof good);
        arguments[cases[i].index] = cases[i].argument;
        assert_fails(f, dcg_run(f->graph, arguments, 4, &f->error), DCG_ERROR_ARGUMENT,
                     cases[i].words);
        assert_int_equal(dcg_run(f->graph, arguments, 4, NULL), DCG_ERROR_ARGUMENT);
        assert_succeeds(f, dcg_run(f->graph, good, 4, &f->error));
    }
    assert_fails(f, dcg_run(f->graph, good, 3, &f->error), DCG_ERROR_ARGUMENT,
                 "takes 4 arguments (x, gain, k, y), but was given 3");
    assert_fails(f, dcg_run(dcg_module_graph(f->module, "other"), good, 4, &f->error),
                 DCG_ERROR_ARGUMENT, "the graph is null");
}

static void shapes_are_known_before_allocating(void **state) {
    Fixture *f = *state;
    load_source(f, TRIM);
    dcg_tensor arguments[3] = {dcg_tensor_f32(NULL, INT64_C(1) << 40), dcg_dim(2)};
    assert_succeeds(f, dcg_infer_results(f->graph, arguments, 3, &f->error));
    dcg_tensor wanted = dcg_tensor_f32(NULL, (INT64_C(1) << 40) - 2, 2);
    assert_memory_equal(&arguments[2], &wanted, sizeof wanted);

    const dcg_parameter_info *x = dcg_graph_parameter_at(f->graph, 0);
    const dcg_parameter_info *cut = dcg_graph_parameter_at(f->graph, 1);
    const dcg_parameter_info *y = dcg_graph_parameter_at(f->graph, 2);
    assert_string_equal(dcg_graph_dimension_at(f->graph, x->dimensions[0])->name, "N");
    assert_string_equal(dcg_graph_dimension_at(f->graph, cut->dimensions[0])->name, "cut");
    assert_int_equal(y->dimensions[0], -1);
    assert_int_equal(y->fixed_sizes[0], -1);
    assert_int_equal(y->fixed_sizes[1], 2);

    int64_t dimensions[2];
    dimensions[x->dimensions[0]] = 9;
    dimensions[cut->dimensions[0]] = 4;
    assert_succeeds(f, dcg_infer_parameter(f->graph, 2, dimensions, &arguments[2], &f->error));
    assert_int_equal(arguments[2].shape[0], 5);
}

static void a_size_that_overflows_is_refused(void **state) {
    Fixture *f = *state;
    load_source(f, "graph square(n: dim) -> (y: f32[n, n]) { y[i, j] = 1.0 }");
    dcg_tensor arguments[2] = {dcg_dim(INT64_C(1) << 31)};
    assert_fails(f, dcg_infer_results(f->graph, arguments, 2, &f->error), DCG_ERROR_MEMORY,
                 "'y' would be f32[2147483648, 2147483648], which is too large");
}

static void a_requirement_is_reported_at_its_line(void **state) {
    Fixture *f = *state;
    load_source(f, TRIM);
    float x[5] = {0};
    float y[10];
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_fails(f, RUN(f, dcg_tensor_f32(x, 5), dcg_dim(3), dcg_tensor_f32(y, 2, 2)),
                     DCG_ERROR_REQUIREMENT, "cut = 3");
    }
    assert_int_equal(f->error.line, 2);
    assert_memory_equal(f->error.message, "test.dcg:2:", strlen("test.dcg:2:"));
    assert_non_null(strstr(f->error.message, "\n        require cut % 2 == 0\n        "));
    assert_fails(f, RUN(f, dcg_tensor_f32(x, 5), dcg_dim(6), dcg_tensor_f32(y, 0, 2)),
                 DCG_ERROR_REQUIREMENT, "negative");
}

static void a_fixed_dim_must_be_given_its_value(void **state) {
    Fixture *f = *state;
    assert_succeeds(f, dcg_compiler_fix_dimension(f->options, "cut", 2, &f->error));
    load_source(f, TRIM);
    float x[] = {1, 2, 3};
    float y[2];
    assert_fails(f, RUN(f, dcg_tensor_f32(x, 3), dcg_dim(0), dcg_tensor_f32(y, 1, 2)),
                 DCG_ERROR_ARGUMENT, "'cut' is 0, but graph 'trim' was compiled for 2");
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 3), dcg_dim(2), dcg_tensor_f32(y, 1, 2)));
    assert_floats(y, 1, 2);
}

// Only the pages that are touched take memory.
static void a_gather_reaches_past_32_bits(void **state) {
    Fixture *f = *state;
    load_source(f, GATHER);
    enum { COUNT = 37 };
    const int64_t length = (INT64_C(1) << 32) + 99;
    uint8_t *table = mmap(NULL, length, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(table, MAP_FAILED);
    int64_t ids[COUNT];
    uint8_t wanted[COUNT];
    for (int i = 0; i < COUNT; i++) {
        ids[i] = (i % 3) * (INT64_C(1) << 31) + i;
        table[ids[i]] = wanted[i] = (uint8_t)(i + 1);
    }
    uint8_t y[COUNT];
    dcg_tensor arguments[] = {dcg_tensor_u8(table, length), dcg_tensor_i64(ids, COUNT),
                              dcg_tensor_u8(y, COUNT)};
    ids[0] = length;
    assert_fails(f, dcg_run(f->graph, arguments, 3, &f->error), DCG_ERROR_OUT_OF_RANGE,
                 "error: a subscript of 'table' is out of range");
    assert_int_equal(f->error.line, 2);
    ids[0] = 0;
    assert_succeeds(f, dcg_run(f->graph, arguments, 3, &f->error));
    assert_memory_equal(y, wanted, COUNT);
    munmap(table, length);
}

enum { LONG = 200000 };

// Rounded upwards, each sum would be above 1.
static void the_callers_rounding_mode_is_neither_used_nor_changed(void **state) {
    Fixture *f = *state;
    load_source(f, "graph g(x: f32[N]) -> (y: f32[N]) { y = x + 1e-20 }");
    float *x = test_malloc(sizeof(float[2 * LONG]));
    for (int i = 0; i < LONG; i++) {
        x[i] = 1;
    }
    fesetround(FE_UPWARD);
    dcg_status status = RUN(f, dcg_tensor_f32(x, LONG), dcg_tensor_f32(x + LONG, LONG));
    volatile float tiny = 1e-20F;
    volatile float afterwards = x[0] + tiny;
    fesetround(FE_TONEAREST);
    assert_succeeds(f, status);
    assert_true(afterwards > 1);
    assert_memory_equal(x, x + LONG, sizeof(float[LONG]));
    test_free(x);
}

typedef struct {
    const dcg_graph *graph;
    int number;
    int wrong;
    int32_t y[LONG];
} Caller;

static void *run_repeatedly(void *argument) {
    Caller *caller = argument;
    for (int run = 0; run < 40; run++) {
        int32_t k = caller->number * 100 + run;
        int n = run % 2 ? LONG - k : k + 1;
        dcg_tensor arguments[] = {dcg_dim(n), dcg_scalar_i32(k), dcg_tensor_i32(caller->y, n)};
        caller->wrong += dcg_run(caller->graph, arguments, 3, NULL) != DCG_OK;
        for (int i = 0; i < n; i++) {
            caller->wrong += caller->y[i] != (n - 1 - i + k) * 2;
        }
    }
    return NULL;
}

// At -O0 the graph has a temporary, which the runs must not share.
static void threads_run_one_graph_at_once(void **state) {
    enum { CALLERS = 3 };
    Fixture *f = *state;
    assert_succeeds(f, dcg_compiler_set_level(f->options, 0, &f->error));
    load_source(f, "graph g(n: dim, k: i32) -> (y: i32[n]) {\n"
                   "    t[i < n] = i32(i) + k; y[i] = t[n - 1 - i] * 2\n"
                   "}");
    Caller *callers = test_calloc(CALLERS, sizeof *callers);
    pthread_t threads[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        callers[i].graph = f->graph;
        callers[i].number = i;
        assert_int_equal(pthread_create(&threads[i], NULL, run_repeatedly, &callers[i]), 0);
    }
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(callers[i].wrong, 0);
    }
    test_free(callers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(options_are_checked_and_take_effect),
        FIXTURE_TEST(a_long_message_is_cut_between_characters),
        FIXTURE_TEST(a_graph_serves_any_shape),
        FIXTURE_TEST(a_wrong_argument_is_named),
        FIXTURE_TEST(shapes_are_known_before_allocating),
        FIXTURE_TEST(a_size_that_overflows_is_refused),
        FIXTURE_TEST(a_requirement_is_reported_at_its_line),
        FIXTURE_TEST(a_fixed_dim_must_be_given_its_value),
        FIXTURE_TEST(a_gather_reaches_past_32_bits),
        FIXTURE_TEST(the_callers_rounding_mode_is_neither_used_nor_changed),
        FIXTURE_TEST(threads_run_one_graph_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
