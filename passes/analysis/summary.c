// Puts a nest's loops and costs into words.
#include "passes/analysis/summary.h"

#include "passes/cost/cost.h"
#include "passes/schedule/matrix_tiles.h"
#include "passes/schedule/products.h"
#include "passes/schedule/strips.h"

#include <math.h>

static void describe_indices(Text *text, const SymbolList *indices) {
    FOR_EACH (index, *indices) {
        text_format(text, "%s%s < ", index == indices->items ? "" : ", ", (*index)->name);
        poly_print(text, (*index)->extent);
    }
}

static void describe_tiles(Text *text, const Contraction *contraction, int rows, int columns) {
    text_format(text, "groups over tiles of %d rows (", rows);
    describe_indices(text, &contraction->sides[SIDE_ROWS]);
    text_format(text, ") by %d columns (", columns);
    describe_indices(text, &contraction->sides[SIDE_COLUMNS]);
    text_format(text, ")%s", contraction->batch.count > 0 ? " for each " : "");
    describe_indices(text, &contraction->batch);
}

static void describe_matrix_tiles(Text *text, const MatrixTiling *tiling) {
    MatrixSide rows = tiling->sides[SIDE_ROWS];
    MatrixSide columns = tiling->sides[SIDE_COLUMNS];
    describe_tiles(text, &tiling->products.items[0].contraction, matrix_side_length(rows),
                   matrix_side_length(columns));
    text_format(
        text,
        "; matrix units, with %d by %d sums in each subgroup and %d stages of %d terms, because %s",
        rows.block, columns.block, tiling->stages, tiling->slab_depth, tiling->reason);
}

static void describe_product_tiles(Text *text, const ProductTiling *tiling) {
    TileSide rows = tiling->sides[SIDE_ROWS];
    TileSide columns = tiling->sides[SIDE_COLUMNS];
    describe_tiles(text, &tiling->products.items[0].contraction, side_length(rows),
                   side_length(columns));
    text_format(text, "; %d by %d sums in each thread and %d terms at a time, because %s",
                rows.block, columns.block, tiling->slab_depth, tiling->reason);
}

static const char *describe_loops(const Context *context, const Nest *nest) {
    Text text = {.arena = context->ir->arena};
    if (nest->matrix_tiling) {
        describe_matrix_tiles(&text, nest->matrix_tiling);
        return text_string(&text);
    }
    if (nest->product_tiling) {
        describe_product_tiles(&text, nest->product_tiling);
        return text_string(&text);
    }
    const char *worker = "task";
    if (target_has_groups(context->target)) {
        worker = nest->team_threads == context->target->subgroup_threads ? "subgroup" : "group";
        worker = nest->task_is_thread ? "thread" : worker;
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
    if (nest->team_threads > 0 && !nest->task_is_thread && nest->spans.count == 0) {
        text_format(&text, "; %d threads in each, to suit its longest loop", nest->team_threads);
    }
    if (nest->strips) {
        text_format(
            &text, "; %d elements in each access, because rows are %s", nest->strips->length,
            poly_equals(nest->strips->is_aligned, 1) ? "aligned" : "aligned at the hinted sizes");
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
