// What one compilation came to, in the quantities that the figures are made from.
#pragma once

#include "passes/compilation.h"

typedef struct {
    // Of the nodes as written, those that are left with no dispatch to themselves.
    int fused_nodes;
    int merged_moves; // copies and fills

    double least_bytes; // that any plan would move: each argument, result and constant, once
    double footprint;
    double operations;
    double time_ns;
    KernelSummaryList kernels;
} Outcome;

Outcome outcome_of(const Graph *written, const Compilation *compilation);
