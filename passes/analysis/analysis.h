// The account of one graph's compilation, which `dcg report` shows.
#pragma once

#include "passes/pipeline.h"

// docs/reports.md defines each of these.
typedef struct {
    int node_count;
    int critical_path_length;
    int parallelism_opportunities;
    int fusion_opportunities;
    int memory_coalescing_opportunities;
    int command_buffer_batching_opportunities;
    bool has_optimization_opportunities;
    double estimated_memory_footprint;
    double estimated_execution_time_ms;
    double optimization_score;
} Figures;

// One dispatch of the plan.
typedef struct {
    const char *name;
    ARRAY(const char *) tensors; // all that it computes, stored or not
    ARRAY(Location) locations;
    const char *schedule; // its loops, in a phrase
    double bytes;
    double operations;
    double scratch_bytes;
    double estimated_time_ms; // of all its runs, in a repeat
    const char *bound_by;     // "memory", "arithmetic" or "launch"
} KernelSummary;

typedef ARRAY(KernelSummary) KernelSummaryList;

// What became of one tensor.
typedef struct {
    const char *tensor;
    Location location;
    const char *placement; // "inline", "scratch", "memory" or "removed"
    const char *reason;    // a clause that follows "because"
} Decision;

typedef ARRAY(Decision) DecisionList;

// How often one optimisation was applied. Every analysis lists them all, in the same order.
typedef struct {
    const char *name;
    int count;
} OptimizationCount;

typedef struct {
    const char *name;
    Figures before;
    Figures after;
    KernelSummaryList kernels;
    DecisionList decisions;
    ARRAY(OptimizationCount) optimizations;
} Analysis;

// Null after a diagnostic.
const Analysis *analyse_graph(Ir *ir, const Graph *graph, const Target *target,
                              OptimizationLevel level, Diagnostics *diagnostics);
