// Both arrangements only move indices out of the grid; the cost model then finds their vectors.
#include "passes/schedule/runs.h"

enum {
    MOST_CHANNELS = 31,    // fewer than the lanes of the usual four vectors
    RUN_ELEMENTS = 4096,   // enough to hide a task's start and its edges
    COLUMN_ELEMENTS = 256, // of each row that a transposition reads before it goes on to others
};

bool is_channel(const Nest *nest, const Symbol *index) {
    return poly_is_constant(index->extent, NULL) && !nest_span(nest, index) &&
           range_contains((Range){1, MOST_CHANNELS}, index->extent->range);
}

static int64_t at_most(const Symbol *index, int64_t length) {
    return index->extent->range.high <= length ? WHOLE_AXIS : length;
}

bool tile_channels(Ir *ir, Arena *arena, const Nest *nest, Nest *tiled) {
    int last = nest->grid.count - 1;
    if (!is_channel(nest, LAST(nest->grid))) {
        return false;
    }
    int64_t *lengths = NEW_ARRAY(arena, int64_t, nest->grid.count);
    int64_t pixels = RUN_ELEMENTS / LAST(nest->grid)->extent->range.high;
    lengths[last] = WHOLE_AXIS;
    lengths[last - 1] = at_most(nest->grid.items[last - 1], pixels & -CACHE_LINE_BYTES);
    *tiled = cut_into_tiles(ir, arena, nest, lengths);
    return true;
}

Nest tile_columns(Ir *ir, Arena *arena, const Nest *nest, int position) {
    int64_t *lengths = NEW_ARRAY(arena, int64_t, nest->grid.count);
    lengths[position] = at_most(nest->grid.items[position], COLUMN_ELEMENTS);
    Nest tiled = cut_into_tiles(ir, arena, nest, lengths);
    tiled.is_panel = true;
    tiled.spread_index = LAST(nest->grid);
    return tiled;
}
