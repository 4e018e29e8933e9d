// The analysis of each graph, as JSON.
#include "compiler/job.h"
#include "compiler/targets.h"
#include "formats/json.h"
#include "passes/analysis/analysis.h"

#include <math.h>

// JSON has no infinity, and estimates for absurd hints can reach it.
static json_t *real_number(double value) {
    return json_real(fmin(value, 1e308));
}

static json_t *whole_number(double value) {
    return value < 0x1p62 ? json_integer(llround(value)) : real_number(value);
}

static void put_figures(Arena *arena, json_t *graph, const char *key, const Figures *figures) {
    json_t *object = json_put(arena, graph, key, json_object());
    json_put(arena, object, "node_count", json_integer(figures->node_count));
    json_put(arena, object, "critical_path_length", json_integer(figures->critical_path_length));
    json_put(arena, object, "parallelism_opportunities",
             json_integer(figures->parallelism_opportunities));
    json_put(arena, object, "fusion_opportunities", json_integer(figures->fusion_opportunities));
    json_put(arena, object, "memory_coalescing_opportunities",
             json_integer(figures->memory_coalescing_opportunities));
    json_put(arena, object, "command_buffer_batching_opportunities",
             json_integer(figures->command_buffer_batching_opportunities));
    json_put(arena, object, "has_optimization_opportunities",
             json_boolean(figures->has_optimization_opportunities));
    json_put(arena, object, "estimated_memory_footprint",
             whole_number(figures->estimated_memory_footprint));
    json_put(arena, object, "estimated_execution_time_ms",
             real_number(figures->estimated_execution_time_ms));
    json_put(arena, object, "optimization_score", real_number(figures->optimization_score));
}

static json_t *location_json(Arena *arena, Location location) {
    if (!location.source) {
        return json_null();
    }
    return json_pack("{s:o, s:i, s:i}", "file", json_text(arena, location.source->path), "line",
                     location.line, "column", location_column(location));
}

static void add_kernel(Arena *arena, json_t *kernels, const KernelSummary *kernel) {
    json_t *object = json_add(arena, kernels, json_object());
    json_put(arena, object, "name", json_text(arena, kernel->name));
    json_t *tensors = json_put(arena, object, "tensors", json_array());
    FOR_EACH (name, kernel->tensors) {
        json_add(arena, tensors, json_text(arena, *name));
    }
    json_t *locations = json_put(arena, object, "locations", json_array());
    FOR_EACH (location, kernel->locations) {
        json_add(arena, locations, location_json(arena, *location));
    }
    json_put(arena, object, "schedule", json_text(arena, kernel->schedule));
    json_put(arena, object, "bytes", whole_number(kernel->bytes));
    json_put(arena, object, "operations", whole_number(kernel->operations));
    json_put(arena, object, "scratch_bytes", whole_number(kernel->scratch_bytes));
    json_put(arena, object, "estimated_time_ms", real_number(kernel->estimated_time_ms));
    json_put(arena, object, "bound_by", json_text(arena, kernel->bound_by));
}

static void add_decision(Arena *arena, json_t *decisions, const Decision *decision) {
    json_t *object = json_add(arena, decisions, json_object());
    json_put(arena, object, "tensor", json_text(arena, decision->tensor));
    json_put(arena, object, "location", location_json(arena, decision->location));
    json_put(arena, object, "placement", json_text(arena, decision->placement));
    json_put(arena, object, "reason", json_text(arena, decision->reason));
}

static void add_graph(Arena *arena, json_t *graphs, const Graph *graph, const Analysis *analysis) {
    json_t *object = json_add(arena, graphs, json_object());
    json_put(arena, object, "name", json_text(arena, analysis->name));
    json_t *hints = json_put(arena, object, "hints", json_object());
    FOR_EACH (dimension, graph->dimensions) {
        json_put(arena, hints, (*dimension)->name, json_integer((*dimension)->hint));
    }
    put_figures(arena, object, "before", &analysis->before);
    put_figures(arena, object, "after", &analysis->after);
    json_t *kernels = json_put(arena, object, "kernels", json_array());
    FOR_EACH (kernel, analysis->kernels) {
        add_kernel(arena, kernels, kernel);
    }
    json_t *decisions = json_put(arena, object, "decisions", json_array());
    FOR_EACH (decision, analysis->decisions) {
        add_decision(arena, decisions, decision);
    }
    json_t *optimizations = json_put(arena, object, "optimizations", json_object());
    FOR_EACH (optimization, analysis->optimizations) {
        json_put(arena, optimizations, optimization->name, json_integer(optimization->count));
    }
}

static dcg_status analyse(Job *job) {
    const Target *target = choose_one_target(job->options, "a report", 0, job->diagnostics);
    if (!target) {
        return DCG_ERROR_OPTION;
    }
    if (!translate_graphs(job)) {
        return DCG_ERROR_SOURCE;
    }
    Arena *arena = job->ir.arena;
    json_t *report = json_in_arena(arena, json_object());
    json_put(arena, report, "target", json_text(arena, target->name));
    json_put(arena, report, "optimization_level", json_integer(job->options->level));
    json_t *graphs = json_put(arena, report, "graphs", json_array());
    FOR_EACH (graph, job->program) {
        const Analysis *analysis =
            analyse_graph(&job->ir, *graph, target, job->options->level, job->diagnostics);
        if (!analysis) {
            return DCG_ERROR_SOURCE;
        }
        add_graph(arena, graphs, *graph, analysis);
    }
    text_append(&job->output->data, json_to_text(arena, report));
    return DCG_OK;
}

dcg_status dcg_report(const dcg_source *source, const dcg_compiler_options *options,
                      dcg_output **output) {
    return run_job(analyse, source, options, NULL, output);
}
