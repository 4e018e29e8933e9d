// Growable arrays in an arena. A zeroed one is empty.
#pragma once

#include "support/arena.h"

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count;                                                                                 \
        int capacity;                                                                              \
    }

// Appends an item. The item is evaluated first, so computing it may append to the same array.
#define PUSH(arena, array, ...)                                                                    \
    do {                                                                                           \
        __typeof__(*(array).items) pushed_item = __VA_ARGS__;                                      \
        (array).items = (__typeof__((array).items))array_make_room(                                \
            arena, (void *)(array).items, (array).count, &(array).capacity, sizeof pushed_item);   \
        (array).items[(array).count++] = pushed_item;                                              \
    } while (0)

// Runs its body with `item` pointing at each item in turn. The body must not append to the array.
#define FOR_EACH(item, array)                                                                      \
    for (__typeof__(*(array).items) *item = (array).items;                                         \
         item && item < (array).items + (array).count; item++)

#define LAST(array) ((array).items[(array).count - 1])
#define COUNT_OF(fixed_array) ((int)(sizeof(fixed_array) / sizeof((fixed_array)[0])))

// Gives `items`, or a larger copy of them, with room for one more.
__attribute__((returns_nonnull)) void *array_make_room(Arena *arena, void *items, int count,
                                                       int *capacity, size_t item_size);
