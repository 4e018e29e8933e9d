// A driver that runs GPU source on the host, with a fiber for each thread of a group. It
// takes the CPU driver's place in dcg-run.
//
// SIMULATED_BACKEND is cuda or metal. SIMULATED_KERNELS is a library with a `simulate_NAME` for
// each kernel NAME. Arguments are laid out as codegen/gpu/gpu.h tells drivers to.
#undef _FORTIFY_SOURCE // its longjmp refuses to change stacks

#include "runtime/module.h"
#include "simulation.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MAX_GROUP_THREADS = 1024, STACK_BYTES = 1 << 20, CACHE_LINE_BYTES = 64 };
enum { CUDA_DIRECT_BUFFERS = 256, METAL_DIRECT_BUFFERS = 29, METAL_SIZES = 29, METAL_STATUS = 30 };

// Fibers change by long jumps, because swapcontext makes a system call each time. The built-in ones
// are several times as fast as the C library's, but not every compiler has them on every machine.
#ifdef __x86_64__
#define MARK(place) __builtin_setjmp((void **)(place))
#define JUMP(place) __builtin_longjmp((void **)(place), 1)
#else
#define MARK(place) _setjmp(place)
#define JUMP(place) _longjmp(place, 1)
#endif

typedef struct {
    void *stack; // null until it is first needed
    jmp_buf resume;
    bool is_waiting; // at a barrier
} Fiber;

typedef struct {
    Device device;
    const char *families[2];
    Simulation *simulation;
    void (*kernel)(void);
    Fiber fibers[MAX_GROUP_THREADS];
    jmp_buf scheduler;
    unsigned groups_run;
} Simulator;

// makecontext cannot pass a pointer.
static Simulator simulator;

static void require(bool holds, const char *fault) {
    if (!holds) {
        fprintf(stderr, "simulator: %s\n", fault);
        abort();
    }
}

// A built-in jump may not be in the same function as a mark.
__attribute__((noinline)) static void jump(jmp_buf place) {
    JUMP(place);
}

static void pause_fiber(bool is_waiting) {
    Fiber *fiber = &simulator.fibers[simulator.simulation->thread_position_in_threadgroup];
    fiber->is_waiting = is_waiting;
    if (!MARK(fiber->resume)) {
        jump(simulator.scheduler);
    }
}

static void wait_at_barrier(void) {
    pause_fiber(true);
}

static void fiber_main(void) {
    for (;;) {
        simulator.kernel();
        pause_fiber(false);
    }
}

static void start_fiber(Fiber *fiber) {
    ucontext_t context;
    getcontext(&context);
    fiber->stack = malloc(STACK_BYTES);
    require(fiber->stack, "no memory for a stack");
    // Stacks that all start at one place in a page would fight over a few sets of the cache.
    size_t stagger = (size_t)(fiber - simulator.fibers) * CACHE_LINE_BYTES;
    context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_BYTES - stagger};
    makecontext(&context, fiber_main, 0);
    setcontext(&context);
}

// Runs a thread to its next barrier, and gives true; or to the end of the kernel.
static bool advance(unsigned thread) {
    simulator.simulation->thread_position_in_threadgroup = thread;
    if (!MARK(simulator.scheduler)) {
        if (!simulator.fibers[thread].stack) {
            start_fiber(&simulator.fibers[thread]);
        }
        jump(simulator.fibers[thread].resume);
    }
    return simulator.fibers[thread].is_waiting;
}

// Every other group runs its threads backwards, so that a missing barrier shows whichever way the
// data flow.
static void run_group(unsigned thread_count) {
    bool is_backwards = simulator.groups_run++ % 2;
    unsigned waiting = 0;
    do {
        waiting = 0;
        for (unsigned i = 0; i < thread_count; i++) {
            waiting += advance(is_backwards ? thread_count - 1 - i : i);
        }
        require(waiting == 0 || waiting == thread_count, "only some threads reach a barrier");
    } while (waiting > 0);
}

static void lay_out_arguments(const Launch *launch, const uint32_t *status,
                              unsigned long *arguments) {
    const KernelRecord *kernel = launch->kernel;
    bool is_metal = strcmp(simulator.device.info.backend, "metal") == 0;
    uint32_t count = kernel->buffer_count;
    memcpy(arguments, launch->buffers, count * sizeof *arguments);
    if (count > (is_metal ? METAL_DIRECT_BUFFERS : CUDA_DIRECT_BUFFERS)) {
        arguments[0] = (uintptr_t)launch->buffers;
        count = 1;
    }
    if (is_metal) {
        arguments[METAL_SIZES] = (uintptr_t)launch->sizes;
        arguments[METAL_STATUS] = (uintptr_t)status;
    } else {
        memcpy(arguments + count, launch->sizes, kernel->size_count * sizeof *arguments);
        arguments[count + kernel->size_count] = (uintptr_t)status;
    }
}

// A launch names its kernel by an offset in the strings of the module, which holds the code.
static void find_kernel(const LoadedCode *code, const KernelRecord *kernel) {
    const dcg_module *module = (const void *)((const char *)code - offsetof(dcg_module, code));
    char *name = NULL;
    require(asprintf(&name, "simulate_%s", module->records.strings.items + kernel->name) > 0,
            "no memory for a name");
    simulator.kernel = (void (*)(void))dlsym(code->handle, name);
    require(simulator.kernel, name);
    free(name);
}

static void run_kernel(const Launch *launch, uint32_t *status) {
    const KernelRecord *kernel = launch->kernel;
    require(launch->task_count <= INT32_MAX && kernel->group_threads <= MAX_GROUP_THREADS,
            "no GPU can start so many threads");
    unsigned long *arguments =
        calloc(kernel->buffer_count + kernel->size_count + METAL_STATUS + 1, sizeof *arguments);
    require(arguments, "no memory for arguments");
    lay_out_arguments(launch, status, arguments);
    *simulator.simulation = (Simulation){.arguments = arguments,
                                         .threadgroups_per_grid = (unsigned)launch->task_count,
                                         .wait = wait_at_barrier};
    // From last to first, since groups may run in any order.
    for (int64_t group = launch->task_count - 1; group >= 0; group--) {
        simulator.simulation->threadgroup_position_in_grid = (unsigned)group;
        run_group(kernel->group_threads);
    }
    free(arguments);
}

static uint32_t submit(Device *device, const Batch *batch) {
    (void)device;
    uint32_t status = 0;
    for (uint32_t i = 0; i < batch->launch_count; i++) {
        const Launch *launch = &batch->launches[i];
        if (launch->kernel) {
            find_kernel(batch->code, launch->kernel);
            run_kernel(launch, &status);
        } else if (launch->task_count > 0) {
            memcpy(launch->buffers[0], launch->buffers[1], (size_t)launch->task_count);
        }
    }
    return status;
}

static dcg_status open_device(const dcg_options *options, Device **device, dcg_error *error) {
    (void)options;
    (void)error;
    const char *backend = getenv("SIMULATED_BACKEND");
    require(backend, "SIMULATED_BACKEND is not set");
    simulator.families[0] = strcmp(backend, "metal") == 0 ? "apple7" : "sm_75";
    simulator.device = (Device){.driver = &dcgrt_cpu_driver,
                                .info = {.backend = backend,
                                         .device_name = "simulator",
                                         .gpu_family = simulator.families[0],
                                         .supported_families = simulator.families,
                                         .max_buffer_length = INT64_MAX}};
    *device = &simulator.device;
    return DCG_OK;
}

static void close_device(Device *device) {
    (void)device;
    for (int i = 0; i < MAX_GROUP_THREADS; i++) {
        free(simulator.fibers[i].stack);
    }
}

static dcg_status load(Device *device, const char *code, size_t bytes, LoadedCode *loaded,
                       dcg_error *error) {
    (void)device;
    (void)code;
    (void)error;
    *loaded = (LoadedCode){.handle = dlopen(getenv("SIMULATED_KERNELS"), RTLD_NOW), .bytes = bytes};
    require(loaded->handle, dlerror());
    simulator.simulation = dlsym(loaded->handle, "simulation");
    return DCG_OK;
}

static void unload(Device *device, LoadedCode *loaded) {
    (void)device;
    dlclose(loaded->handle);
}

// Filled with NaNs, as a GPU's memory may be.
static void *allocate(Device *device, size_t bytes) {
    (void)device;
    void *memory = NULL;
    return posix_memalign(&memory, DCGX_ALIGNMENT, bytes + 1) ? NULL : memset(memory, 0xff, bytes);
}

static void release(Device *device, void *memory) {
    (void)device;
    free(memory);
}

static int64_t scratch_bytes(const Device *device, const Launch *launch) {
    (void)device;
    require(launch->scratch_bytes == 0, "a GPU has no scratch");
    return 0;
}

const Driver dcgrt_cpu_driver = {
    .open = open_device,
    .close = close_device,
    .load = load,
    .unload = unload,
    .allocate = allocate,
    .release = release,
    .scratch_bytes = scratch_bytes,
    .submit = submit,
};
