// The batches that a queue keeps, so that a GPU can be given one again at little cost.
#pragma once

#include "runtime/queue.h"

// Finds a kept batch that is the same as the pending one, or brings one up to date, or makes one.
// It then points `batch` at the kept launches, which have their order and their tables.
dcg_status dcgrt_find_replay(Queue *queue, Batch *batch, Recording **recording, dcg_error *error);

// With nothing in flight, these keep as many as the options allow, and none.
void dcgrt_trim_replays(Queue *queue);
void dcgrt_destroy_replays(Queue *queue);
