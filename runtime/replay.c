// A replay is a copy of a batch, with the driver's recording of it. Its *structure* is its kernels
// and their order; its *values* are their regions, words and task counts. Nothing is assumed to
// have stayed the same: each batch is gathered anew, and compared whole.
#include "runtime/replay.h"

#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/order.h"

#include <string.h>

// For each queue. A run with more batches than this records some of them every time.
static int64_t pool_size(const Queue *queue) {
    const dcg_options *options = &queue->device->context->options;
    return options->optimizes ? options->replay_pool_size : 0;
}

typedef struct Replay {
    struct Replay *next;
    uint64_t last_run;
    LaunchList list;
    LaunchSet *predecessors;
    Memory tables;
    Recording *recording;
} Replay;

// ---- Comparing

static bool have_same_kernels(const LaunchList *a, const LaunchList *b) {
    if (a->launch_count != b->launch_count) {
        return false;
    }
    for (uint32_t i = 0; i < a->launch_count; i++) {
        if (a->launches[i].kernel != b->launches[i].kernel) {
            return false;
        }
    }
    return memcmp(a->accesses, b->accesses, a->region_count * sizeof(Access)) == 0;
}

static bool have_same_values(const Launch *a, const Launch *b) {
    return a->task_count == b->task_count &&
           memcmp(a->words, b->words, a->word_count * sizeof(uint64_t)) == 0 &&
           memcmp(a->buffers, b->buffers, buffer_count_of(a) * sizeof(Region)) == 0;
}

static bool are_same(const LaunchList *a, const LaunchList *b) {
    bool is_same = have_same_kernels(a, b);
    for (uint32_t i = 0; is_same && i < a->launch_count; i++) {
        is_same = have_same_values(&a->launches[i], &b->launches[i]);
    }
    return is_same;
}

static bool has_structure(const Replay *replay, const LaunchList *list,
                          const LaunchSet *predecessors) {
    return have_same_kernels(&replay->list, list) &&
           memcmp(replay->predecessors, predecessors, list->launch_count * sizeof(LaunchSet)) == 0;
}

// ---- Making and destroying

static void destroy_replay(Queue *queue, Replay *replay) {
    if (replay->recording) {
        queue->driver->discard(queue->stream, replay->recording);
    }
    dcgrt_release(queue->device, &replay->tables);
    dcgrt_free(replay);
}

static void *copy_to(char **room, const void *items, size_t bytes) {
    *room += bytes;
    return memcpy(*room - bytes, items, bytes);
}

// The replay and all its arrays are one allocation, in falling order of alignment.
static Replay *copy_batch(const Queue *queue, const LaunchSet *predecessors) {
    const LaunchList *pending = &queue->pending;
    size_t launch_bytes = pending->launch_count * sizeof(Launch);
    size_t set_bytes = pending->launch_count * sizeof(LaunchSet);
    size_t region_bytes = pending->region_count * sizeof(Region);
    size_t word_bytes = pending->word_count * sizeof(uint64_t);
    size_t place_bytes = dcgrt_count_predecessors(pending, predecessors) * sizeof(uint32_t);
    size_t access_bytes = pending->region_count * sizeof(Access);
    Replay *replay = dcgrt_allocate(queue->device->device->allocator, 1,
                                    sizeof *replay + launch_bytes + set_bytes + region_bytes +
                                        word_bytes + place_bytes + access_bytes);
    if (!replay) {
        return NULL;
    }
    *replay = (Replay){.list = *pending};
    LaunchList *list = &replay->list;
    char *room = (char *)(replay + 1);
    list->launches = copy_to(&room, pending->launches, launch_bytes);
    replay->predecessors = copy_to(&room, predecessors, set_bytes);
    list->regions = copy_to(&room, pending->regions, region_bytes);
    list->words = copy_to(&room, pending->words, word_bytes);
    dcgrt_describe_order(list, predecessors, (uint32_t *)room);
    room += place_bytes;
    list->accesses = copy_to(&room, pending->accesses, access_bytes);
    for (Launch *launch = list->launches; launch < list->launches + list->launch_count; launch++) {
        launch->buffers = list->regions + (launch->buffers - pending->regions);
        launch->accesses = list->accesses + (launch->accesses - pending->accesses);
        launch->words = list->words + (launch->words - pending->words);
        launch->is_changed = true;
    }
    return replay;
}

static void take_values(Replay *replay, const LaunchList *pending) {
    LaunchList *list = &replay->list;
    for (uint32_t i = 0; i < list->launch_count; i++) {
        list->launches[i].is_changed = !have_same_values(&list->launches[i], &pending->launches[i]);
        list->launches[i].task_count = pending->launches[i].task_count;
    }
    memcpy(list->regions, pending->regions, list->region_count * sizeof(Region));
    memcpy(list->words, pending->words, list->word_count * sizeof(uint64_t));
}

// ---- Recording

static uint64_t table_bytes(const Driver *driver, const Launch *launch) {
    bool has_table = launch->kernel && driver->takes_table && driver->takes_table(launch->kernel);
    return has_table ? launch->word_count * sizeof(uint64_t) : 0;
}

static dcg_status write_tables(Queue *queue, Replay *replay, dcg_error *error) {
    Launch *launches = replay->list.launches;
    uint64_t total = 0;
    for (uint32_t i = 0; i < replay->list.launch_count; i++) {
        total += aligned_bytes(table_bytes(queue->driver, &launches[i]));
    }
    if (total == 0) {
        return DCG_OK;
    }
    TRY(dcgrt_reserve(queue->device, MEMORY_MAPPED, total, "argument tables", &replay->tables,
                      error));
    uint64_t offset = 0;
    for (uint32_t i = 0; i < replay->list.launch_count; i++) {
        uint64_t bytes = table_bytes(queue->driver, &launches[i]);
        if (bytes > 0) {
            launches[i].table = region_of(&replay->tables, offset, bytes);
            memcpy(replay->tables.mapped + offset, launches[i].words, bytes);
            offset += aligned_bytes(bytes);
        }
    }
    return DCG_OK;
}

static dcg_status record(Queue *queue, Replay *replay, Batch *batch, dcg_error *error) {
    TRY(write_tables(queue, replay, error));
    batch->launches = replay->list.launches;
    dcgrt_count(queue->device->context, METRIC_RECORDINGS, 1);
    return queue->driver->record
               ? queue->driver->record(queue->stream, batch, &replay->recording, error)
               : DCG_OK;
}

// ---- Choosing

static Replay *unlink_replay(Replay **link) {
    Replay *replay = *link;
    *link = replay->next;
    return replay;
}

static Replay *take_same(Queue *queue) {
    for (Replay **link = &queue->replays; *link; link = &(*link)->next) {
        if (are_same(&(*link)->list, &queue->pending)) {
            return unlink_replay(link);
        }
    }
    return NULL;
}

// Takes a replay to record over, or else leaves room for a new one. The best is the oldest that
// this run has not used. Failing that, the latest used goes: the next run then finds its first
// batches as it left them, which it would not if the oldest went.
static Replay *take_similar(Queue *queue, const LaunchSet *predecessors) {
    Replay **first_idle = queue->is_in_flight ? &queue->replays->next : &queue->replays;
    Replay **unused = NULL;
    Replay **latest = NULL;
    int count = queue->is_in_flight;
    for (Replay **link = first_idle; *link; link = &(*link)->next, count++) {
        if (has_structure(*link, &queue->pending, predecessors)) {
            unused = (*link)->last_run != queue->run_number ? link : unused;
            latest = latest ? latest : link;
        }
    }
    bool is_full = *first_idle && count >= pool_size(queue);
    if (unused || (latest && is_full)) {
        return unlink_replay(unused ? unused : latest);
    }
    if (is_full) {
        Replay **oldest = first_idle;
        while ((*oldest)->next) {
            oldest = &(*oldest)->next;
        }
        bool is_unused = (*oldest)->last_run != queue->run_number;
        destroy_replay(queue, unlink_replay(is_unused ? oldest : first_idle));
    }
    return NULL;
}

static dcg_status record_pending(Queue *queue, Batch *batch, Replay **recorded, dcg_error *error) {
    LaunchSet predecessors[MAX_BATCH_LAUNCHES];
    dcgrt_find_predecessors(&queue->pending, queue->device->context->options.max_operations,
                            predecessors);
    Replay *replay = take_similar(queue, predecessors);
    if (replay) {
        take_values(replay, &queue->pending);
    } else {
        replay = copy_batch(queue, predecessors);
    }
    if (!replay) {
        return FAIL_FOR_MEMORY(error);
    }
    dcg_status status = record(queue, replay, batch, error);
    if (status != DCG_OK) {
        destroy_replay(queue, replay);
        return status;
    }
    *recorded = replay;
    return DCG_OK;
}

dcg_status dcgrt_find_replay(Queue *queue, Batch *batch, Recording **recording, dcg_error *error) {
    Replay *replay = pool_size(queue) > 0 ? take_same(queue) : NULL;
    if (!replay) {
        TRY(record_pending(queue, batch, &replay, error));
    }
    replay->last_run = queue->run_number;
    replay->next = queue->replays;
    queue->replays = replay;
    batch->launches = replay->list.launches;
    *recording = replay->recording;
    return DCG_OK;
}

static void destroy_from(Queue *queue, Replay **link) {
    while (*link) {
        destroy_replay(queue, unlink_replay(link));
    }
}

// Only a pool of fewer than two is ever too full: for the batch in flight, and the next.
void dcgrt_trim_replays(Queue *queue) {
    if (queue->replays && pool_size(queue) < 2) {
        destroy_from(queue, pool_size(queue) == 0 ? &queue->replays : &queue->replays->next);
    }
}

void dcgrt_destroy_replays(Queue *queue) {
    destroy_from(queue, &queue->replays);
}
