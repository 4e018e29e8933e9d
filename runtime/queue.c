// Gathering launches, and submitting them in batches.
#include "runtime/queue.h"

#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/observe/events.h"
#include "runtime/replay.h"

#include <string.h>

// Room for a full batch of launches of the usual kind.
enum { USUAL_LAUNCH_OPERANDS = 8 };

static dcg_status equip(Queue *queue, dcg_error *error) {
    const Allocator *allocator = queue->device->device->allocator;
    LaunchList *pending = &queue->pending;
    pending->launches = dcgrt_allocate(allocator, MAX_BATCH_LAUNCHES, sizeof *pending->launches);
    pending->regions = dcgrt_allocate(allocator, queue->operand_capacity, sizeof *pending->regions);
    pending->accesses =
        dcgrt_allocate(allocator, queue->operand_capacity, sizeof *pending->accesses);
    pending->words = dcgrt_allocate(allocator, queue->operand_capacity, sizeof *pending->words);
    if (!pending->launches || !pending->regions || !pending->accesses || !pending->words) {
        return FAIL_FOR_MEMORY(error);
    }
    TRY(dcgrt_reserve(queue->device, MEMORY_MAPPED, DCGX_ALIGNMENT, "a status word", &queue->status,
                      error));
    memset(queue->status.mapped, 0, queue->status.bytes);
    Stream *stream = NULL;
    TRY(queue->driver->create_stream(queue->device->device, &stream, error));
    queue->stream = stream;
    return DCG_OK;
}

dcg_status dcgrt_create_queue(DeviceState *device, const Program *program, size_t most_operands,
                              Queue **queue, dcg_error *error) {
    *queue = dcgrt_allocate(device->device->allocator, 1, sizeof **queue);
    if (!*queue) {
        return FAIL_FOR_MEMORY(error);
    }
    **queue = (Queue){
        .device = device,
        .driver = device->device->driver,
        .program = program,
        .operand_capacity = most_operands + ((size_t)MAX_BATCH_LAUNCHES * USUAL_LAUNCH_OPERANDS),
    };
    dcg_status status = equip(*queue, error);
    if (status != DCG_OK) {
        dcgrt_destroy_queue(*queue);
        *queue = NULL;
    }
    return status;
}

void dcgrt_destroy_queue(Queue *queue) {
    if (!queue) {
        return;
    }
    dcgrt_destroy_replays(queue);
    if (queue->stream) {
        queue->driver->destroy_stream(queue->stream);
    }
    dcgrt_release(queue->device, &queue->status);
    dcgrt_free(queue->pending.launches);
    dcgrt_free(queue->pending.regions);
    dcgrt_free(queue->pending.accesses);
    dcgrt_free(queue->pending.words);
    dcgrt_free(queue);
}

// ---- Submitting

static dcg_status wait_for_batch(Queue *queue, dcg_error *error) {
    if (!queue->is_in_flight) {
        return DCG_OK;
    }
    queue->is_in_flight = false;
    dcg_status status = queue->driver->wait(queue->stream, error);
    dcgrt_note_completion(queue);
    uint32_t *word = (uint32_t *)queue->status.mapped;
    if (*word == 0) {
        return status;
    }
    queue->failed_check = *word;
    *word = 0;
    return status == DCG_OK ? DCG_ERROR_OUT_OF_RANGE : status;
}

// A GPU's batch is made ready while the one before it runs.
static dcg_status submit_pending(Queue *queue, dcg_error *error) {
    Batch batch = {queue->program, queue->pending.launches, queue->pending.launch_count,
                   region_of(&queue->status, 0, sizeof(uint32_t)), queue->scratch};
    Recording *recording = NULL;
    dcg_status readied =
        queue->driver->runs_on_host ? DCG_OK : dcgrt_find_replay(queue, &batch, &recording, error);
    TRY(wait_for_batch(queue, error));
    TRY(readied);
    dcgrt_note_submission(queue, &batch);
    TRY(queue->driver->submit(queue->stream, &batch, recording, error));
    queue->is_in_flight = true;
    return DCG_OK;
}

static dcg_status flush(Queue *queue, dcg_error *error) {
    LaunchList *pending = &queue->pending;
    dcg_status status = pending->launch_count ? submit_pending(queue, error) : DCG_OK;
    pending->launch_count = 0;
    pending->region_count = 0;
    pending->word_count = 0;
    return status;
}

dcg_status dcgrt_finish(Queue *queue, dcg_error *error) {
    TRY(flush(queue, error));
    return wait_for_batch(queue, error);
}

// ---- Gathering

dcg_status dcgrt_queue_launch(Queue *queue, const Launch *model, Operands *operands,
                              dcg_error *error) {
    LaunchList *pending = &queue->pending;
    // There are never more regions than words.
    if (pending->launch_count == MAX_BATCH_LAUNCHES ||
        model->word_count > queue->operand_capacity - pending->word_count) {
        TRY(flush(queue, error));
    }
    *operands =
        (Operands){&pending->regions[pending->region_count],
                   &pending->accesses[pending->region_count], &pending->words[pending->word_count]};
    Launch *launch = &pending->launches[pending->launch_count++];
    *launch = *model;
    launch->buffers = operands->regions;
    launch->words = operands->words;
    pending->region_count += buffer_count_of(model);
    pending->word_count += model->word_count;
    if (model->kernel && model->kernel->can_fail) {
        operands->words[model->word_count - 1] = queue->status.address;
    }
    return DCG_OK;
}

dcg_status dcgrt_queue_copy(Queue *queue, Region to, Region from, dcg_error *error) {
    if (to.bytes == 0 || to.address == from.address) {
        return DCG_OK;
    }
    Operands operands;
    TRY(dcgrt_queue_launch(queue, &(Launch){.word_count = 2}, &operands, error));
    set_operand(operands, 0, to, true);
    set_operand(operands, 1, from, false);
    return DCG_OK;
}
