// Names for printing. The user's are not unique, so the second `x` is `x'2`.
#pragma once

#include "support/map.h"

// One that has an `outer` sees its names too, and leaves it unchanged.
typedef struct Names {
    Arena *arena;
    const struct Names *outer;
    Map by_object;
    Table use_counts; // by the user's name
} Names;

// The same object always gets the same name.
const char *unique_name(Names *names, const void *object, const char *wanted);
