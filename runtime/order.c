// The dependencies between the launches of a batch.
#include "runtime/order.h"

static bool has(const LaunchSet *set, uint32_t place) {
    return (set->bits[place / 64] >> (place % 64)) & 1;
}

static void add(LaunchSet *set, uint32_t place) {
    set->bits[place / 64] |= UINT64_C(1) << (place % 64);
}

static void add_all(LaunchSet *set, const LaunchSet *more) {
    for (size_t i = 0; i < MAX_BATCH_LAUNCHES / 64; i++) {
        set->bits[i] |= more->bits[i];
    }
}

static bool conflict(const LaunchList *list, const Launch *a, const Launch *b) {
    const Access *a_accesses = &list->accesses[a->buffers - list->regions];
    const Access *b_accesses = &list->accesses[b->buffers - list->regions];
    for (uint32_t i = 0; i < buffer_count_of(a); i++) {
        for (uint32_t j = 0; j < buffer_count_of(b); j++) {
            if ((a_accesses[i].is_written || b_accesses[j].is_written) &&
                regions_overlap(&a->buffers[i], &b->buffers[j])) {
                return true;
            }
        }
    }
    return false;
}

// Going backwards finds the latest conflicts first, and their ancestors then need no test.
void dcgrt_find_predecessors(const LaunchList *list, LaunchSet *predecessors) {
    LaunchSet ancestors[MAX_BATCH_LAUNCHES];
    for (uint32_t later = 0; later < list->launch_count; later++) {
        predecessors[later] = ancestors[later] = (LaunchSet){0};
        for (uint32_t earlier = later; earlier-- > 0;) {
            if (!has(&ancestors[later], earlier) &&
                conflict(list, &list->launches[earlier], &list->launches[later])) {
                add(&predecessors[later], earlier);
                add(&ancestors[later], earlier);
                add_all(&ancestors[later], &ancestors[earlier]);
            }
        }
    }
}

size_t dcgrt_count_predecessors(const LaunchList *list, const LaunchSet *predecessors) {
    size_t count = 0;
    for (uint32_t later = 0; later < list->launch_count; later++) {
        for (uint32_t earlier = 0; earlier < later; earlier++) {
            count += has(&predecessors[later], earlier);
        }
    }
    return count;
}

void dcgrt_describe_order(LaunchList *list, const LaunchSet *predecessors, uint32_t *places) {
    uint32_t last_barrier = 0;
    for (uint32_t later = 0; later < list->launch_count; later++) {
        Launch *launch = &list->launches[later];
        launch->predecessors = places;
        for (uint32_t earlier = 0; earlier < later; earlier++) {
            if (has(&predecessors[later], earlier)) {
                *places++ = earlier;
                launch->follows_barrier |= earlier >= last_barrier;
            }
        }
        launch->predecessor_count = (uint32_t)(places - launch->predecessors);
        last_barrier = launch->follows_barrier ? later : last_barrier;
    }
}
