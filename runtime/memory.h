// A device's memory, above the driver: having it, and reading and writing it outside a run.
#pragma once

#include "runtime/context.h"

// Where "execution.memory_strategy" has buffers and constants live.
MemoryKind dcgrt_resident_kind(const DeviceState *state);
// Whether it has kernels use the host's arguments in mapped memory, with no copy on the device.
bool dcgrt_uses_arguments_in_place(const DeviceState *state);

// Makes sure of at least that many bytes, and of some even for 0. Zeroed memory has none. If it has
// to grow, its contents are lost. `purpose` completes "out of memory for ...".
dcg_status dcgrt_reserve(DeviceState *state, MemoryKind kind, uint64_t bytes, const char *purpose,
                         Memory *memory, dcg_error *error);
dcg_status dcgrt_wrap(DeviceState *state, void *handle, uint64_t bytes, Memory *memory,
                      dcg_error *error);
void dcgrt_release(DeviceState *state, Memory *memory); // leaves it zeroed

// Both return when the bytes have arrived.
dcg_status dcgrt_write(DeviceState *state, Region region, const void *source, dcg_error *error);
dcg_status dcgrt_read(DeviceState *state, Region region, void *destination, dcg_error *error);

static inline Region region_of(const Memory *memory, uint64_t offset, uint64_t bytes) {
    return (Region){memory, memory->serial, memory->address + (bytes ? offset : 0), bytes};
}

// For a device that runs on the host.
static inline Region host_region(const void *data, uint64_t bytes) {
    return (Region){.address = (uintptr_t)data, .bytes = bytes};
}

// Null if the host may not touch it.
static inline char *host_pointer(const Region *region) {
    if (!region->memory) {
        return (char *)(uintptr_t)region->address; // NOLINT(performance-no-int-to-ptr)
    }
    return region->memory->mapped ? region->memory->mapped + region_offset(region) : NULL;
}

static inline uint64_t aligned_bytes(uint64_t bytes) {
    return (bytes + DCGX_ALIGNMENT - 1) & -(uint64_t)DCGX_ALIGNMENT;
}
