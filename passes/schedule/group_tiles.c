// The shape of the tile that a GPU's group covers: rows that fill a memory transaction, and beyond
// that as square as can be along the indices with halos.
#include "passes/schedule/tiles.h"

#include "passes/cost/measures.h"
#include "passes/schedule/regions.h"
#include "passes/schedule/scratch.h"

#include <math.h>

enum {
    SHORTEST_RUN = 32, // of points that are neighbours in memory
    MOST_POINTS_PER_THREAD = 8,
    // Enough that one group's barrier does not leave its core idle.
    GROUPS_PER_CORE = 2,
};

static bool can_grow(const Nest *nest, const int64_t *lengths, int position) {
    return (double)lengths[position] < expected_count(nest->grid.items[position]);
}

// The position in the grid along which the tile should grow next, or -1 if it covers everything.
static int next_to_grow(const Nest *nest, const int64_t *lengths) {
    int last = nest->grid.count - 1;
    int64_t run = 1;
    for (; last >= 0 && !can_grow(nest, lengths, last); last--) {
        run *= lengths[last];
    }
    if (last < 0 || run * lengths[last] < SHORTEST_RUN) {
        return last;
    }
    int shortest = -1;
    for (int i = last; i >= 0; i--) {
        if (can_grow(nest, lengths, i) && nest_has_halo_along(nest, nest->grid.items[i]) &&
            (shortest < 0 || lengths[i] < lengths[shortest])) {
            shortest = i;
        }
    }
    return shortest < 0 ? last : shortest;
}

static const int64_t *lengths_within(Arena *arena, const Nest *nest, int64_t most_points) {
    int64_t *lengths = NEW_ARRAY(arena, int64_t, nest->grid.count);
    for (int i = 0; i < nest->grid.count; i++) {
        lengths[i] = 1;
    }
    int64_t points = 1;
    for (int i = next_to_grow(nest, lengths); i >= 0 && 2 * points <= most_points;
         i = next_to_grow(nest, lengths)) {
        points /= lengths[i];
        double whole = ceil(expected_count(nest->grid.items[i]));
        lengths[i] = (int64_t)fmin(2 * (double)lengths[i], whole);
        points *= lengths[i];
    }
    for (int i = 0; i < nest->grid.count; i++) {
        const Symbol *index = nest->grid.items[i];
        if (!nest_has_halo_along(nest, index) && lengths[i] == 1) {
            lengths[i] = ONE_POINT;
        } else if (!nest_has_halo_along(nest, index) && index->extent->range.high <= lengths[i]) {
            lengths[i] = WHOLE_AXIS;
        }
    }
    return lengths;
}

bool tile_for_groups(const Estimator *estimator, Arena *arena, const Nest *nest, Nest *tiled) {
    Ir *ir = estimator->ir;
    const Target *target = estimator->target;
    ScratchSlots slots = assign_scratch_slots(arena, target, estimator->inlined, nest);
    for (int points = MOST_POINTS_PER_THREAD * target->group_threads; points >= SHORTEST_RUN;
         points /= 2) {
        *tiled = cut_into_tiles(ir, arena, nest, lengths_within(arena, nest, points));
        double bytes = scratch_bytes(ir, arena, tiled, &slots, AT_MOST);
        bool are_enough = expected_points(&tiled->grid) >= GROUPS_PER_CORE * target->cores;
        if (GROUPS_PER_CORE * bytes <= (double)target->shared_bytes &&
            (are_enough || points <= target->group_threads)) {
            return true;
        }
    }
    return false;
}
