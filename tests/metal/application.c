// An application with a Metal queue and buffers of its own, which it hands to dcg. It runs under
// the stand-in, with two devices.
#include "runtime/drivers/metal/framework.h"
#include "tests/unit/runtime_fixture.h"

enum { COUNT = 64, BYTES = COUNT * sizeof(int32_t), RESOURCE_UNTRACKED = 1 << 8 };

static const char GRAPH[] = "graph twice(x: i32[N]) -> (y: i32[N]) { y = x * 2 }";
static const char KERNEL[] =
    "#include <metal_stdlib>\n"
    "kernel void count(device int *x [[buffer(0)]], uint i [[thread_position_in_threadgroup]]) {\n"
    "    x[i] = int(i);\n"
    "}\n";

static Framework framework;
static const Framework *const metal = &framework;
static Object *devices;
static Object *queue; // of the second device

static Object *new_buffer(uint64_t device, uint64_t options) {
    return SEND(metal, SEND(metal, devices, item, device), new_buffer, BYTES, options);
}

// Takes the application's reference, which dcg then has to keep.
static dcg_status wrap(Fixture *f, Object *object, uint64_t bytes, dcg_buffer **buffer) {
    dcg_status status = dcg_buffer_wrap(f->context, dcg_context_chosen_device(f->context), object,
                                        bytes, buffer, &f->error);
    SEND(metal, object, release);
    return status;
}

static Object *string_of(const char *text) {
    return SEND(metal, metal->objective_c.objc_getClass("NSString"), string, text, UTF8_ENCODING);
}

static Object *new_counting_pipeline(void) {
    Object *device = SEND(metal, queue, device);
    Object *options = SEND(metal, metal->objective_c.objc_getClass("MTLCompileOptions"), alloc);
    options = SEND(metal, options, init);
    SEND(metal, options, set_language_version, LANGUAGE_VERSION_3_0);
    SEND(metal, options, set_fast_math, false);
    Object *library = SEND(metal, device, new_library, string_of(KERNEL), options, NULL);
    Object *function = SEND(metal, library, new_function, string_of("count"));
    Object *pipeline = SEND(metal, device, new_pipeline, function, NULL);
    SEND(metal, function, release);
    SEND(metal, library, release);
    SEND(metal, options, release);
    return pipeline;
}

// It does not wait.
static void start_counting(Object *buffer) {
    void *pool = begin_pool(metal);
    Object *pipeline = new_counting_pipeline();
    Object *commands = SEND(metal, queue, command_buffer);
    Object *encoder = SEND(metal, commands, encoder, DISPATCH_CONCURRENT);
    SEND(metal, encoder, set_pipeline, pipeline);
    SEND(metal, encoder, set_buffer, buffer, 0, 0);
    SEND(metal, encoder, dispatch, (Extents){1, 1, 1}, (Extents){COUNT, 1, 1});
    SEND(metal, encoder, end_encoding);
    SEND(metal, commands, commit);
    SEND(metal, pipeline, release);
    end_pool(metal, pool);
}

static void test_a_run_follows_the_applications_work(void **state) {
    Fixture *f = *state;
    assert_string_equal(dcg_context_chosen_device(f->context)->gpu_family, "apple9");
    Object *input = new_buffer(1, RESOURCE_PRIVATE);
    Object *output = new_buffer(1, RESOURCE_SHARED);
    const int32_t *results = SEND(metal, output, contents);
    dcg_buffer *x = NULL;
    dcg_buffer *y = NULL;
    start_counting(input);
    assert_succeeds(f, wrap(f, input, BYTES, &x));
    assert_succeeds(f, wrap(f, output, BYTES, &y));
    assert_ptr_equal(dcg_buffer_handle(x), input);
    assert_succeeds(f, RUN(f, dcg_tensor_in(x, 0, dcg_tensor_i32(NULL, COUNT)),
                           dcg_tensor_in(y, 0, dcg_tensor_i32(NULL, COUNT))));
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(results[i], 2 * i);
    }
    dcg_buffer_destroy(x);
    dcg_buffer_destroy(y);
}

static void test_an_unfit_buffer_is_refused(void **state) {
    Fixture *f = *state;
    dcg_buffer *none = NULL;
    assert_fails(f, wrap(f, new_buffer(1, RESOURCE_PRIVATE), BYTES + 1, &none), DCG_ERROR_ARGUMENT,
                 "shorter");
    assert_fails(f, wrap(f, new_buffer(0, RESOURCE_PRIVATE), BYTES, &none), DCG_ERROR_ARGUMENT,
                 "another device");
    assert_fails(f, wrap(f, new_buffer(1, RESOURCE_UNTRACKED), BYTES, &none), DCG_ERROR_ARGUMENT,
                 "MTLHazardTrackingModeTracked");
    assert_fails(f, wrap(f, SEND(metal, queue, retain), BYTES, &none), DCG_ERROR_ARGUMENT,
                 "not an MTLBuffer");
}

static void test_what_is_no_queue_is_refused(void **state) {
    Fixture *f = *state;
    dcg_context *none = NULL;
    dcg_native_queue native = {.backend = "metal", .queue = devices};
    assert_fails(f, dcg_context_create_on(NULL, &native, &none, &f->error), DCG_ERROR_ARGUMENT,
                 "not an MTLCommandQueue");
}

static void test_the_context_outlives_a_failed_command_buffer(void **state) {
    Fixture *f = *state;
    int32_t x = 21;
    int32_t y = 0;
    setenv("SIMULATION_FAILURE", "3", true);
    assert_fails(f, RUN(f, dcg_tensor_i32(&x, 1), dcg_tensor_i32(&y, 1)), DCG_ERROR_DEVICE,
                 "failed during a run: a simulated fault");
    setenv("SIMULATION_FAILURE", "8", true);
    assert_fails(f, RUN(f, dcg_tensor_i32(&x, 1), dcg_tensor_i32(&y, 1)), DCG_ERROR_MEMORY,
                 "out of memory");
    unsetenv("SIMULATION_FAILURE");
    assert_succeeds(f, RUN(f, dcg_tensor_i32(&x, 1), dcg_tensor_i32(&y, 1)));
    assert_int_equal(y, 42);
}

static int start(void **state) {
    Fixture *f = *state = calloc(1, sizeof *f);
    if (!f || dcgrt_metal_open_framework(&framework, NULL) != DCG_OK) {
        return -1;
    }
    devices = metal->functions.MTLCopyAllDevices();
    queue = SEND(metal, SEND(metal, devices, item, 1), new_queue);
    dcg_native_queue native = {.backend = "metal", .queue = queue};
    assert_succeeds(f, dcg_context_create_on(NULL, &native, &f->context, &f->error));
    assert_succeeds(f, dcg_compiler_options_create(&f->options, &f->error));
    assert_succeeds(
        f, dcg_compiler_add_device(f->options, dcg_context_chosen_device(f->context), &f->error));
    load_source(f, GRAPH);
    return 0;
}

static int finish(void **state) {
    destroy_fixture(state);
    SEND(metal, queue, release);
    SEND(metal, devices, release);
    dcgrt_metal_close_framework(&framework);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_run_follows_the_applications_work),
        cmocka_unit_test(test_an_unfit_buffer_is_refused),
        cmocka_unit_test(test_what_is_no_queue_is_refused),
        cmocka_unit_test(test_the_context_outlives_a_failed_command_buffer),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
