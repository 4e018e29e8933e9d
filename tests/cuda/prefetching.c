// What the prefetcher asks of CUDA for managed memory. It takes a module with the graph `mirror` of
// conftest.py.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "tests/cuda/driver_calls.h"
#include "tests/stand_ins/cuda/prefetches.h"

#include <cmocka.h>
#include <dcg/prefetch.h>
#include <sched.h>
#include <stdlib.h>

enum { WINDOW = 4096, STRIDE = 20 * WINDOW, WINDOWS = 6, BUFFER_BYTES = 1 << 20 };

static __typeof__(&simulated_prefetch_at) prefetch_at;
static void *library;
static const char *module_path;
static dcg_error error;

typedef struct {
    dcg_context *context;
    dcg_module *module;
    dcg_buffer *buffer;
    size_t seen; // prefetches, with those of earlier tests
} Setup;

static void require(dcg_status status) {
    if (status != DCG_OK) {
        fail_msg("%s", error.message);
    }
}

static Setup start(const char *strategy, const char *is_synchronous) {
    dcg_options *options = NULL;
    require(dcg_options_create(&options, &error));
    require(dcg_options_set(options, "execution.memory_strategy", strategy, &error));
    require(dcg_options_set(options, "prefetch.synchronous_mode", is_synchronous, &error));
    require(dcg_options_set(options, "prefetch.max_prefetch_size", "64KiB", &error));
    require(dcg_options_set(options, "prefetch.max_concurrent_prefetches", "3", &error));
    Setup setup = {0};
    require(dcg_context_create(options, &setup.context, &error));
    dcg_options_destroy(options);
    require(dcg_module_load(setup.context, module_path, &setup.module, &error));
    require(dcg_buffer_create(setup.context, dcg_module_describe(setup.module)->device,
                              BUFFER_BYTES, &setup.buffer, &error));
    while (prefetch_at(setup.seen, &(SimulatedPrefetch){0})) {
        setup.seen++;
    }
    return setup;
}

static void finish(const Setup *setup) {
    dcg_buffer_destroy(setup->buffer);
    dcg_module_destroy(setup->module);
    dcg_context_destroy(setup->context);
}

static void run_window(const Setup *setup, uint64_t offset, int64_t bytes) {
    int32_t *y = malloc((size_t)bytes);
    dcg_tensor arguments[] = {dcg_tensor_in(setup->buffer, offset, dcg_tensor_i32(NULL, bytes / 4)),
                              dcg_scalar_i32(1), dcg_tensor_i32(NULL, bytes / 4)};
    arguments[2].data = y;
    dcg_status status = dcg_run(dcg_module_graph(setup->module, "mirror"), arguments, 3, &error);
    free(y);
    require(status);
}

static void hint_at_all(const Setup *setup) {
    dcg_tensor whole = dcg_tensor_in(setup->buffer, 0, dcg_tensor_u8(NULL, BUFFER_BYTES));
    require(dcg_prefetch_hint(setup->context, DCG_HINT_SOON, &whole, 0, BUFFER_BYTES, &error));
}

static SimulatedPrefetch assert_next(Setup *setup, uint64_t offset, size_t bytes) {
    SimulatedPrefetch prefetch;
    assert_true(prefetch_at(setup->seen++, &prefetch));
    assert_int_equal(prefetch.start, (CUdeviceptr)dcg_buffer_handle(setup->buffer) + offset);
    assert_int_equal(prefetch.bytes, bytes);
    return prefetch;
}

static void assert_no_more(const Setup *setup) {
    assert_false(prefetch_at(setup->seen, &(SimulatedPrefetch){0}));
}

static void strided_windows_are_fetched_in_order_and_inside_their_buffer(void **state) {
    (void)state;
    Setup setup = start("managed_memory", "true");
    uint64_t first = BUFFER_BYTES - WINDOWS * STRIDE;
    for (uint64_t i = 0; i < WINDOWS; i++) {
        run_window(&setup, first + i * STRIDE, WINDOW);
        if (i == 2) {
            assert_next(&setup, first + 3 * STRIDE, WINDOW);
        }
        if (i >= 2 && i + 2 < WINDOWS) {
            assert_next(&setup, first + (i + 2) * STRIDE, WINDOW);
        }
        assert_no_more(&setup);
    }
    dcg_prefetch_statistics statistics;
    require(dcg_prefetch_read_statistics(setup.context, &statistics, &error));
    assert_int_equal(statistics.hit_bytes, 3 * WINDOW);
    finish(&setup);
}

static void the_plan_fetches_a_large_argument_once(void **state) {
    (void)state;
    Setup setup = start("managed_memory", "true");
    run_window(&setup, WINDOW, 256 << 10);
    run_window(&setup, WINDOW, 256 << 10);
    for (uint64_t i = 0; i < 4; i++) {
        assert_next(&setup, WINDOW + (i << 16), 1 << 16);
    }
    assert_no_more(&setup);
    finish(&setup);
}

static void the_thread_keeps_to_one_stream_and_few_in_flight(void **state) {
    (void)state;
    Setup setup = start("managed_memory", "false");
    hint_at_all(&setup);
    while (!prefetch_at(setup.seen + (BUFFER_BYTES >> 16) - 1, &(SimulatedPrefetch){0})) {
        sched_yield();
    }
    CUstream stream = assert_next(&setup, 0, 1 << 16).stream;
    for (uint64_t i = 1; i < BUFFER_BYTES >> 16; i++) {
        SimulatedPrefetch prefetch = assert_next(&setup, i << 16, 1 << 16);
        assert_ptr_equal(prefetch.stream, stream);
        assert_int_equal(prefetch.in_flight, i % 3 + 1);
    }
    finish(&setup);
}

// The stand-in rejects a prefetch of memory that has gone, and the release of any that is on its
// way.
static void a_buffer_may_be_destroyed_straight_after_a_hint(void **state) {
    (void)state;
    for (int round = 0; round < 20; round++) {
        Setup setup = start("managed_memory", "false");
        hint_at_all(&setup);
        while (round % 2 && !prefetch_at(setup.seen, &(SimulatedPrefetch){0})) {
            sched_yield();
        }
        dcg_buffer_destroy(setup.buffer);
        setup.buffer = NULL;
        dcg_prefetch_statistics statistics;
        require(dcg_prefetch_read_statistics(setup.context, &statistics, &error));
        assert_int_equal(statistics.wasted_bytes, statistics.requests << 16);
        finish(&setup);
    }
}

static void assert_nothing_is_fetched(const char *strategy) {
    Setup setup = start(strategy, "true");
    hint_at_all(&setup);
    assert_no_more(&setup);
    dcg_prefetch_statistics statistics;
    require(dcg_prefetch_read_statistics(setup.context, &statistics, &error));
    assert_int_equal(statistics.requests, 0);
    finish(&setup);
}

static void nothing_is_fetched_that_cannot_move(void **state) {
    (void)state;
    assert_nothing_is_fetched("default");
    setenv("SIMULATED_CUDA_CONCURRENT_MANAGED_ACCESS", "0", true);
    assert_nothing_is_fetched("managed_memory");
    unsetenv("SIMULATED_CUDA_CONCURRENT_MANAGED_ACCESS");
}

// Gives the pieces that went ahead of the run's first batch.
static uint64_t upload_and_check(void) {
    enum { COUNT = 50001 };
    static int32_t x[COUNT];
    static int32_t y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = i;
    }
    Setup setup = start("default", "true");
    dcg_tensor arguments[] = {dcg_tensor_i32(x, COUNT), dcg_scalar_i32(3),
                              dcg_tensor_i32(y, COUNT)};
    require(dcg_run(dcg_module_graph(setup.module, "mirror"), arguments, 3, &error));
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(y[i], 3 * (COUNT - 1 - i));
    }
    dcg_prefetch_statistics statistics;
    require(dcg_prefetch_read_statistics(setup.context, &statistics, &error));
    finish(&setup);
    return statistics.requests;
}

static void only_a_discrete_gpu_has_its_arguments_uploaded_in_pieces(void **state) {
    (void)state;
    assert_int_equal(upload_and_check(), 2);
    setenv("SIMULATED_CUDA_INTEGRATED", "1", true);
    assert_int_equal(upload_and_check(), 0);
    unsetenv("SIMULATED_CUDA_INTEGRATED");
}

static void the_applications_own_managed_memory_is_fetched(void **state) {
    (void)state;
    Setup setup = start("default", "true");
    dcg_buffer_destroy(setup.buffer);
    CUcontext primary = NULL;
    CUdeviceptr memory = 0;
    CUDA(cuDevicePrimaryCtxRetain, &primary, 0);
    CUDA(cuCtxPushCurrent, primary);
    CUDA(cuMemAllocManaged, &memory, BUFFER_BYTES, CU_MEM_ATTACH_GLOBAL);
    void *handle = (void *)memory; // NOLINT(performance-no-int-to-ptr)
    require(dcg_buffer_wrap(setup.context, dcg_module_describe(setup.module)->device, handle,
                            BUFFER_BYTES, &setup.buffer, &error));
    hint_at_all(&setup);
    assert_next(&setup, 0, 1 << 16);
    finish(&setup);
    CUDA(cuMemFree, memory);
    CUDA(cuCtxPopCurrent, &primary);
    CUDA(cuDevicePrimaryCtxRelease, 0);
}

int main(int count, char **words) {
    library = dlopen("libcuda.so.1", RTLD_NOW);
    if (count != 2 || !library) {
        return 2;
    }
    *(void **)&prefetch_at = dlsym(library, "simulated_prefetch_at");
    module_path = words[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strided_windows_are_fetched_in_order_and_inside_their_buffer),
        cmocka_unit_test(the_plan_fetches_a_large_argument_once),
        cmocka_unit_test(the_thread_keeps_to_one_stream_and_few_in_flight),
        cmocka_unit_test(a_buffer_may_be_destroyed_straight_after_a_hint),
        cmocka_unit_test(nothing_is_fetched_that_cannot_move),
        cmocka_unit_test(only_a_discrete_gpu_has_its_arguments_uploaded_in_pieces),
        cmocka_unit_test(the_applications_own_managed_memory_is_fetched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
