// What the runtime asks of a back end. A driver knows memory, code and batches of launches. It
// never sees a tensor, and all that reaches it has been validated. Any thread may call any hook.
#pragma once

#include "runtime/format/dcgx.h"
#include "runtime/options.h"

// One dispatch, with its sizes known.
typedef struct {
    const KernelRecord *kernel; // with none, copies `task_count` bytes from buffers[1] to [0]
    void *const *buffers;
    const int64_t *sizes;
    int64_t task_count;
    int64_t scratch_bytes; // for each thread
    int64_t work_ns;       // an estimate, for one core
} Launch;

// A variant's code, ready to run.
typedef struct {
    void *handle;
    size_t bytes;
} LoadedCode;

typedef struct {
    const LoadedCode *code;
    const Launch *launches;
    uint32_t launch_count;
    void *scratch; // as much as any of its launches needs
} Batch;

typedef struct Driver Driver;

// A driver's own record of a device begins with this.
typedef struct {
    const Driver *driver;
    dcg_device_info info;
} Device;

struct Driver {
    dcg_status (*open)(const dcg_options *options, Device **device, dcg_error *error);
    void (*close)(Device *device);

    dcg_status (*load)(Device *device, const char *code, size_t bytes, LoadedCode *loaded,
                       dcg_error *error);
    void (*unload)(Device *device, LoadedCode *loaded);

    // Aligned to DCGX_ALIGNMENT. Gives null if there is not that much.
    void *(*allocate)(Device *device, size_t bytes);
    void (*release)(Device *device, void *memory);

    // The scratch that all of a launch's threads need together, or -1 if that overflows.
    int64_t (*scratch_bytes)(const Device *device, const Launch *launch);

    // Runs the launches in order and waits. Gives the status word: 0, or the check that failed.
    uint32_t (*submit)(Device *device, const Batch *batch);
};

extern const Driver dcgrt_cpu_driver;
