// Everything that the passes make of one graph, for the analysis to look into.
#pragma once

#include "passes/storage/storage.h"

typedef struct {
    Context context;
    ActionList actions;
    Storage storage;
    const Plan *plan;
} Compilation;

// Null after a diagnostic.
const Compilation *compile_graph(Ir *ir, const Graph *graph, const Target *target,
                                 OptimizationLevel level, Diagnostics *diagnostics);
