// Allocating device memory, and moving bytes between it and the host's.
#include "runtime/memory.h"

#include "runtime/error.h"
#include "runtime/observe/events.h"
#include "runtime/prefetch/prefetch.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

// A transfer goes in pieces of this many bytes: so many that waiting for each costs little, and so
// few that the mapped memory, which cannot be paged out, is not missed.
enum { TRANSFER_PIECE_BYTES = 8 << 20 };

MemoryKind dcgrt_resident_kind(const DeviceState *state) {
    int64_t strategy = state->context->options.memory_strategy;
    if (strategy == PLACE_MANAGED && state->device->driver->has_managed_memory) {
        return MEMORY_MANAGED;
    }
    return strategy == PLACE_UNIFIED || strategy == PLACE_SHARED ? MEMORY_MAPPED : MEMORY_DEVICE;
}

bool dcgrt_uses_arguments_in_place(const DeviceState *state) {
    int64_t strategy = state->context->options.memory_strategy;
    return strategy != PLACE_PRIVATE && strategy != PLACE_DISCRETE &&
           (state->device->info.has_unified_memory == 1 ||
            dcgrt_resident_kind(state) == MEMORY_MAPPED);
}

static Memory new_memory(DeviceState *state, uint64_t bytes) {
    return (Memory){.bytes = bytes,
                    .serial = atomic_fetch_add(&state->context->last_serial, 1) + 1};
}

void dcgrt_release(DeviceState *state, Memory *memory) {
    dcgrt_forget_memory(state, memory);
    if (memory->bytes > 0) {
        dcgrt_count(state->context, METRIC_HELD_BYTES,
                    memory->is_wrapped ? 0 : -(int64_t)memory->bytes);
        state->device->driver->release(state->device, memory);
    }
    *memory = (Memory){0};
}

static dcg_status fail_for_room(const Device *device, MemoryKind kind, uint64_t bytes,
                                const char *purpose, dcg_error *error) {
    bool is_hosts = kind == MEMORY_MAPPED && device->info.has_unified_memory == 0;
    return FAIL(error, DCG_ERROR_MEMORY,
                "out of memory for %s: %s (%s:%d) cannot give %" PRIu64 " bytes%s", purpose,
                device->info.device_name, device->info.backend, device->info.index, bytes,
                is_hosts ? " of locked host memory" : "");
}

dcg_status dcgrt_reserve(DeviceState *state, MemoryKind kind, uint64_t bytes, const char *purpose,
                         Memory *memory, dcg_error *error) {
    bytes = bytes > 0 ? bytes : DCGX_ALIGNMENT;
    if (bytes <= memory->bytes) {
        return DCG_OK;
    }
    Device *device = state->device;
    int64_t most = device->info.max_buffer_length < 0 ? INT64_MAX : device->info.max_buffer_length;
    if (bytes > (uint64_t)most) {
        fail_for_room(device, MEMORY_DEVICE, bytes, purpose, error);
        dcgrt_append(error, ", as its max_buffer_length is %" PRId64, most);
        return DCG_ERROR_MEMORY;
    }
    dcgrt_release(state, memory);
    dcg_status status = DCG_OK;
    int refusals = 0; // the first may be for what the pools keep
    do {
        *memory = new_memory(state, bytes);
        status = device->driver->allocate(device, kind, memory, error);
    } while (status == DCG_ERROR_MEMORY && refusals++ == 0 && dcgrt_empty_pools(state->context));
    if (status != DCG_OK) {
        *memory = (Memory){0};
    } else {
        dcgrt_count_allocation(state->context, bytes);
    }
    return status == DCG_ERROR_MEMORY ? fail_for_room(device, kind, bytes, purpose, error) : status;
}

dcg_status dcgrt_wrap(DeviceState *state, void *handle, uint64_t bytes, Memory *memory,
                      dcg_error *error) {
    *memory = new_memory(state, bytes);
    memory->is_wrapped = true;
    dcg_status status = state->device->driver->wrap(state->device, handle, memory, error);
    if (status != DCG_OK) {
        *memory = (Memory){0};
    }
    return status;
}

// ---- Transfers

typedef struct {
    Region region;
    char *host; // as many bytes
    bool is_upload;
} Transfer;

static dcg_status transfer_piece(DeviceState *state, Transfer piece, dcg_error *error) {
    Queue *queue = state->transfer_queue;
    const Memory *staging = &state->transfer_staging;
    Region staged = region_of(staging, 0, piece.region.bytes);
    dcgrt_begin_run(queue, NULL);
    if (piece.is_upload) {
        memcpy(staging->mapped, piece.host, staged.bytes);
        TRY(dcgrt_queue_copy(queue, piece.region, staged, error));
        return dcgrt_finish(queue, error);
    }
    TRY(dcgrt_queue_copy(queue, staged, piece.region, error));
    TRY(dcgrt_finish(queue, error));
    memcpy(piece.host, staging->mapped, staged.bytes);
    return DCG_OK;
}

static dcg_status transfer_pieces(DeviceState *state, Transfer whole, dcg_error *error) {
    if (!state->transfer_queue) {
        TRY(dcgrt_create_queue(state, NULL, 0, &state->transfer_queue, error));
    }
    uint64_t bytes = whole.region.bytes;
    uint64_t most = bytes < TRANSFER_PIECE_BYTES ? bytes : TRANSFER_PIECE_BYTES;
    TRY(dcgrt_reserve(state, MEMORY_MAPPED, most, "a transfer", &state->transfer_staging, error));
    for (uint64_t done = 0; done < bytes; done += most) {
        Transfer piece = whole;
        piece.host += done;
        piece.region.address += done;
        piece.region.bytes = bytes - done < most ? bytes - done : most;
        TRY(transfer_piece(state, piece, error));
    }
    return DCG_OK;
}

static dcg_status perform(DeviceState *state, Transfer transfer, dcg_error *error) {
    if (transfer.region.bytes == 0) {
        return DCG_OK;
    }
    if (state->device->driver->runs_on_host) {
        char *resident = transfer.region.memory->mapped + region_offset(&transfer.region);
        memmove(transfer.is_upload ? resident : transfer.host,
                transfer.is_upload ? transfer.host : resident, transfer.region.bytes);
        return DCG_OK;
    }
    dcgrt_await_overdue(&state->gate, NULL);
    pthread_mutex_lock(&state->transfer_lock);
    int64_t start_ns = dcgrt_begin_event(state->context, DCG_EVENT_TRANSFER);
    dcg_status status = transfer_pieces(state, transfer, error);
    pthread_mutex_unlock(&state->transfer_lock);
    dcgrt_end_transfer(state->context, start_ns, transfer.is_upload,
                       status == DCG_OK ? transfer.region.bytes : 0);
    return status;
}

dcg_status dcgrt_write(DeviceState *state, Region region, const void *source, dcg_error *error) {
    return perform(state, (Transfer){region, (char *)source, true}, error);
}

dcg_status dcgrt_read(DeviceState *state, Region region, void *destination, dcg_error *error) {
    return perform(state, (Transfer){region, destination, false}, error);
}
