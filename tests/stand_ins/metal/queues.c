// MTLCommandQueue and MTLCommandBuffer. Work is done as late as it may be, when it is waited for,
// so whoever looks earlier finds no results.
#include "metal.h"

#include <stdio.h>
#include <stdlib.h>

enum { NOT_ENQUEUED = 0, COMMITTED = 2, COMPLETED = 4, FAILED = 5 };

// A real queue blocks for ever when one thread asks for more.
enum { MOST_UNFINISHED = 64 };

typedef struct Queue {
    Object object;
    Device *device;
    int unfinished;
    CommandBuffer *waiting; // those that are committed, oldest first and each retained
} Queue;

void log_command(const char *command, const char *subject) {
    const char *path = getenv("SIMULATION_LOG");
    if (path) {
        FILE *file = fopen(path, "ae");
        REQUIRE(file, "cannot write %s", path);
        fprintf(file, "%s%s%s\n", command, *subject ? " " : "", subject);
        fclose(file);
    }
}

// ---- Command buffers

void keep(CommandBuffer *commands, void *object, void *memory) {
    Kept *kept = simulation_allocate(sizeof *kept);
    *kept = (Kept){object ? retain(object) : NULL, memory, commands->kept};
    commands->kept = kept;
}

METHOD(compute_encoder, CommandBuffer) {
    uint64_t dispatch_type = NEXT(uint64_t);
    REQUIRE(dispatch_type <= 1, "an unknown type of dispatch");
    REQUIRE(self->status == NOT_ENQUEUED, "an encoder for a command buffer that is committed");
    REQUIRE(!self->is_encoding, "a second encoder while one is left open");
    return (Word)autorelease(new_encoder(self, dispatch_type == 1));
}

METHOD(commit, CommandBuffer) {
    REQUIRE(self->status == NOT_ENQUEUED, "a command buffer is committed twice");
    REQUIRE(!self->is_encoding, "a commit with an encoder left open");
    self->status = COMMITTED;
    CommandBuffer **end = &self->queue->waiting;
    while (*end) {
        end = &(*end)->next;
    }
    *end = retain(self);
    log_command("commit", "");
    return 0;
}

// While SIMULATION_FAILURE is set, command buffers fail with that code.
static void run_oldest(Queue *queue) {
    CommandBuffer *commands = queue->waiting;
    queue->waiting = commands->next;
    queue->unfinished--;
    int64_t failure = simulation_setting("SIMULATION_FAILURE", 0);
    if (failure) {
        commands->error = new_error(failure, "a simulated fault");
    } else {
        run_dispatches(commands->dispatches, commands->dispatch_count);
    }
    commands->status = failure ? FAILED : COMPLETED;
    release(commands);
}

METHOD(wait_until_completed, CommandBuffer) {
    REQUIRE(self->status != NOT_ENQUEUED, "a wait for a command buffer that is not committed");
    while (self->status == COMMITTED) {
        run_oldest(self->queue);
    }
    return 0;
}

// Asking moves the queue on, after the answer, except while SIMULATION_STALL is set.
METHOD(ask_status, CommandBuffer) {
    Word status = self->status;
    if (status == COMMITTED && !simulation_setting("SIMULATION_STALL", 0)) {
        run_oldest(self->queue);
    }
    return status;
}

static void destroy_commands(void *self) {
    CommandBuffer *commands = self;
    while (commands->kept) {
        Kept *kept = commands->kept;
        commands->kept = kept->next;
        release(kept->object);
        free(kept->memory);
        free(kept);
    }
    commands->queue->unfinished -= commands->status == NOT_ENQUEUED;
    free(commands->dispatches);
    release(commands->error);
    release(commands->queue);
}

static const Method COMMAND_BUFFER_METHODS[] = {
    {"computeCommandEncoderWithDispatchType:", .implementation = compute_encoder},
    {"commit", .implementation = commit},
    {"waitUntilCompleted", .implementation = wait_until_completed},
    {"status", .implementation = ask_status},
    {"error", .field = offsetof(CommandBuffer, error)},
    {0},
};

static const Class COMMAND_BUFFER_CLASS = {"MTLCommandBuffer", COMMAND_BUFFER_METHODS,
                                           destroy_commands};

// ---- Queues

METHOD(command_buffer, Queue) {
    self->unfinished++;
    REQUIRE(self->unfinished <= MOST_UNFINISHED, "too many unfinished command buffers");
    CommandBuffer *commands = new_object(&COMMAND_BUFFER_CLASS, sizeof *commands);
    commands->queue = retain(self);
    commands->device = self->device;
    return (Word)autorelease(commands);
}

static const Method QUEUE_METHODS[] = {
    {"commandBuffer", .implementation = command_buffer},
    {"device", .field = offsetof(Queue, device)},
    {0},
};

static const Class QUEUE_CLASS = {.name = "MTLCommandQueue", .methods = QUEUE_METHODS};

Object *new_queue(Device *device) {
    Queue *queue = new_object(&QUEUE_CLASS, sizeof *queue);
    queue->device = device;
    return &queue->object;
}
