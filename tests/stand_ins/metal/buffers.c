// MTLBuffer.
#include "metal.h"

enum {
    STORAGE_MODE_PRIVATE = 32,
    HAZARD_TRACKING_MODE_UNTRACKED = 256,
    // Real buffers are better aligned. This keeps the end of each close to its guard page.
    ALIGNMENT = 16,
};

// No address of the host's has this bit.
#define GPU_ADDRESS_BIT (UINT64_C(1) << 60)

Buffer *new_buffer(Device *device, uint64_t length, uint64_t options) {
    REQUIRE(length > 0, "a buffer of no bytes");
    REQUIRE(length <= device->max_buffer_bytes, "a buffer of %lu bytes, past maxBufferLength",
            length);
    REQUIRE(!(options & ~(uint64_t)(STORAGE_MODE_PRIVATE | HAZARD_TRACKING_MODE_UNTRACKED)),
            "unknown options for a buffer: %lu", options);
    bool is_private = options & STORAGE_MODE_PRIVATE;
    bool fits = device->allocated_bytes + length <= device->memory_bytes;
    char *bytes = fits ? device_allocate(length, ALIGNMENT, is_private) : NULL;
    if (!bytes) {
        return NULL;
    }
    device->allocated_bytes += length;
    Buffer *buffer = new_object(&BUFFER_CLASS, sizeof *buffer);
    buffer->device = device;
    buffer->bytes = bytes;
    buffer->length = length;
    buffer->address = (Word)bytes | GPU_ADDRESS_BIT;
    buffer->hazard_tracking = options & HAZARD_TRACKING_MODE_UNTRACKED ? 1 : 2;
    buffer->is_private = is_private;
    return buffer;
}

METHOD(contents, Buffer) {
    REQUIRE(!self->is_private, "the contents of a private buffer");
    return (Word)self->bytes;
}

static void destroy_buffer(void *self) {
    const Buffer *buffer = self;
    buffer->device->allocated_bytes -= buffer->length;
    device_release(buffer->bytes);
}

static const Method BUFFER_METHODS[] = {
    {"contents", .implementation = contents},
    {"device", .field = offsetof(Buffer, device)},
    {"length", .field = offsetof(Buffer, length)},
    {"gpuAddress", .field = offsetof(Buffer, address), .since = 13},
    {"hazardTrackingMode", .field = offsetof(Buffer, hazard_tracking)},
    {0},
};

const Class BUFFER_CLASS = {"MTLBuffer", BUFFER_METHODS, destroy_buffer};
