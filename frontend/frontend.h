// The frontend's one entry: from source text to the graph IR.
#pragma once

#include "ir/graph.h"
#include "support/diagnostics.h"

typedef struct {
    const char *name;
    int64_t value;
} DimensionValue;

typedef ARRAY(DimensionValue) DimensionValues;

// Values apply to each translated graph that has a dimension of that name. A name that none of
// them has is an error.
typedef struct {
    const char *only_graph; // null for all; the others are checked all the same
    DimensionValues fixed;
    DimensionValues hints;
} FrontendOptions;

typedef ARRAY(const char *) Paths;

// Appends the file's graphs to `program`, and each file that it imports or loads to `dependencies`.
// Gives false after one or more errors.
bool translate_source(Ir *ir, const Source *source, const FrontendOptions *options,
                      Diagnostics *diagnostics, Program *program, Paths *dependencies);

// Gives null, and sets `problem`, if it cannot. Stops reading just past the limit on size.
const Source *read_source(Arena *arena, const char *path, const char **problem);
