// What an application brings of its own: an allocator, a log, a module's bytes and DLPack tensors.
#include "tests/drivers/suite.h"

#include <dcg/dlpack.h>
#include <stdio.h>
#include <sys/mman.h>

// Gives each block pages of its own, so that it needs nothing that the suite counts.
typedef struct {
    _Atomic(int) requests;
    int refused_request;     // counted from 1; 0 for none
    _Atomic(size_t) balance; // of the bytes and alignments that are out
} Heap;

static void *allocate(void *user_data, size_t bytes, size_t alignment) {
    Heap *heap = user_data;
    if (++heap->requests == heap->refused_request) {
        return NULL;
    }
    assert_in_range(alignment, 1, 4096);
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    heap->balance += bytes + alignment;
    return memset(pages, 0xA5, bytes);
}

static void release(void *user_data, void *memory, size_t bytes, size_t alignment) {
    ((Heap *)user_data)->balance -= bytes + alignment;
    assert_int_equal(munmap(memory, bytes), 0);
}

static dcg_options *options_for_device(Fixture *f) {
    dcg_options *options = NULL;
    assert_succeeds(f, dcg_options_create(&options, &f->error));
    assert_succeeds(f, dcg_options_set(options, "compute.default_accelerator",
                                       dcg_module_describe(f->module)->device->backend, &f->error));
    return options;
}

static const char BUMP[] = "graph bump(inout x: u8[N]) { x = x + 1 }";

// A context's whole life.
static dcg_status live(const dcg_options *options, const dcg_output *compiled, dcg_error *error) {
    dcg_context *context = NULL;
    dcg_module *module = NULL;
    dcg_buffer *buffer = NULL;
    uint8_t x = 1;
    bool has_failed =
        dcg_context_create(options, &context, error) ||
        dcg_module_load_memory(context, dcg_output_data(compiled), dcg_output_size(compiled),
                               &module, error) ||
        dcg_buffer_create(context, dcg_module_describe(module)->device, 1, &buffer, error) ||
        dcg_buffer_write(buffer, 0, &x, 1, error) ||
        dcg_run(dcg_module_graph(module, "bump"), (dcg_tensor[]){dcg_tensor_u8(&x, 1)}, 1, error);
    dcg_buffer_destroy(buffer);
    dcg_module_destroy(module);
    dcg_context_destroy(context);
    assert_true(has_failed || x == 2);
    return has_failed ? error->status : DCG_OK;
}

static dcg_output *compile_bump(Fixture *f) {
    dcg_output *compiled = NULL;
    assert_succeeds(f, dcg_compile_text(BUMP, NULL, dcg_module_describe(f->module)->device,
                                        &compiled, &f->error));
    return compiled;
}

void all_host_memory_is_the_applications(void **state) {
    Fixture *f = *state;
    dcg_output *compiled = compile_bump(f);
    dcg_options *options = options_for_device(f);
    Heap heap = {0};
    assert_succeeds(f, dcg_options_set_allocator(options, allocate, release, &heap, &f->error));
    size_t before = allocation_count();
    assert_succeeds(f, live(options, compiled, &f->error));
    assert_int_equal(allocation_count(), before);
    assert_int_equal(heap.balance, 0);
    assert_true(heap.requests > 0);

    // Each request in turn is refused.
    for (int request = heap.requests; request > 0; request--) {
        heap = (Heap){.refused_request = request};
        assert_fails(f, live(options, compiled, &f->error), DCG_ERROR_MEMORY, "memory");
        assert_int_equal(heap.balance, 0);
    }
    dcg_options_destroy(options);
    dcg_output_destroy(compiled);
}

static void keep_info(void *user_data, dcg_log_level level, const char *message) {
    if (level == DCG_LOG_INFO) {
        snprintf(user_data, DCG_MESSAGE_SIZE, "%s", message);
    }
}

void the_log_names_a_modules_device(void **state) {
    Fixture *f = *state;
    dcg_output *compiled = compile_bump(f);
    dcg_options *options = options_for_device(f);
    char said[DCG_MESSAGE_SIZE] = "";
    assert_succeeds(f, dcg_options_set_log(options, keep_info, said, &f->error));
    assert_succeeds(f, live(options, compiled, &f->error));
    assert_non_null(strstr(said, dcg_module_describe(f->module)->device->device_name));
    dcg_options_destroy(options);
    dcg_output_destroy(compiled);
}

void a_module_loads_in_place(void **state) {
    Fixture *f = *state;
    size_t size = dcg_output_size(f->compiled);
    Heap heap = {0};
    char *bytes =
        memcpy(allocate(&heap, size, DCG_MODULE_ALIGNMENT), dcg_output_data(f->compiled), size);
    assert_int_equal(mprotect(bytes, size, PROT_READ), 0);
    dcg_module *module = NULL;
    assert_fails(f, dcg_module_load_in_place(f->context, bytes + 8, size - 8, &module, &f->error),
                 DCG_ERROR_ARGUMENT, "an address that 64 divides");
    assert_succeeds(f, dcg_module_load_in_place(f->context, bytes, size, &module, &f->error));
    f->graph = dcg_module_graph(module, "bump");
    uint8_t x = 1;
    assert_succeeds(f, RUN(f, dcg_tensor_u8(&x, 1)));
    assert_int_equal(x, 2);
    dcg_module_destroy(module);
    release(&heap, bytes, size, DCG_MODULE_ALIGNMENT);
}

void a_dlpack_tensor_on_the_device_is_wrapped(void **state) {
    Fixture *f = use_graph(state, "bump");
    const char *backend = dcg_module_describe(f->module)->device->backend;
    bool is_metal = strcmp(backend, "metal") == 0;
    uint8_t bytes[20] = {0};
    dcg_buffer *owner = new_buffer(f, bytes, sizeof bytes);
    dcg_dlpack_tensor given = {.data = dcg_buffer_handle(owner),
                               .device_type = is_metal ? DCG_DLPACK_METAL : DCG_DLPACK_CUDA,
                               .ndim = 1,
                               .code = DCG_DLPACK_UINT,
                               .bits = 8,
                               .lanes = 1,
                               .shape = (int64_t[]){3},
                               .byte_offset = 16};
    dcg_tensor tensor;
    dcg_status status = dcg_tensor_wrap_dlpack(f->module, &given, &tensor, &f->error);
    if (!is_metal && strcmp(backend, "cuda") != 0) {
        assert_fails(f, status, DCG_ERROR_ARGUMENT, "device type 2 cannot be used as");
        return;
    }
    assert_succeeds(f, status);
    assert_succeeds(f, RUN(f, tensor));
    dcg_buffer_destroy(tensor.buffer);
    assert_succeeds(f, dcg_buffer_read(owner, 0, bytes, sizeof bytes, &f->error));
    assert_memory_equal(bytes, ((uint8_t[20]){[16] = 1, 1, 1}), sizeof bytes);
}
