// Streaming stores and prefetches, for kernels whose data do not fit in any cache.
#pragma once

#include "passes/storage/storage.h"

void choose_cache_hints(Context *context, Nest *nest, const Storage *storage);

// For a nest of several sweeps over tiles.
void prefetch_next_tile(Context *context, Nest *nest, const Storage *storage);
