// Host memory. The runtime gets all of it here, from the application's allocator if it gave one.
#pragma once

#include "runtime/include/dcg/runtime.h"

// One that is null or all zeros stands for the C library's.
typedef struct {
    dcg_allocate_function *allocate;
    dcg_release_function *release;
    void *user_data;
} Allocator;

// Zeroed memory for any type, even if there are no items. Gives null if there is none, or if the
// product overflows. The block remembers its allocator, whose record need not outlast the call.
void *dcgrt_allocate(const Allocator *allocator, size_t count, size_t size);
void dcgrt_free(const void *memory); // may be null

// Memory with undefined contents and nothing beside it. It must be freed with the same three
// arguments. `bytes` is above 0, and `alignment` is a power of two and at least a pointer's size.
void *dcgrt_allocate_aligned(const Allocator *allocator, size_t bytes, size_t alignment);
void dcgrt_free_aligned(const Allocator *allocator, void *memory, size_t bytes, size_t alignment);
