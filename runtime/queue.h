// A queue gathers a run's launches into batches, and hands each to the device when it is full or
// the host needs its results. The passes of a repeat so become one long batch, with their swaps and
// counters written in.
//
// A function here that fails leaves the queue empty and with nothing in flight. For a status word
// other than 0 it gives DCG_ERROR_OUT_OF_RANGE, sets `failed_check`, and writes no message. The
// same goes for the watch's verdict, except that a GPU's batch may then still be in flight.
#pragma once

#include "runtime/drivers/driver.h"

typedef struct DeviceState DeviceState;

// The launches point into the arrays, in order and with no gaps.
typedef struct {
    Launch *launches;
    Region *regions;
    Access *accesses; // by region
    uint64_t *words;
    uint32_t launch_count;
    size_t region_count;
    size_t word_count;
} LaunchList;

typedef struct {
    DeviceState *device;
    const Driver *driver;
    const Program *program;
    Stream *stream;
    Memory status;
    uint32_t failed_check;
    void *scratch;
    Watch *watch; // the run's; null outside one

    // See pace.h.
    uint32_t batch_length;
    Spin spin;
    WorkScale work_scale;

    LaunchList pending;
    size_t operand_capacity; // of the pending regions, and of the words
    bool is_in_flight;
    int64_t submitted_ns; // of the latest batch, where a profile or a metric needs it

    struct Replay *replays; // the latest used first
    uint64_t run_number;
    int64_t launches_in_run; // that were submitted
} Queue;

// No launch may have more than `most_operands` buffers and sizes together.
dcg_status dcgrt_create_queue(DeviceState *device, const Program *program, size_t most_operands,
                              Queue **queue, dcg_error *error);
void dcgrt_destroy_queue(Queue *queue);

static inline void dcgrt_begin_run(Queue *queue, void *scratch) {
    queue->scratch = scratch;
    queue->run_number++;
    queue->launches_in_run = 0;
}

// Where the caller is to put a launch's buffers, and the sizes after their addresses.
typedef struct {
    Region *regions;
    Access *accesses;
    uint64_t *words;
} Operands;

// Adds a launch like the model, which has all but its operands.
dcg_status dcgrt_queue_launch(Queue *queue, const Launch *model, Operands *operands,
                              dcg_error *error);
dcg_status dcgrt_queue_copy(Queue *queue, Region to, Region from, dcg_error *error);

// Starts what is queued, once the batch before it is over.
dcg_status dcgrt_flush(Queue *queue, dcg_error *error);

// Returns when all that was queued is done.
dcg_status dcgrt_finish(Queue *queue, dcg_error *error);

// For a run that has failed: forgets what is pending, and waits for what is in flight for as long
// as the watch allows. Gives whether that has ended.
bool dcgrt_drain(Queue *queue, Watch *watch);

static inline uint32_t buffer_count_of(const Launch *launch) {
    return launch->kernel ? launch->kernel->buffer_count : 2;
}

static inline void set_operand(Operands operands, size_t index, Region region, bool is_written) {
    operands.regions[index] = region;
    operands.accesses[index] = (Access){is_written, region.memory && region.memory->mapped};
    operands.words[index] = region.address;
}

static inline bool regions_overlap(const Region *a, const Region *b) {
    return a->address <= b->address ? b->bytes > 0 && b->address - a->address < a->bytes
                                    : a->bytes > 0 && a->address - b->address < b->bytes;
}
