// Growth by doubling. The abandoned copies add up to less than the last one.
#include "support/array.h"

#include <limits.h>
#include <string.h>

void *array_make_room(Arena *arena, void *items, int count, int *capacity, size_t item_size) {
    if (count < *capacity) {
        return items;
    }
    if (count > INT_MAX / 2) {
        arena_exhausted(arena);
    }
    *capacity = count < 2 ? 4 : 2 * count;
    void *grown = arena_allocate(arena, (size_t)*capacity, item_size);
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}
