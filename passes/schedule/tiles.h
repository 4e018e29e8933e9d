// Cuts a nest's grid into tiles, so that a task covers a span of each index and not one point.
#pragma once

#include "passes/cost/cost.h"

// Besides a number of points, a tile's length may be one of these.
enum {
    ONE_POINT = 0,   // the index stays in the grid; it must have no halo
    WHOLE_AXIS = -1, // it leaves the grid
};

// `lengths` has one for each index of the grid. The new nest has sweeps of its own, in `arena`.
Nest cut_into_tiles(Ir *ir, Arena *arena, const Nest *nest, const int64_t *lengths);

// Chooses tiles for a nest with halos. False if even the smallest are too large for a group.
bool tile_around_halos(const Estimator *estimator, Arena *arena, const Nest *nest, Nest *tiled);
bool tile_for_groups(const Estimator *estimator, Arena *arena, const Nest *nest, Nest *tiled);
