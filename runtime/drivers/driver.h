// What the runtime asks of a back end. A driver knows memory, code and batches of launches. It
// never sees a tensor, and all that reaches it has been checked against its device's limits.
//
// Any thread may call any hook, and several may at once, but a stream and its recordings are used
// by one thread at a time. A hook that fails leaves nothing behind and the device usable. It gives
// DCG_ERROR_MEMORY if memory ran out, and otherwise DCG_ERROR_DEVICE, with a message that names the
// cause. All that was made on a device is destroyed before it closes, and nothing while in use.
//
// There are no hooks to read and write. The runtime does both through mapped memory and copies.
#pragma once

#include "runtime/format/dcgx.h"
#include "runtime/options.h"
#include "runtime/threads.h"
#include "runtime/watch.h"

typedef struct Driver Driver;

// ---- Devices

// A driver's own record of a device begins with this. Finding the device fills it in.
typedef struct {
    const Driver *driver;
    const Allocator *allocator; // the options'; the runtime sets it after `connect`
    dcg_device_info info;       // up to `registry_id`, a CPU's `threads`, and `is_software`
    int concurrent_runs;        // that keep it busy, or 0 if it cannot tell

    // Of a GPU. With those of `info`, these are the limits that modules and launches are held to.
    int64_t max_groups;       // in one launch
    int64_t max_shared_bytes; // for each group
    int subgroup_threads;     // the fewest that a subgroup may have
    uint32_t features;        // the DCGX_NEEDS_ flags that it meets
    bool can_prefetch;        // its managed memory
} Device;

// A vendor's library and the devices that it has. A driver's own record begins with this.
typedef struct {
    Device **devices; // in the vendor's order, which gives each its index
    int device_count; // at least 1
} Platform;

// ---- Memory

typedef enum {
    MEMORY_DEVICE, // the fastest for kernels; the host may not touch it
    MEMORY_MAPPED, // kernels, copies and the host can all use it, with no flush between them
    // Like MEMORY_DEVICE, but its pages move to whichever side touches them. It is asked only of a
    // driver that `has_managed_memory`, which gives MEMORY_DEVICE once the device may have no room.
    MEMORY_MANAGED,
} MemoryKind;

// The runtime sets `bytes` and `serial` and zeroes the rest, for `allocate` or `wrap` to fill in.
typedef struct {
    uint64_t bytes;   // above 0
    uint64_t serial;  // no other memory of the context ever has the same
    uint64_t address; // of the first byte, as kernels see it
    void *handle;     // what the application would call it: see dcg_buffer_wrap
    void *backing;    // for the driver's own use
    char *mapped;     // the first byte, as the host sees it, of MEMORY_MAPPED
    bool is_managed;
    bool is_wrapped; // the runtime sets this
} Memory;

// A part of some memory. One that a kernel is given starts on a multiple of 16 bytes, and lies
// inside its memory even if it is empty.
typedef struct {
    const Memory *memory; // may be null on a CPU
    uint64_t serial;      // the memory's, to compare when that may be gone
    uint64_t address;     // as kernels see it
    uint64_t bytes;
} Region;

static inline uint64_t region_offset(const Region *region) {
    return region->address - region->memory->address;
}

// ---- Code

// A variant of a module. It and all that it points to last until it is unloaded.
typedef struct {
    const VariantRecord *variant;
    const char *code; // `variant->code_bytes` of it; see runtime/format/ for its form
    const char *strings;
    const KernelRecord *kernels; // of all its graphs; a kernel's name is at strings + name
    uint32_t kernel_count;
    void *loaded; // for `load` to set
} Program;

// ---- Batches

// How a launch uses one of its buffers.
typedef struct {
    bool is_written;
    bool is_mapped;
} Access;

// One kernel to start, or one copy. None is empty.
typedef struct {
    // One of the program's. With none, buffers[1] is copied to buffers[0]: they are equally long,
    // do not overlap, are of either kind of memory, and may have any length and alignment.
    const KernelRecord *kernel;
    const Region *buffers;  // as many as the kernel takes
    const Access *accesses; // by buffer
    // The kernel's arguments: the address of each buffer, then each size, and then, if it can fail,
    // the address of the status word.
    const uint64_t *words;
    uint32_t word_count;
    // If `takes_table` says so, a copy of the words that kernels can read. Else its memory is null.
    Region table;
    int64_t task_count; // of a kernel; on a GPU, groups

    // Of a GPU's launches. These are the earlier ones that must be over before this one starts,
    // less those that the rest imply, as places in the batch.
    const uint32_t *predecessors;
    uint32_t predecessor_count;
    // The same order in coarser form: all that came before must be over and its writes visible.
    // Never set on the first.
    bool follows_barrier;
    bool is_changed; // see `record`

    // Of a CPU's launches.
    int64_t scratch_bytes; // for each thread
    int64_t work_ns;       // an estimate, for one core
} Launch;

// Whether either writes what the other uses.
bool dcgrt_launches_conflict(const Launch *a, const Launch *b);

enum { MAX_BATCH_LAUNCHES = 256 };

// How far a CPU is to trust the estimates of work, which decide how many threads share it.
typedef enum { WORK_AS_ESTIMATED, WORK_LESS, WORK_MORE } WorkScale;

// It is valid only during the call that is given it.
typedef struct {
    const Program *program; // may be null or not loaded, if there are only copies
    const Launch *launches;
    uint32_t launch_count; // from 1 to MAX_BATCH_LAUNCHES
    Region status;         // one u32 of mapped memory, which only the runtime reads and clears
    void *scratch;         // on a CPU, as much as any of the launches needs

    // Of a CPU, which leaves the rest of the batch undone once the watch has a verdict.
    Watch *watch;
    Spin spin;
    WorkScale work_scale;
} Batch;

// A driver's own record, of whatever it needs to have one batch in flight. Each run has one.
typedef struct Stream Stream;
// A driver's own record, of a batch in the form that it can submit again and again.
typedef struct Recording Recording;

// ---- Hooks

// For the status of starting a vendor's library. One may say that it is out of memory every time,
// as when a process has too few addresses for it to reserve, and the other devices should still be
// used.
static inline dcg_status as_lack_of_devices(dcg_status status, dcg_error *error) {
    if (status == DCG_ERROR_MEMORY && error) {
        error->status = DCG_ERROR_DEVICE;
    }
    return status == DCG_ERROR_MEMORY ? DCG_ERROR_DEVICE : status;
}

struct Driver {
    const char *backend; // as in dcg_device_info
    bool runs_on_host; // kernels take the host's own addresses, and `submit` does not return early
    bool has_managed_memory;

    // Loads the vendor's library and describes its devices, as cheaply as it can. It fails if there
    // is no library or no device. Given the application's queue, it finds that queue's device
    // alone, and all streams then submit to that queue. The queue's record does not outlast the
    // call. It is called again only if it gives DCG_ERROR_MEMORY, which also fails the caller.
    dcg_status (*connect)(const dcg_options *options, const dcg_native_queue *queue,
                          Platform **platform, dcg_error *error);
    void (*disconnect)(Platform *platform);

    // Makes a device ready for the hooks below, or names the feature that it lacks. It is called
    // when the device is first needed, by one thread at a time, and again only if it failed.
    dcg_status (*open)(Device *device, dcg_error *error);
    void (*close)(Device *device);

    // If it fails with DCG_ERROR_DEVICE, the runtime tries the next best variant. It is not called
    // for a program with no kernels.
    dcg_status (*load)(Device *device, Program *program, dcg_error *error);
    void (*unload)(Device *device, Program *program);

    // Memory with undefined contents, whose address is a multiple of 16, or on a CPU of
    // DCGX_ALIGNMENT. It is never longer than the device's `max_buffer_length`.
    dcg_status (*allocate)(Device *device, MemoryKind kind, Memory *memory, dcg_error *error);
    // The application's buffer, as MEMORY_DEVICE. Where the driver can tell that it is shorter than
    // `memory->bytes` or is not this device's, it fails with DCG_ERROR_ARGUMENT.
    dcg_status (*wrap)(Device *device, void *handle, Memory *memory, dcg_error *error);
    // Undoes either of them. A recording that refers to the memory may still exist, but will only
    // be discarded or recorded over.
    void (*release)(Device *device, Memory *memory);

    // Starts to move a part of some managed memory to the device, beside whatever runs there, and
    // waits for all such moves. They are only advice, and so cannot fail. One thread at a time
    // calls them, and only for a device that `can_prefetch`.
    void (*prefetch)(Device *device, uint64_t address, uint64_t bytes);
    void (*finish_prefetches)(Device *device);

    // A stream is not null.
    dcg_status (*create_stream)(Device *device, Stream **stream, dcg_error *error);
    void (*destroy_stream)(Stream *stream); // its recordings have been discarded

    // Prepares a batch for replay. Both may be null, if the device has no such thing.
    //
    // If `*recording` is null it makes one. Otherwise it brings that up to date: it is not in
    // flight, and was last recorded from a batch with the same kernels, predecessors and barriers,
    // whose launches differ only where `is_changed` is set, in their regions, words or task count.
    // After a failure the runtime discards `*recording`, unless it is null. Another recording of
    // the stream may be in flight meanwhile.
    dcg_status (*record)(Stream *stream, const Batch *batch, Recording **recording,
                         dcg_error *error);
    void (*discard)(Stream *stream, Recording *recording);

    // Starts a batch, given its up-to-date recording, or null if there is no `record`. The stream
    // has nothing in flight. The batch comes after all that the application has put on its queue,
    // and sees what that wrote, what the host wrote, and what any batch that was waited for wrote.
    dcg_status (*submit)(Stream *stream, const Batch *batch, Recording *recording,
                         dcg_error *error);
    // Follows each `submit` that succeeded, perhaps on another thread. When it returns, even with a
    // failure, the batch is over, and the host sees what it wrote to mapped memory.
    dcg_status (*wait)(Stream *stream, dcg_error *error);

    // Whether `wait` would return at once. If not, it first sleeps for about `nap_ns`, or for a
    // millisecond more where the batch's end would wake it. Null if `submit` does not return early.
    bool (*has_ended)(Stream *stream, int64_t nap_ns);

    // Whether a kernel reads its arguments from a table. May be null, if none does.
    bool (*takes_table)(const KernelRecord *kernel);
    // The scratch that all of a launch's threads need together, or -1 if that overflows. Null on a
    // GPU.
    int64_t (*scratch_bytes)(const Device *device, const Launch *launch);
};

extern const Driver dcgrt_cpu_driver;
extern const Driver dcgrt_cuda_driver;
extern const Driver dcgrt_metal_driver;
extern const Driver dcgrt_vulkan_driver;

// In order of preference, and ended by null.
extern const Driver *const dcgrt_drivers[];
