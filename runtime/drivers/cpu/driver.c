// The CPU driver: maps a flat image of code, and runs its kernels on the thread pool.
#include "runtime/drivers/driver.h"

#include "runtime/drivers/cpu/machine.h"
#include "runtime/drivers/cpu/pool.h"
#include "runtime/error.h"
#include "runtime/format/kernel_abi.h"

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
    Device *listed; // the platform's one
    Platform platform;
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

static dcg_status connect_cpu(const dcg_options *options, const dcg_native_queue *queue,
                              Platform **platform, dcg_error *error) {
    if (queue) {
        return FAIL(error, DCG_ERROR_ARGUMENT, "a CPU has no queues");
    }
    int threads = options->threads ? (int)options->threads : dcgrt_usable_cores();
    Cpu *cpu = dcgrt_allocate(&options->allocator, 1, sizeof *cpu);
    Pool *pool = cpu ? dcgrt_create_pool(&options->allocator, threads) : NULL;
    if (!pool) {
        dcgrt_free(cpu);
        return FAIL_FOR_MEMORY(error);
    }
    cpu->pool = pool;
    cpu->processor = dcgrt_identify_processor();
    cpu->device = (Device){.driver = &dcgrt_cpu_driver,
                           .info = describe_cpu(&cpu->processor, threads),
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

// A batch in progress.
typedef struct {
    Cpu *cpu;
    const Batch *batch;
    _Atomic(uint32_t) *status;
    bool has_shared; // any launch among threads
} Submission;

static void run_tasks(Submission *submission, Job job, int64_t work_ns) {
    Cpu *cpu = submission->cpu;
    job.threads = threads_for(&cpu->device, job.task_count, work_ns);
    if (job.threads == 1) {
        job.run(job.work, 0, 0, job.task_count);
        return;
    }
    if (!submission->has_shared) {
        submission->has_shared = true;
        dcgrt_begin_jobs(cpu->pool);
    }
    job.least_chunk = 1 + (job.task_count / (work_ns / LEAST_CHUNK_NS));
    dcgrt_run_job(cpu->pool, &job);
}

static bool copy_chunk(const void *work, int thread, int64_t first, int64_t end) {
    (void)thread;
    const Launch *launch = work;
    void *const *buffers = (void *const *)launch->words;
    int64_t bytes = (int64_t)launch->buffers[0].bytes;
    int64_t start = first * COPY_TASK_BYTES;
    int64_t stop = end > bytes / COPY_TASK_BYTES ? bytes : end * COPY_TASK_BYTES;
    memcpy((char *)buffers[0] + start, (const char *)buffers[1] + start, (size_t)(stop - start));
    return true;
}

static void run_copy(Submission *submission, const Launch *launch) {
    int64_t tasks = (((int64_t)launch->buffers[0].bytes - 1) / COPY_TASK_BYTES) + 1;
    run_tasks(submission, (Job){.run = copy_chunk, .work = launch, .task_count = tasks},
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

static void run_kernel(Submission *submission, const Launch *launch) {
    const Batch *batch = submission->batch;
    const int64_t *sizes = (const int64_t *)launch->words + launch->kernel->buffer_count;
    KernelWork work = {
        .entry = (KernelEntry)((char *)batch->program->loaded + launch->kernel->entry_offset),
        .frame = {(void *const *)launch->words, sizes, batch->scratch, submission->status,
                  math_functions},
        .scratch_stride = scratch_stride(launch),
    };
    run_tasks(submission,
              (Job){.run = kernel_chunk, .work = &work, .task_count = launch->task_count},
              launch->work_ns);
}

// Workers are only ever started from here, so they inherit the default floating-point mode.
static dcg_status submit_batch(Stream *stream, const Batch *batch, Recording *recording,
                               dcg_error *error) {
    (void)recording, (void)error;
    Submission submission = {.cpu = (Cpu *)stream,
                             .batch = batch,
                             .status = (_Atomic(uint32_t) *)batch->status.memory->mapped};
    FloatMode callers_mode = dcgrt_enter_default_float_mode();
    for (uint32_t i = 0; i < batch->launch_count && *submission.status == 0; i++) {
        const Launch *launch = &batch->launches[i];
        if (launch->kernel) {
            run_kernel(&submission, launch);
        } else {
            run_copy(&submission, launch);
        }
    }
    if (submission.has_shared) {
        dcgrt_end_jobs(submission.cpu->pool);
    }
    dcgrt_restore_float_mode(callers_mode);
    return DCG_OK;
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
    .submit = submit_batch,
    .wait = wait_for_stream,
    .scratch_bytes = total_scratch_bytes,
};
