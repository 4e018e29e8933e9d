// The CPU driver: its one device, a flat image of code, and memory.
#include "runtime/drivers/cpu/cpu.h"

#include "runtime/error.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    // One can compute while another is in a host function.
    RUNS_PER_CORE = 2,
    // With pages of 4 KiB. Memory on huge pages takes fewer faults and fewer misses of the TLB.
    HUGE_PAGE_BYTES = 2 << 20,
};

// ---- The device

static dcg_device_info describe_cpu(const Processor *processor, int threads) {
    return (dcg_device_info){
        .backend = "cpu",
        .device_name = processor->name,
        .gpu_family = processor->families[0],
        .supported_families = processor->families,
        .has_unified_memory = 1,
        .is_low_power = -1,
        .is_removable = 0,
        .location_number = -1,
        .max_buffer_length = -1,
        .max_threadgroup_size = -1,
        .max_threads_per_threadgroup = -1,
        .recommended_max_working_set_size = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
        .registry_id = -1,
        .threads = threads,
    };
}

static dcg_status connect_cpu(const dcg_options *options, const dcg_native_queue *queue,
                              Platform **platform, dcg_error *error) {
    if (queue) {
        return FAIL(error, DCG_ERROR_ARGUMENT, "a CPU has no queues");
    }
    int cores = dcgrt_usable_cores();
    int threads = options->threads ? (int)options->threads : cores;
    Cpu *cpu = dcgrt_allocate(&options->allocator, 1, sizeof *cpu);
    Pool *pool = cpu ? dcgrt_create_pool(&options->allocator, threads) : NULL;
    if (!pool) {
        dcgrt_free(cpu);
        return FAIL_FOR_MEMORY(error);
    }
    cpu->pool = pool;
    cpu->most_side_by_side = options->max_operations;
    cpu->processor = dcgrt_identify_processor();
    cpu->device = (Device){.driver = &dcgrt_cpu_driver,
                           .info = describe_cpu(&cpu->processor, threads),
                           .concurrent_runs = RUNS_PER_CORE * (threads > cores ? threads : cores),
                           .features = DCGX_NEEDS_F64};
    cpu->listed = &cpu->device;
    cpu->platform = (Platform){&cpu->listed, 1};
    *platform = &cpu->platform;
    return DCG_OK;
}

static void disconnect_cpu(Platform *platform) {
    Cpu *cpu = (Cpu *)platform->devices[0];
    dcgrt_destroy_pool(cpu->pool);
    dcgrt_free(cpu);
}

// The CPU is always ready, and is its own stream, since a batch is over when `submit` returns.
static dcg_status open_cpu(Device *device, dcg_error *error) {
    (void)device, (void)error;
    return DCG_OK;
}

static void close_cpu(Device *device) {
    (void)device;
}

static dcg_status create_stream(Device *device, Stream **stream, dcg_error *error) {
    (void)error;
    *stream = (Stream *)device;
    return DCG_OK;
}

static void destroy_stream(Stream *stream) {
    (void)stream;
}

static dcg_status wait_for_stream(Stream *stream, dcg_error *error) {
    (void)stream, (void)error;
    return DCG_OK;
}

// ---- Code and memory

static dcg_status load_image(Device *device, Program *program, dcg_error *error) {
    (void)device;
    return dcgrt_map_code(program->code, program->variant->code_bytes, &program->loaded, error);
}

static void unload_image(Device *device, Program *program) {
    (void)device;
    munmap(program->loaded, program->variant->code_bytes);
}

static dcg_status wrap_memory(Device *device, void *handle, Memory *memory, dcg_error *error) {
    (void)device, (void)error;
    memory->handle = memory->mapped = handle;
    memory->address = (uintptr_t)handle;
    return DCG_OK;
}

static size_t alignment_for(size_t bytes) {
    return bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : DCGX_ALIGNMENT;
}

static dcg_status allocate_memory(Device *device, MemoryKind kind, Memory *memory,
                                  dcg_error *error) {
    (void)kind;
    size_t bytes = memory->bytes;
    memory->backing = dcgrt_allocate_aligned(device->allocator, bytes, alignment_for(bytes));
    if (!memory->backing) {
        return FAIL_FOR_MEMORY(error);
    }
#ifdef MADV_HUGEPAGE
    if (bytes >= HUGE_PAGE_BYTES) {
        madvise(memory->backing, bytes - (bytes % HUGE_PAGE_BYTES), MADV_HUGEPAGE);
    }
#endif
    return wrap_memory(device, memory->backing, memory, error);
}

static void release_memory(Device *device, Memory *memory) {
    if (memory->backing) { // else it is the application's
        dcgrt_free_aligned(device->allocator, memory->backing, memory->bytes,
                           alignment_for(memory->bytes));
    }
}

const Driver dcgrt_cpu_driver = {
    .backend = "cpu",
    .runs_on_host = true,
    .connect = connect_cpu,
    .disconnect = disconnect_cpu,
    .open = open_cpu,
    .close = close_cpu,
    .load = load_image,
    .unload = unload_image,
    .allocate = allocate_memory,
    .wrap = wrap_memory,
    .release = release_memory,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .submit = dcgrt_cpu_submit,
    .wait = wait_for_stream,
    .scratch_bytes = dcgrt_cpu_scratch_bytes,
};
