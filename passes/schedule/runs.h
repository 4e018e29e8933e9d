// Tiles for a nest of one sweep whose vectors would otherwise be short, or gathered.
#pragma once

#include "passes/schedule/tiles.h"

// Whether an index is so short that a vector had better run on into the next point of the one
// outside it, as from the channels of one pixel into those of the next.
bool is_channel(const Nest *nest, const Symbol *index);

// A task covers a run of pixels, with all their channels. False if the last index is no channel.
bool tile_channels(Ir *ir, Arena *arena, const Nest *nest, Nest *tiled);

// Lanes go along the last index, and a loop inside them along the one at `position`: so a read that
// runs along that can be transposed in registers.
Nest tile_columns(Ir *ir, Arena *arena, const Nest *nest, int position);
