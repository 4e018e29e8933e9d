// The passes' one entry: from a graph to a plan, and to an account of what was done.
#pragma once

#include "ir/plan.h"
#include "support/diagnostics.h"

typedef enum {
    OPTIMIZE_NOTHING, // -O0: each node is a dispatch
    OPTIMIZE_CHAINS,  // -O1: element-wise chains are fused
    OPTIMIZE_FULLY,   // -O2
} OptimizationLevel;

// Leaves the graph as it is. Gives null, with a diagnostic, if the target cannot do what it asks.
const Plan *plan_graph(Ir *ir, const Graph *graph, const Target *target, OptimizationLevel level,
                       Diagnostics *diagnostics);

// The graph as the schedule will see it, for `--emit ir`. Null after a diagnostic.
const Graph *simplify_graph(Ir *ir, const Graph *graph, const Target *target,
                            OptimizationLevel level, Diagnostics *diagnostics);
