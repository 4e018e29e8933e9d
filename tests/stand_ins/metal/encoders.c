// MTLComputeCommandEncoder.
#include "metal.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_INLINE_BYTES = 4096, OFFSET_ALIGNMENT = 4, SCOPE_BUFFERS = 1, EVERY_USAGE = 3 };

typedef struct {
    Object object;
    CommandBuffer *commands;
    bool is_concurrent;
    Dispatch *next; // as far as it has been set; null once the encoding has ended
} Encoder;

static Dispatch *next_dispatch(const Encoder *encoder) {
    REQUIRE(encoder->next, "a use of an encoder after endEncoding");
    return encoder->next;
}

static Binding *slot_at(const Encoder *encoder, uint64_t index) {
    REQUIRE(index < SLOT_COUNT, "buffer index %lu, past the last that Metal has", index);
    return &next_dispatch(encoder)->slots[index];
}

static Buffer *keep_buffer(const Encoder *encoder, Buffer *buffer) {
    REQUIRE(buffer->device == encoder->commands->device, "a buffer of another device");
    keep(encoder->commands, buffer, NULL);
    return buffer;
}

METHOD(set_pipeline, Encoder) {
    Pipeline *pipeline = NEXT_OBJECT(PIPELINE_CLASS);
    REQUIRE(pipeline->device == self->commands->device, "a pipeline of another device");
    keep(self->commands, pipeline, NULL);
    next_dispatch(self)->pipeline = pipeline;
    return 0;
}

METHOD(set_buffer, Encoder) {
    Buffer *buffer = keep_buffer(self, NEXT_OBJECT(BUFFER_CLASS));
    uint64_t offset = NEXT(uint64_t);
    REQUIRE(offset < buffer->length, "an offset of %lu, past the end of its buffer", offset);
    REQUIRE(offset % OFFSET_ALIGNMENT == 0, "a misaligned offset of %lu", offset);
    *slot_at(self, NEXT(uint64_t)) =
        (Binding){buffer, buffer->bytes + offset, buffer->length - offset};
    return 0;
}

METHOD(set_bytes, Encoder) {
    const void *bytes = NEXT(const void *);
    uint64_t length = NEXT(uint64_t);
    REQUIRE(bytes && length > 0 && length <= MOST_INLINE_BYTES, "setBytes of %lu bytes", length);
    char *copy = memcpy(simulation_allocate(length), bytes, length);
    keep(self->commands, NULL, copy);
    *slot_at(self, NEXT(uint64_t)) = (Binding){NULL, copy, length};
    return 0;
}

METHOD(use_resource, Encoder) {
    Resident *resident = simulation_allocate(sizeof *resident);
    keep(self->commands, NULL, resident);
    resident->buffer = keep_buffer(self, NEXT_OBJECT(BUFFER_CLASS));
    resident->usage = NEXT(uint64_t);
    REQUIRE(resident->usage > 0 && resident->usage <= EVERY_USAGE, "an unknown usage of a buffer");
    resident->next = next_dispatch(self)->residents;
    self->next->residents = resident;
    return 0;
}

// SIMULATION_LOST_DISPATCH_BARRIER plants a fault: the barrier of that number, from 1, does
// nothing.
METHOD(memory_barrier, Encoder) {
    static int64_t count;
    REQUIRE(NEXT(uint64_t) == SCOPE_BUFFERS, "a barrier whose scope is not buffers");
    if (++count != simulation_setting("SIMULATION_LOST_DISPATCH_BARRIER", 0)) {
        next_dispatch(self)->is_ordered = true;
    }
    log_command("barrier", "");
    return 0;
}

static void check_dispatch(const Dispatch *dispatch, Size groups, Size threads) {
    const Pipeline *pipeline = dispatch->pipeline;
    REQUIRE(pipeline, "a dispatch with no pipeline");
    REQUIRE(groups.width && groups.height && groups.depth && threads.width, "an empty dispatch");
    REQUIRE((groups.width * threads.width | groups.height | groups.depth) <= UINT32_MAX,
            "too many threads along one axis of the grid");
    REQUIRE(threads.height == 1 && threads.depth == 1, "only groups of one axis are simulated");
    REQUIRE(threads.width <= pipeline->max_threads,
            "%lu threads in a group, past maxTotalThreadsPerThreadgroup", threads.width);
    for (int i = 0; i < SLOT_COUNT; i++) {
        REQUIRE(!pipeline->signature->slots[i].is_used || dispatch->slots[i].bytes,
                "kernel %s has nothing bound at index %d", pipeline->signature->name, i);
    }
}

METHOD(dispatch_groups, Encoder) {
    Size groups = NEXT(Size);
    Size threads = NEXT(Size);
    Dispatch *dispatch = next_dispatch(self);
    check_dispatch(dispatch, groups, threads);
    dispatch->groups[0] = (unsigned)groups.width;
    dispatch->groups[1] = (unsigned)groups.height;
    dispatch->groups[2] = (unsigned)groups.depth;
    dispatch->threads = (unsigned)threads.width;

    CommandBuffer *commands = self->commands;
    Dispatch *longer =
        reallocarray(commands->dispatches, commands->dispatch_count + 1, sizeof *longer);
    REQUIRE(longer, "the host is out of memory");
    longer[commands->dispatch_count++] = *dispatch;
    commands->dispatches = longer;
    dispatch->is_ordered = !self->is_concurrent;
    log_command("dispatch", dispatch->pipeline->signature->name);
    return 0;
}

METHOD(end_encoding, Encoder) {
    free(next_dispatch(self));
    self->next = NULL;
    self->commands->is_encoding = false;
    return 0;
}

static void destroy_encoder(void *self) {
    const Encoder *encoder = self;
    REQUIRE(!encoder->next, "an encoder is left open");
    release(encoder->commands);
}

static const Method ENCODER_METHODS[] = {
    {"setBuffer:offset:atIndex:", .implementation = set_buffer},
    {"setBytes:length:atIndex:", .implementation = set_bytes},
    {"setComputePipelineState:", .implementation = set_pipeline},
    {"dispatchThreadgroups:threadsPerThreadgroup:", .implementation = dispatch_groups},
    {"memoryBarrierWithScope:", .implementation = memory_barrier},
    {"useResource:usage:", .implementation = use_resource},
    {"endEncoding", .implementation = end_encoding},
    {0},
};

static const Class ENCODER_CLASS = {"MTLComputeCommandEncoder", ENCODER_METHODS, destroy_encoder};

Object *new_encoder(CommandBuffer *commands, bool is_concurrent) {
    Encoder *encoder = new_object(&ENCODER_CLASS, sizeof *encoder);
    encoder->commands = retain(commands);
    encoder->is_concurrent = is_concurrent;
    encoder->next = simulation_allocate(sizeof *encoder->next);
    encoder->next->is_ordered = true;
    commands->is_encoding = true;
    return &encoder->object;
}
