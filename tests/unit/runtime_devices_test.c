// Which device and variant a module gets, and what happens when a device says no.
#include "tests/unit/mock_drivers.h"
#include "tests/unit/runtime_fixture.h"

static const char *const APPLE7[] = {"apple7", NULL};
static const char *const APPLE8[] = {"apple8", "apple7", NULL};
static const char *const VULKAN[] = {"vulkan-1.2", NULL};

static const char SOURCE[] =
    "const k: f32[2] = [1, 2]\n"
    "graph g(inout x: f32[N]) {\n"
    "    repeat 2 { x[i] = x.wrap[i + 1] * k[i % 2] } until sum[i](x[i]) > 0\n"
    "}";

// Drivers are connected only when a module needs them, so a test may add its GPUs after this.
static int start(void **state) {
    memset(&mock, 0, sizeof mock);
    return create_fixture(state);
}

static int finish(void **state) {
    destroy_fixture(state);
    return mock.alive != 0 || mock.misuses != 0;
}

static void add_profile(Fixture *f, const char *name) {
    assert_succeeds(f, dcg_compiler_add_profile(f->options, name, &f->error));
}

static void forget_the_cpu(Fixture *f) {
    dcg_compiler_options_destroy(f->options);
    assert_succeeds(f, dcg_compiler_options_create(&f->options, &f->error));
}

static dcg_status try_to_load(Fixture *f) {
    f->compiled = f->compiled ? f->compiled : compile_as(f, "test.dcg", SOURCE);
    dcg_module_destroy(f->module);
    dcg_status status = dcg_module_load_memory(f->context, dcg_output_data(f->compiled),
                                               dcg_output_size(f->compiled), &f->module, &f->error);
    f->graph = status == DCG_OK ? dcg_module_graph_at(f->module, 0) : NULL;
    return status;
}

static const dcg_module_info *load(Fixture *f) {
    assert_succeeds(f, try_to_load(f));
    return dcg_module_describe(f->module);
}

static void only_the_libraries_that_a_module_could_use_are_loaded(void **state) {
    Fixture *f = *state;
    add_mock_gpu(&mock.metal, APPLE7);
    add_mock_gpu(&mock.vulkan, VULKAN);
    assert_string_equal(load(f)->device->backend, "cpu");
    assert_int_equal(mock.metal.connections + mock.vulkan.connections, 0);
    assert_null(dcg_context_chosen_device(f->context));

    assert_string_equal(dcg_context_device_at(f->context, 1)->backend, "vulkan");
    assert_int_equal(mock.metal.connections + mock.vulkan.connections, 2);
    assert_int_equal(mock.metal.opened + mock.vulkan.opened, 0);
}

static void devices_are_listed_best_first(void **state) {
    Fixture *f = *state;
    add_mock_gpu(&mock.metal, APPLE7)->info.has_unified_memory = 1;
    add_mock_gpu(&mock.vulkan, VULKAN)->info.is_software = 1;
    add_mock_gpu(&mock.vulkan, VULKAN);
    assert_ptr_equal(dcg_context_device_at(f->context, 0), &mock.vulkan.gpus[1].info);
    assert_int_equal(dcg_context_device_at(f->context, 0)->index, 1);
    assert_ptr_equal(dcg_context_device_at(f->context, 1), &mock.metal.gpus[0].info);
    assert_string_equal(dcg_context_device_at(f->context, 2)->backend, "cpu");
    assert_ptr_equal(dcg_context_device_at(f->context, 3), &mock.vulkan.gpus[0].info);
    assert_null(dcg_context_device_at(f->context, 4));
}

static void the_best_device_that_can_run_a_module_gets_it(void **state) {
    Fixture *f = *state;
    Device *older = add_mock_gpu(&mock.metal, APPLE7);
    Device *newer = add_mock_gpu(&mock.metal, APPLE8);
    add_profile(f, "apple-m1");
    add_profile(f, "apple-m2");
    assert_ptr_equal(load(f)->device, &older->info);
    assert_string_equal(load(f)->variant->family, "apple7");
    older->info.max_threadgroup_size = 1;
    assert_ptr_equal(load(f)->device, &newer->info);
    assert_string_equal(load(f)->variant->family, "apple8");
    newer->info.is_software = 1;
    assert_string_equal(load(f)->device->backend, "cpu");
}

static void a_missing_driver_is_named(void **state) {
    Fixture *f = *state;
    forget_the_cpu(f);
    add_profile(f, "apple-m1");
    assert_fails(f, try_to_load(f), DCG_ERROR_DEVICE, "only for metal (apple7); no such library");
    dcg_context *context = NULL;
    assert_fails(
        f,
        dcg_context_create_on(NULL, &(dcg_native_queue){.backend = "vulkan"}, &context, &f->error),
        DCG_ERROR_DEVICE, "no such library");
    assert_null(context);
}

static void limits_hold_on_both_sides(void **state) {
    Fixture *f = *state;
    Device *gpu = add_mock_gpu(&mock.metal, APPLE7);
    forget_the_cpu(f);
    add_profile(f, "apple-m1");
    gpu->info.max_threads_per_threadgroup = 31;
    assert_fails(f, try_to_load(f), DCG_ERROR_DEVICE, "threads in a group, past the limit of 31");
    gpu->info.max_threads_per_threadgroup = 1024;
    load(f);

    static float x[1 << 16];
    gpu->info.max_buffer_length = sizeof x - 1;
    assert_fails(f, RUN(f, dcg_tensor_f32(x, 1 << 16)), DCG_ERROR_MEMORY, "max_buffer_length");
    gpu->info.max_buffer_length = 4 * sizeof x;
    gpu->max_groups = 2;
    assert_fails(f, RUN(f, dcg_tensor_f32(x, 1 << 16)), DCG_ERROR_DEVICE,
                 "groups, past the limit of 2");
    gpu->max_groups = INT32_MAX;
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 1 << 16)));
}

static void code_for_a_device_keeps_inside_its_limits(void **state) {
    Fixture *f = *state;
    Device *gpu = add_mock_gpu(&mock.metal, APPLE8);
    gpu->info.max_threadgroup_size = 100;
    gpu->max_groups = 3;
    gpu->max_shared_bytes = 16 << 10;
    gpu->subgroup_threads = 8;
    forget_the_cpu(f);
    assert_succeeds(
        f, dcg_compiler_add_device(f->options, dcg_context_device_at(f->context, 0), &f->error));
    assert_string_equal(load(f)->variant->family, "apple8");
    static float x[1 << 16];
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 1 << 16)));
}

static dcg_status load_and_run(Fixture *f) {
    float x[3] = {0};
    TRY(f->module ? DCG_OK : try_to_load(f));
    TRY(RUN(f, dcg_tensor_f32(x, 2)));
    return RUN(f, dcg_tensor_f32(x, 3));
}

static void any_request_of_a_driver_may_fail(void **state) {
    Fixture *f = *state;
    add_mock_gpu(&mock.metal, APPLE7);
    add_profile(f, "apple-m1");
    int request = 0;
    do {
        dcg_context_destroy(f->context);
        assert_int_equal(mock.alive, 0);
        assert_succeeds(f, dcg_context_create(NULL, &f->context, &f->error));
        mock.requests_until_refusal = ++request;
        dcg_status status = load_and_run(f);
        if (mock.requests_until_refusal <= 0) {
            assert_fails(f, status, DCG_ERROR_MEMORY, "out of memory");
            status = load_and_run(f);
        }
        assert_succeeds(f, status);
        dcg_module_destroy(f->module);
        f->module = NULL;
    } while (mock.requests_until_refusal <= 0);
    assert_in_range(request, 20, 1000);
}

#define DEVICE_TEST(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(only_the_libraries_that_a_module_could_use_are_loaded),
        DEVICE_TEST(devices_are_listed_best_first),
        DEVICE_TEST(the_best_device_that_can_run_a_module_gets_it),
        DEVICE_TEST(a_missing_driver_is_named),
        DEVICE_TEST(limits_hold_on_both_sides),
        DEVICE_TEST(code_for_a_device_keeps_inside_its_limits),
        DEVICE_TEST(any_request_of_a_driver_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
