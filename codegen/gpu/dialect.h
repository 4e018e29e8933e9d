// All that differs between the C-like languages of GPUs.
#pragma once

#include "ir/target.h"

// The text around a declaration or a value.
typedef struct {
    const char *before;
    const char *after;
} Affixes;

// What a file defines only if one of its kernels uses it.
typedef enum {
    HELPER_HALVES,   // f16_to_f32 and f32_to_f16
    HELPER_VECTORS,  // types such as f32x4, with members x, y, z and w
    HELPER_EXCHANGE, // exchange(value, distance)
    HELPER_ATOMICS,  // add_atomically, min_atomically and max_atomically(address, value)
    HELPER_COUNT
} Helper;

typedef struct {
    // Opens the file. It gives each element type its name in dcg, with f16 and bf16 as bits, and
    // makes sure of as_type<T>, popcount, min and max.
    const char *prelude;
    const char *helpers[HELPER_COUNT];
    const char *long_suffix; // of a 64-bit literal
    Affixes f32_function;    // around the name of a function in <math.h>

    Affixes entry;              // around the number of threads in a group; the name comes next
    const char *indices;        // parameters that tell a thread its place, or null
    const char *group;          // these three are unsigned values
    const char *group_count;    //
    const char *thread;         //
    Affixes read_pointer;       // around the element type
    Affixes written_pointer;    //
    Affixes table_pointer;      // around the type of a table of arguments that no kernel changes
    const char *status_pointer; // a type
    const char *device;         // the qualifier of a pointer to a dispatch's buffer
    const char *shared_pointer; // and of one to a group's array
    const char *shared;         // the qualifier of a group's array
    const char *barrier;        // a statement
    Affixes failure;            // around a site's number: a statement that stores it to `status`

    int max_direct_buffers; // with more, a kernel takes a table of their addresses
    // With slots, each parameter says which it is in, the sizes come as one array in the slot after
    // the last direct buffer's, and the status word is in the next.
    bool has_slots;
} Dialect;

const Dialect *dialect_of(Backend backend);
