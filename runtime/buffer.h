// A buffer that stays on a device.
#pragma once

#include "runtime/context.h"

struct dcg_buffer {
    DeviceState *device;
    Memory memory;
    uint64_t bytes; // its memory has some even if this is 0

    // For the pool.
    dcg_buffer *next_idle;
    int64_t idle_since;
};

static inline bool buffer_holds(const dcg_buffer *buffer, uint64_t offset, uint64_t bytes) {
    return offset <= buffer->bytes && bytes <= buffer->bytes - offset;
}
