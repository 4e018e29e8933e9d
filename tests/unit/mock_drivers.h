// Takes the place of the runtime's list of drivers. Its GPUs do copies and start no kernels, but
// keep count of what they are asked, and can be made to refuse any one request.
#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/error.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MOCK_GPUS = 2 };

typedef struct {
    Platform platform; // with no devices, the vendor's library is missing
    Device *listed[MOCK_GPUS];
    Device gpus[MOCK_GPUS];
    int connections;
    int opened;
} MockVendor;

static struct {
    MockVendor metal;
    MockVendor vulkan;
    _Atomic(int) requests_until_refusal; // never, if it starts from 0
    _Atomic(int) alive;                  // things made and not yet destroyed
    _Atomic(int) recorded;
    _Atomic(int) updated;
    _Atomic(int) changed_launches;
    _Atomic(int) submitted;
    _Atomic(int) misuses;                // of the contract
    Launch launches[MAX_BATCH_LAUNCHES]; // the latest that were submitted
    bool is_shared;                      // by threads, so `launches` is not kept

    _Atomic(bool) is_stalled; // no batch with a kernel in it ends
    _Atomic(int) polls;       // of such batches
    _Atomic(int64_t) latest_nap_ns;
    _Atomic(int) kernel_batches;
} mock;

struct Stream {
    const Recording *in_flight;
    bool has_kernel;
};

struct Recording {
    uint32_t launch_count;
};

static inline dcg_status mock_request(dcg_error *error) {
    return --mock.requests_until_refusal == 0 ? FAIL(error, DCG_ERROR_MEMORY, "out of memory")
                                              : DCG_OK;
}

static inline dcg_status mock_make(size_t bytes, void **made, dcg_error *error) {
    TRY(mock_request(error));
    *made = calloc(1, bytes);
    mock.alive++;
    return *made ? DCG_OK : FAIL_FOR_MEMORY(error);
}

static inline void mock_destroy(void *made) {
    free(made);
    mock.alive--;
}

static inline dcg_status mock_connect(MockVendor *vendor, Platform **platform, dcg_error *error) {
    vendor->connections++;
    *platform = &vendor->platform;
    return vendor->platform.device_count ? DCG_OK
                                         : FAIL(error, DCG_ERROR_DEVICE, "no such library");
}

static inline dcg_status connect_metal(const dcg_options *options, const dcg_native_queue *queue,
                                       Platform **platform, dcg_error *error) {
    (void)options, (void)queue;
    return mock_connect(&mock.metal, platform, error);
}

static inline dcg_status connect_vulkan(const dcg_options *options, const dcg_native_queue *queue,
                                        Platform **platform, dcg_error *error) {
    (void)options, (void)queue;
    return mock_connect(&mock.vulkan, platform, error);
}

static inline void mock_disconnect(Platform *platform) {
    (void)platform;
}

static inline dcg_status mock_open(Device *device, dcg_error *error) {
    TRY(mock_request(error));
    (device->driver->connect == connect_metal ? &mock.metal : &mock.vulkan)->opened++;
    mock.alive++;
    return DCG_OK;
}

static inline void mock_close(Device *device) {
    (void)device;
    mock.alive--;
}

static inline dcg_status mock_load(Device *device, Program *program, dcg_error *error) {
    (void)device;
    return mock_make(1, &program->loaded, error);
}

static inline void mock_unload(Device *device, Program *program) {
    (void)device;
    mock_destroy(program->loaded);
}

static inline dcg_status mock_allocate(Device *device, MemoryKind kind, Memory *memory,
                                       dcg_error *error) {
    (void)device;
    TRY(mock_make(memory->bytes, &memory->backing, error));
    memory->address = (uintptr_t)memory->backing;
    memory->mapped = kind == MEMORY_MAPPED ? memory->backing : NULL;
    return DCG_OK;
}

static inline void mock_release(Device *device, Memory *memory) {
    (void)device;
    mock_destroy(memory->backing);
}

static inline dcg_status mock_create_stream(Device *device, Stream **stream, dcg_error *error) {
    (void)device;
    return mock_make(sizeof **stream, (void **)stream, error);
}

static inline void mock_destroy_stream(Stream *stream) {
    mock.misuses += stream->in_flight != NULL;
    mock_destroy(stream);
}

static inline dcg_status mock_record(Stream *stream, const Batch *batch, Recording **recording,
                                     dcg_error *error) {
    if (!*recording) {
        TRY(mock_make(sizeof **recording, (void **)recording, error));
        (*recording)->launch_count = batch->launch_count;
        mock.recorded++;
        return DCG_OK;
    }
    mock.misuses +=
        *recording == stream->in_flight || (*recording)->launch_count != batch->launch_count;
    mock.updated++;
    for (uint32_t i = 0; i < batch->launch_count; i++) {
        mock.changed_launches += batch->launches[i].is_changed;
    }
    return mock_request(error);
}

static inline void mock_discard(Stream *stream, Recording *recording) {
    mock.misuses += recording == stream->in_flight;
    mock_destroy(recording);
}

static inline char *mock_bytes(const Region *region) {
    return (char *)region->memory->backing + region_offset(region);
}

static inline dcg_status mock_submit(Stream *stream, const Batch *batch, Recording *recording,
                                     dcg_error *error) {
    TRY(mock_request(error));
    mock.misuses += stream->in_flight != NULL;
    stream->in_flight = recording;
    stream->has_kernel = false;
    for (uint32_t i = 0; i < batch->launch_count; i++) {
        const Launch *launch = &batch->launches[i];
        if (!mock.is_shared) {
            mock.launches[i] = *launch;
        }
        stream->has_kernel |= launch->kernel != NULL;
        if (!launch->kernel) {
            memcpy(mock_bytes(&launch->buffers[0]), mock_bytes(&launch->buffers[1]),
                   launch->buffers[0].bytes);
        }
    }
    mock.kernel_batches += stream->has_kernel;
    mock.submitted++;
    return DCG_OK;
}

static inline bool mock_has_ended(Stream *stream, int64_t nap_ns) {
    mock.latest_nap_ns = nap_ns;
    if (!stream->has_kernel || !mock.is_stalled) {
        return true;
    }
    mock.polls++;
    sched_yield();
    return false;
}

static inline dcg_status mock_wait(Stream *stream, dcg_error *error) {
    mock.misuses += stream->in_flight == NULL;
    while (!mock_has_ended(stream, mock.latest_nap_ns)) {
        // until the test lets it
    }
    stream->in_flight = NULL;
    return mock_request(error);
}

static inline bool mock_takes_table(const KernelRecord *kernel) {
    return kernel->size_count > 0;
}

#define MOCK_HOOKS                                                                                 \
    .disconnect = mock_disconnect, .open = mock_open, .close = mock_close, .load = mock_load,      \
    .unload = mock_unload, .allocate = mock_allocate, .release = mock_release,                     \
    .create_stream = mock_create_stream, .destroy_stream = mock_destroy_stream,                    \
    .record = mock_record, .discard = mock_discard, .submit = mock_submit, .wait = mock_wait,      \
    .has_ended = mock_has_ended, .takes_table = mock_takes_table

static const Driver MOCK_METAL = {.backend = "metal", .connect = connect_metal, MOCK_HOOKS};
static const Driver MOCK_VULKAN = {.backend = "vulkan", .connect = connect_vulkan, MOCK_HOOKS};

// NOLINTNEXTLINE(misc-definitions-in-headers): each test program has one file
const Driver *const dcgrt_drivers[] = {&MOCK_METAL, &MOCK_VULKAN, &dcgrt_cpu_driver, NULL};

// A discrete GPU with generous limits, for a test to change before it creates a context.
static inline Device *add_mock_gpu(MockVendor *vendor, const char *const *families) {
    Device *gpu = &vendor->gpus[vendor->platform.device_count];
    vendor->platform.devices = vendor->listed;
    vendor->listed[vendor->platform.device_count++] = gpu;
    const Driver *driver = vendor == &mock.metal ? &MOCK_METAL : &MOCK_VULKAN;
    *gpu = (Device){
        .driver = driver,
        .info = {.backend = driver->backend,
                 .device_name = "Mock",
                 .gpu_family = families[0],
                 .supported_families = families,
                 .max_buffer_length = 1 << 30,
                 .max_threadgroup_size = 1024,
                 .max_threads_per_threadgroup = 1024},
        .max_groups = INT32_MAX,
        .max_shared_bytes = 1 << 16,
        .subgroup_threads = 32,
        .features = DCGX_NEEDS_SHUFFLES | DCGX_NEEDS_F32_ATOMICS,
    };
    return gpu;
}
