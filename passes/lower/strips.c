// Lowers an element-wise nest whose threads do strips, as passes/schedule/strips.h describes.
#include "passes/schedule/strips.h"

#include "passes/lower/lowering.h"

// What the elements of a strip share is computed once.
static void lower_invariants(Lowering *lowering, const Sweep *sweep) {
    ExprList exprs = sweep_exprs(lowering->ir->arena, sweep);
    FOR_EACH (expr, exprs) {
        if (!(*expr)->poly && !expr_uses(*expr, LAST(sweep->indices))) {
            lower(lowering, *expr);
        }
    }
}

static void open_element(Lowering *lowering, const Symbol *index, Value first, int lane) {
    open_scope(lowering);
    bind_value(lowering, index,
               lane ? emit_binary(lowering, OP_ADD, first, emit_index(lowering, lane)) : first);
}

// All loads come before any store, as in any sweep.
static void lower_strip(Lowering *lowering, const Sweep *sweep, Value first) {
    Arena *arena = lowering->ir->arena;
    const Strips *strips = lowering->nest->strips;
    int length = strips->length;
    Value *loaded = NEW_ARRAY(arena, Value, strips->reads.count * length);
    Value *results = NEW_ARRAY(arena, Value, sweep->stages.count * length);
    lower_invariants(lowering, sweep);
    open_element(lowering, LAST(sweep->indices), first, 0);
    for (int i = 0; i < strips->reads.count; i++) {
        lower_wide_read(lowering, strips->reads.items[i], length, &loaded[i * length]);
    }
    close_scope(lowering);

    for (int lane = 0; lane < length; lane++) {
        open_element(lowering, LAST(sweep->indices), first, lane);
        for (int i = 0; i < strips->reads.count; i++) {
            bind_value(lowering, strips->reads.items[i], loaded[(i * length) + lane]);
        }
        for (int i = 0; i < sweep->stages.count; i++) {
            const Stage *stage = &sweep->stages.items[i];
            results[(i * length) + lane] = lower(lowering, stage->value);
            bind_value(lowering, stage->node->result, results[(i * length) + lane]);
        }
        close_scope(lowering);
    }

    open_element(lowering, LAST(sweep->indices), first, 0);
    for (int i = 0; i < sweep->stages.count; i++) {
        if (!sweep->stages.items[i].in_scratch) {
            lower_wide_store(lowering, sweep->stages.items[i].element, length,
                             &results[i * length]);
        }
    }
    close_scope(lowering);
}

// Gives the number of points that they cover, which are the grid's first.
static const Poly *lower_whole_strips(Lowering *lowering, const Sweep *sweep) {
    Ir *ir = lowering->ir;
    const Strips *strips = lowering->nest->strips;
    const Symbol *index = LAST(sweep->indices);
    const Poly *length = poly_constant(ir, strips->length);
    const Symbol *strip =
        symbol_index(ir, "strip", poly_apply(ir, OP_DIVIDE, index->extent, length));
    SymbolList indices = {0};
    FOR_EACH (own, sweep->indices) {
        PUSH(ir->arena, indices, *own == index ? strip : *own);
    }
    const Poly *count = poly_multiply(ir, strips->is_aligned, indices_point_count(ir, &indices));

    Value task = open_groups_tasks(lowering, indices.count == 1 ? "strip" : "task", count);
    bind_task_indices(lowering, &indices, task);
    Value first = lower_poly(lowering, poly_multiply(ir, poly_symbol(ir, strip), length));
    name_value(lowering, first, index->name);
    lower_strip(lowering, sweep, first);
    close_scope(lowering);
    return poly_multiply(ir, count, length);
}

void lower_nest_in_strips(Lowering *lowering) {
    Ir *ir = lowering->ir;
    const Sweep *sweep = lowering->nest->sweeps.items[0];
    const Poly *done = lower_whole_strips(lowering, sweep);
    const Poly *left = poly_subtract(ir, indices_point_count(ir, &sweep->indices), done);
    if (poly_equals(left, 0)) {
        return;
    }
    const Poly *groups_for_strips = lowering->dispatch.task_count;
    Value point = open_groups_tasks(lowering, "left_over", left);
    point = emit_binary(lowering, OP_ADD, lower_poly(lowering, done), point);
    name_value(lowering, point, sweep->indices.count == 1 ? LAST(sweep->indices)->name : NULL);
    bind_task_indices(lowering, &sweep->indices, point);
    lower_sweep(lowering, sweep);
    close_scope(lowering);
    lowering->dispatch.task_count =
        poly_apply(ir, OP_MAX, groups_for_strips, lowering->dispatch.task_count);
}
