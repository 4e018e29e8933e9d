// Runs and loads that fail, and leave everything usable.
#include "runtime/format/checksum.h"
#include "runtime/module.h"
#include "tests/drivers/suite.h"

void a_failed_check_is_reported_once(void **state) {
    Fixture *f = use_graph(state, "look_up");
    for (int run = 0; run < 4; run++) {
        int32_t at[COUNT] = {7, 3};
        int32_t y[COUNT] = {0};
        at[COUNT - 1] = run % 2 ? 2 : 8;
        dcg_status status = RUN(f, dcg_tensor_i32(at, COUNT), dcg_tensor_i32(y, COUNT));
        if (run % 2) {
            assert_succeeds(f, status);
            assert_memory_equal(((int32_t[]){y[0], y[1], y[COUNT - 1]}), ((int32_t[]){49, 9, 4}),
                                sizeof(int32_t[3]));
        } else {
            assert_fails(f, status, DCG_ERROR_OUT_OF_RANGE, "'squares' is out of range");
            assert_int_not_equal(f->error.line, 0);
        }
    }
}

void the_first_failed_check_is_the_one_reported(void **state) {
    Fixture *f = use_graph(state, "look_up_twice");
    int32_t at[COUNT] = {7, -1};
    int32_t y[COUNT];
    assert_fails(f, RUN(f, dcg_tensor_i32(at, COUNT), dcg_tensor_i32(y, COUNT)),
                 DCG_ERROR_OUT_OF_RANGE, "'squares' is out of range");
    at[1] = 0;
    assert_fails(f, RUN(f, dcg_tensor_i32(at, COUNT), dcg_tensor_i32(y, COUNT)),
                 DCG_ERROR_OUT_OF_RANGE, "'at' is out of range");
}

static int refuse(void *calls, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    (void)arguments, (void)count, (void)error;
    return ++*(int *)calls;
}

void a_failed_host_function_ends_the_run(void **state) {
    Fixture *f = use_graph(state, "call");
    int calls = 0;
    int32_t x[3] = {0};
    assert_succeeds(f, dcg_context_register(f->context, "visit", refuse, &calls, &f->error));
    assert_fails(f,
                 RUN(f, dcg_tensor_i32(&x[0], 1), dcg_tensor_i32(&x[1]), dcg_tensor_i32(&x[2], 1)),
                 DCG_ERROR_HOST, "'visit' failed");
    assert_int_equal(calls, 1);
    host_functions_see_and_change_tensors(state);
}

// No machine has the addresses for these sizes, whatever it lets a process promise itself.
void exhausted_memory_is_named(void **state) {
    Fixture *f = use_graph(state, "greedy");
    dcg_buffer *buffer = NULL;
    assert_fails(f,
                 dcg_buffer_create(f->context, dcg_module_describe(f->module)->device,
                                   UINT64_C(1) << 60, &buffer, &f->error),
                 DCG_ERROR_MEMORY, "out of memory for a buffer");
    assert_null(buffer);
    for (int run = 0; run < 2; run++) {
        int32_t corner = 0;
        assert_fails(f, RUN(f, dcg_dim(1 << 28), dcg_tensor_i32(&corner)), DCG_ERROR_MEMORY,
                     "out of memory for the temporaries");
        assert_succeeds(f, RUN(f, dcg_dim(3), dcg_tensor_i32(&corner)));
        assert_int_equal(corner, 2 + 2 + 3);
    }
}

// Loads the module with one field of one of its records changed.
static dcg_status load_with(Fixture *f, const uint32_t *field, int64_t value) {
    size_t bytes = f->module->file_bytes;
    char *file = memcpy(test_malloc(bytes), f->module->file, bytes);
    memcpy(file + ((const char *)field - f->module->file), &(uint32_t){(uint32_t)value},
           sizeof *field);
    HeaderRecord *header = (HeaderRecord *)file;
    header->checksum =
        dcgx_checksum(file + DCGX_CHECKED_FROM, header->constants_offset - DCGX_CHECKED_FROM);
    dcg_module *module = NULL;
    dcg_status status = dcg_module_load_memory(f->context, file, bytes, &module, &f->error);
    dcg_module_destroy(module);
    test_free(file);
    return status;
}

void a_module_past_a_limit_is_refused(void **state) {
    Fixture *f = *state;
    const dcg_device_info *device = dcg_module_describe(f->module)->device;
    const Program *program = &f->module->program;
    assert_fails(f, load_with(f, &program->variant->family, program->variant->backend),
                 DCG_ERROR_DEVICE, "has no code for this");
    assert_fails(f, load_with(f, &program->variant->needs, 1 << 30), DCG_ERROR_DEVICE,
                 "needs a feature");
    if (device->max_threads_per_threadgroup >= 0) {
        const KernelRecord *kernel = &program->kernels[program->kernel_count - 1];
        assert_fails(f,
                     load_with(f, &kernel->group_threads, device->max_threads_per_threadgroup + 1),
                     DCG_ERROR_DEVICE, "threads in a group, past the limit of");
        assert_fails(f,
                     load_with(f, &kernel->shared_bytes, device->max_threadgroup_memory_length + 1),
                     DCG_ERROR_DEVICE, "bytes of shared memory, past the limit of");
    }
    a_replay_follows_each_change(state);
}
