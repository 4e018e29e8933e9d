// Puts a nest's loops and costs into words.
#include "passes/analysis/summary.h"

#include "passes/cost/cost.h"

#include <math.h>

static void describe_indices(Text *text, const SymbolList *indices) {
    FOR_EACH (index, *indices) {
        text_format(text, "%s%s < ", index == indices->items ? "" : ", ", (*index)->name);
        poly_print(text, (*index)->extent);
    }
}

static const char *describe_loops(const Context *context, const Nest *nest) {
    Text text = {.arena = context->ir->arena};
    const char *worker = "task";
    if (target_has_groups(context->target)) {
        worker = nest->task_is_thread ? "thread" : "group";
    }
    if (nest->grid.count == 0) {
        text_format(&text, "one %s", worker);
    } else {
        text_format(&text, "%ss over ", worker);
        describe_indices(&text, &nest->grid);
    }
    if (nest->spread_index && !target_has_groups(context->target)) {
        text_format(&text, "; %d lanes along %s", nest_lanes(nest, nest->spread_index),
                    nest->spread_index->name);
    }
    if (nest->sweeps.count > 1) {
        text_format(&text, "; %d sweeps in each", nest->sweeps.count);
    }
    return text_string(&text);
}

static const char *limit_of(const Target *target, Work work) {
    double arithmetic = arithmetic_ns(target, work);
    double memory = memory_ns(target, work);
    if (target->dispatch_ns >= fmax(arithmetic, memory)) {
        return "launch";
    }
    return memory >= arithmetic ? "memory" : "arithmetic";
}

KernelSummary summarise_dispatch(const Context *context, const Action *action, Work work) {
    const double ns_per_ms = 1e6;
    Arena *arena = context->ir->arena;
    KernelSummary summary = {.name = "copy",
                             .schedule = "a copy of the whole tensor",
                             .bytes = work.bytes,
                             .operations = work.operations,
                             .scratch_bytes = work.scratch_bytes,
                             .estimated_time_ms = dispatch_ns(context->target, work) / ns_per_ms,
                             .bound_by = limit_of(context->target, work)};
    const Nest *nest = action->nest;
    if (!nest) {
        PUSH(arena, summary.tensors, action->to->name);
        return summary;
    }
    summary.schedule = describe_loops(context, nest);
    for (int i = nest->nodes.count - 1; i >= 0; i--) {
        PUSH(arena, summary.tensors, nest->nodes.items[i]->result->name);
        PUSH(arena, summary.locations, origin_user_location(nest->nodes.items[i]->origin));
    }
    return summary;
}
