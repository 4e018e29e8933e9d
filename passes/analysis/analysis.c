// The figures come from compiling the graph as written, as asked, and as well as the passes can. So
// an opportunity is reported only if the optimiser does take it.
#include "passes/analysis/levels.h"
#include "passes/analysis/outcome.h"
#include "passes/cost/cost.h"

#include <math.h>

static int remaining(int possible, int taken) {
    return possible > taken ? possible - taken : 0;
}

// The dispatches that have a submission to themselves, though the one before them would do.
static int unbatched_count(const StepList *steps) {
    int count = 0;
    FOR_EACH (step, *steps) {
        count += step->kind == STEP_SUBMIT && step > steps->items && step[-1].kind == STEP_SUBMIT;
        count += unbatched_count(&step->body);
    }
    return count;
}

static Figures figures_of(const Compilation *compilation, Levels levels, const Outcome *outcome,
                          const Outcome *best, double floor) {
    const double ns_per_ms = 1e6;
    Figures figures = {
        .node_count = levels.node_count,
        .critical_path_length = levels.depth,
        .parallelism_opportunities = levels.side_by_side,
        .fusion_opportunities = remaining(best->fused_nodes, outcome->fused_nodes),
        .memory_coalescing_opportunities = remaining(best->merged_moves, outcome->merged_moves),
        .command_buffer_batching_opportunities = unbatched_count(&compilation->plan->steps),
        .estimated_memory_footprint = outcome->footprint,
        .estimated_execution_time_ms = outcome->time_ns / ns_per_ms,
        .optimization_score = outcome->time_ns > floor ? 100 * floor / outcome->time_ns : 100};
    figures.has_optimization_opportunities = figures.parallelism_opportunities > 0 ||
                                             figures.fusion_opportunities > 0 ||
                                             figures.memory_coalescing_opportunities > 0 ||
                                             figures.command_buffer_batching_opportunities > 0;
    return figures;
}

static void copy_record(const Context *context, Analysis *analysis) {
#define AS_KEY(name, key) key,
    static const char *const KEYS[] = {OPTIMIZATIONS(AS_KEY)};
#undef AS_KEY
    Arena *arena = context->ir->arena;
    for (int i = 0; i < OPTIMIZATION_COUNT; i++) {
        PUSH(arena, analysis->optimizations, (OptimizationCount){KEYS[i], context->counts[i]});
    }
    // Placement works backwards, and people read forwards.
    for (int i = context->decisions.count - 1; i >= 0; i--) {
        PUSH(arena, analysis->decisions, context->decisions.items[i]);
    }
}

const Analysis *analyse_graph(Ir *ir, const Graph *graph, const Target *target,
                              OptimizationLevel level, Diagnostics *diagnostics) {
    const Compilation *compilations[OPTIMIZE_FULLY + 1] = {0};
    Outcome outcomes[OPTIMIZE_FULLY + 1] = {0};
    for (OptimizationLevel each = OPTIMIZE_NOTHING; each <= OPTIMIZE_FULLY; each++) {
        if (each == OPTIMIZE_CHAINS && each != level) {
            continue;
        }
        compilations[each] = compile_graph(ir, graph, target, each, diagnostics);
        if (!compilations[each]) {
            return NULL;
        }
        outcomes[each] = outcome_of(graph, compilations[each]);
    }
    const Outcome *written = &outcomes[OPTIMIZE_NOTHING];
    const Outcome *best = &outcomes[OPTIMIZE_FULLY];
    double floor = floor_ns(target, best->least_bytes, fmin(written->operations, best->operations));

    Analysis *analysis = NEW(ir->arena, Analysis);
    analysis->name = graph->name;
    analysis->before = figures_of(compilations[OPTIMIZE_NOTHING], levels_of_graph(ir, graph),
                                  written, best, floor);
    analysis->after =
        figures_of(compilations[level], levels_of_actions(ir, &compilations[level]->actions),
                   &outcomes[level], best, floor);
    analysis->kernels = outcomes[level].kernels;
    copy_record(&compilations[level]->context, analysis);
    return analysis;
}
