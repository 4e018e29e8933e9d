// The CPU driver: maps a flat image of code, and runs its kernels on the thread pool.
#include "runtime/drivers/driver.h"

#include "runtime/drivers/cpu/machine.h"
#include "runtime/drivers/cpu/pool.h"
#include "runtime/error.h"
#include "runtime/format/kernel_abi.h"

#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    // Bringing in a thread costs about a microsecond, and moves data between caches.
    LEAST_SHARE_NS = 4000,
    // Claiming a chunk and entering a kernel cost some tens of nanoseconds.
    LEAST_CHUNK_NS = 2000,
    // Copies are cut at multiples of a page, which one core moves in about this long.
    COPY_TASK_BYTES = 4096,
    COPY_TASK_NS = 200,
    // Keeps two threads' scratch out of each other's pairs of cache lines.
    SCRATCH_STRIDE_BYTES = 128,
    // With pages of 4 KiB. Memory on huge pages takes fewer faults and fewer misses of the TLB.
    HUGE_PAGE_BYTES = 2 << 20,
};

#define AS_MATH_FUNCTION(name, operands) (MathFunction)(name),
static const MathFunction math_functions[] = {DCG_MATH_FUNCTIONS(AS_MATH_FUNCTION)};
#undef AS_MATH_FUNCTION

typedef struct {
    Device device;
    Processor processor;
    Pool *pool;
} Cpu;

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

static dcg_status open_cpu(const dcg_options *options, Device **device, dcg_error *error) {
    int threads = options->threads ? options->threads : dcgrt_usable_cores();
    Cpu *cpu = malloc(sizeof *cpu);
    Pool *pool = cpu ? dcgrt_create_pool(threads) : NULL;
    if (!pool) {
        free(cpu);
        return FAIL_FOR_MEMORY(error);
    }
    cpu->pool = pool;
    cpu->processor = dcgrt_identify_processor();
    cpu->device = (Device){&dcgrt_cpu_driver, describe_cpu(&cpu->processor, threads)};
    *device = &cpu->device;
    return DCG_OK;
}

static void close_cpu(Device *device) {
    dcgrt_destroy_pool(((Cpu *)device)->pool);
    free(device);
}

// ---- Code and memory

// The pages are never writable and executable at once.
static dcg_status load_image(Device *device, const char *code, size_t bytes, LoadedCode *loaded,
                             dcg_error *error) {
    (void)device;
    if (bytes == 0) {
        *loaded = (LoadedCode){0};
        return DCG_OK;
    }
    char *image = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (image == MAP_FAILED) {
        return FAIL_FOR_MEMORY(error);
    }
    memcpy(image, code, bytes);
    if (mprotect(image, bytes, PROT_READ | PROT_EXEC) != 0) {
        const char *cause = strerror(errno);
        munmap(image, bytes);
        return FAIL(error, DCG_ERROR_DEVICE, "cannot make the module's code executable: %s", cause);
    }
    __builtin___clear_cache(image, image + bytes);
    *loaded = (LoadedCode){image, bytes};
    return DCG_OK;
}

static void unload_image(Device *device, LoadedCode *loaded) {
    (void)device;
    if (loaded->handle) {
        munmap(loaded->handle, loaded->bytes);
    }
}

static void *allocate_memory(Device *device, size_t bytes) {
    (void)device;
    bool is_large = bytes >= HUGE_PAGE_BYTES;
    void *memory = NULL;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE_BYTES : DCGX_ALIGNMENT, bytes) != 0) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (is_large) {
        madvise(memory, bytes - (bytes % HUGE_PAGE_BYTES), MADV_HUGEPAGE);
    }
#endif
    return memory;
}

static void release_memory(Device *device, void *memory) {
    (void)device;
    free(memory);
}

// ---- Launches

static int threads_for(const Device *device, int64_t task_count, int64_t work_ns) {
    int64_t threads = work_ns / LEAST_SHARE_NS;
    threads = threads < task_count ? threads : task_count;
    threads = threads < device->info.threads ? threads : device->info.threads;
    return threads < 1 ? 1 : (int)threads;
}

static uint64_t scratch_stride(const Launch *launch) {
    return ((uint64_t)launch->scratch_bytes + SCRATCH_STRIDE_BYTES - 1) & -SCRATCH_STRIDE_BYTES;
}

static int64_t total_scratch_bytes(const Device *device, const Launch *launch) {
    int64_t total = 0;
    int threads = threads_for(device, launch->task_count, launch->work_ns);
    return __builtin_mul_overflow(scratch_stride(launch), threads, &total) ? -1 : total;
}

static void run_tasks(Cpu *cpu, Job job, int64_t work_ns) {
    job.threads = threads_for(&cpu->device, job.task_count, work_ns);
    if (job.threads == 1) {
        job.run(job.work, 0, 0, job.task_count);
        return;
    }
    job.least_chunk = 1 + (job.task_count / (work_ns / LEAST_CHUNK_NS));
    dcgrt_run_job(cpu->pool, &job);
}

static bool copy_chunk(const void *work, int thread, int64_t first, int64_t end) {
    (void)thread;
    const Launch *launch = work;
    int64_t start = first * COPY_TASK_BYTES;
    bool is_last = end > launch->task_count / COPY_TASK_BYTES;
    int64_t stop = is_last ? launch->task_count : end * COPY_TASK_BYTES;
    memcpy((char *)launch->buffers[0] + start, (const char *)launch->buffers[1] + start,
           (size_t)(stop - start));
    return true;
}

static void run_copy(Cpu *cpu, const Launch *launch) {
    int64_t tasks = ((launch->task_count - 1) / COPY_TASK_BYTES) + 1;
    run_tasks(cpu, (Job){.run = copy_chunk, .work = launch, .task_count = tasks},
              tasks * COPY_TASK_NS);
}

typedef struct {
    KernelEntry entry;
    KernelFrame frame; // thread 0's
    uint64_t scratch_stride;
} KernelWork;

static bool kernel_chunk(const void *work, int thread, int64_t first, int64_t end) {
    const KernelWork *kernel = work;
    KernelFrame frame = kernel->frame;
    frame.scratch = (char *)frame.scratch + ((uint64_t)thread * kernel->scratch_stride);
    kernel->entry(&frame, first, end);
    return atomic_load_explicit(frame.status, memory_order_relaxed) == 0;
}

static uint32_t run_kernel(Cpu *cpu, const Batch *batch, const Launch *launch) {
    _Atomic(uint32_t) status = 0;
    KernelWork work = {
        .entry = (KernelEntry)((char *)batch->code->handle + launch->kernel->entry_offset),
        .frame = {launch->buffers, launch->sizes, batch->scratch, &status, math_functions},
        .scratch_stride = scratch_stride(launch),
    };
    run_tasks(cpu, (Job){.run = kernel_chunk, .work = &work, .task_count = launch->task_count},
              launch->work_ns);
    return status;
}

// Workers are only ever started from here, so they inherit the default floating-point mode.
static uint32_t submit_batch(Device *device, const Batch *batch) {
    FloatMode callers_mode = dcgrt_enter_default_float_mode();
    uint32_t status = 0;
    for (uint32_t i = 0; i < batch->launch_count && status == 0; i++) {
        const Launch *launch = &batch->launches[i];
        if (launch->task_count == 0) {
            continue;
        }
        if (launch->kernel) {
            status = run_kernel((Cpu *)device, batch, launch);
        } else {
            run_copy((Cpu *)device, launch);
        }
    }
    dcgrt_restore_float_mode(callers_mode);
    return status;
}

const Driver dcgrt_cpu_driver = {
    .open = open_cpu,
    .close = close_cpu,
    .load = load_image,
    .unload = unload_image,
    .allocate = allocate_memory,
    .release = release_memory,
    .scratch_bytes = total_scratch_bytes,
    .submit = submit_batch,
};
