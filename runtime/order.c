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

static void remove_all(LaunchSet *set, const LaunchSet *less) {
    for (size_t i = 0; i < MAX_BATCH_LAUNCHES / 64; i++) {
        set->bits[i] &= ~less->bits[i];
    }
}

bool dcgrt_launches_conflict(const Launch *a, const Launch *b) {
    for (uint32_t i = 0; i < buffer_count_of(a); i++) {
        for (uint32_t j = 0; j < buffer_count_of(b); j++) {
            if ((a->accesses[i].is_written || b->accesses[j].is_written) &&
                regions_overlap(&a->buffers[i], &b->buffers[j])) {
                return true;
            }
        }
    }
    return false;
}

// The launches so far, as chains. No more can be in flight than there are chains.
typedef struct {
    LaunchSet *predecessors;
    LaunchSet ancestors[MAX_BATCH_LAUNCHES];
    LaunchSet chain_ends;
    int64_t spare_chains;
} Order;

static void follow(Order *order, uint32_t later, uint32_t earlier) {
    remove_all(&order->predecessors[later], &order->ancestors[earlier]);
    add(&order->predecessors[later], earlier);
    add(&order->ancestors[later], earlier);
    add_all(&order->ancestors[later], &order->ancestors[earlier]);
}

// A launch goes on a chain that it follows anyway, or starts one, or waits for the oldest.
static void join_a_chain(Order *order, uint32_t later) {
    uint32_t end = later;
    bool follows_end = false;
    for (uint32_t earlier = later; earlier-- > 0 && !follows_end;) {
        if (has(&order->chain_ends, earlier)) {
            end = earlier;
            follows_end = has(&order->ancestors[later], earlier);
        }
    }
    add(&order->chain_ends, later);
    if (!follows_end && order->spare_chains > 0) {
        order->spare_chains--;
        return;
    }
    if (!follows_end) {
        follow(order, later, end);
    }
    order->chain_ends.bits[end / 64] &= ~(UINT64_C(1) << (end % 64));
}

// Going backwards finds the latest conflicts first, and their ancestors then need no test.
void dcgrt_find_predecessors(const LaunchList *list, int64_t most_in_flight,
                             LaunchSet *predecessors) {
    Order order = {.predecessors = predecessors, .spare_chains = most_in_flight};
    for (uint32_t later = 0; later < list->launch_count; later++) {
        predecessors[later] = (LaunchSet){0};
        for (uint32_t earlier = later; earlier-- > 0;) {
            if (!has(&order.ancestors[later], earlier) &&
                dcgrt_launches_conflict(&list->launches[earlier], &list->launches[later])) {
                follow(&order, later, earlier);
            }
        }
        join_a_chain(&order, later);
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
