// Which launches of a batch must wait for which.
#pragma once

#include "runtime/queue.h"

// Some of a batch's launches, by their places in it.
typedef struct {
    uint64_t bits[MAX_BATCH_LAUNCHES / 64];
} LaunchSet;

// Gives each launch the earlier ones that write what it uses or use what it writes, less those that
// the rest imply. It goes by addresses, so temporaries that share memory are kept apart too.
// Some get one more, so that no more than `most_in_flight` can run at once.
void dcgrt_find_predecessors(const LaunchList *list, int64_t most_in_flight,
                             LaunchSet *predecessors);

// Writes the sets into the launches, as lists and as barriers. The lists go in `places`, which
// needs room for the number that dcgrt_count_predecessors gives.
void dcgrt_describe_order(LaunchList *list, const LaunchSet *predecessors, uint32_t *places);
size_t dcgrt_count_predecessors(const LaunchList *list, const LaunchSet *predecessors);
