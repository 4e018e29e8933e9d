// Lowers loops whose threads do strips, as passes/schedule/strips.h describes.
#include "passes/schedule/strips.h"

#include "passes/lower/lowering.h"

// The code for a strip's elements follows on in one block. Its first element makes the wide loads,
// and its last the wide stores, so all loads come before any store, as in any sweep.
struct Strip {
    const Symbol *index;
    Value first;
    int element;  // that is being lowered
    Map accesses; // a WideAccess for each
};

typedef struct {
    Value offset; // of a store
    Value values[LONGEST_STRIP];
} WideAccess;

static Strip *start_strip(Lowering *lowering, const Symbol *index, Value first) {
    Strip strip = {index, first, .element = -1};
    return arena_copy(lowering->ir->arena, &strip, sizeof strip);
}

// Opens a scope for the next element, if there is one.
static bool open_next_element(Lowering *lowering, Strip *strip) {
    if (++strip->element == lowering->nest->strips->length) {
        return false;
    }
    open_scope(lowering);
    lowering->scope->strip = strip;
    bind_value(lowering, strip->index,
               emit_binary(lowering, OP_ADD, strip->first, emit_index(lowering, strip->element)));
    return true;
}

static WideAccess *wide_access(Lowering *lowering, const Expr *access) {
    Arena *arena = lowering->ir->arena;
    Strip *strip = lowering->scope->strip;
    if (!map_get(&strip->accesses, access)) {
        map_put(arena, &strip->accesses, access, NEW(arena, WideAccess));
    }
    return map_get(&strip->accesses, access);
}

Value read_in_strip(Lowering *lowering, const Expr *read) {
    const Strip *strip = lowering->scope->strip;
    if (!strip || !map_get(&lowering->nest->strips->reads, read) ||
        !expr_uses(read, strip->index)) {
        return NULL;
    }
    Value *values = wide_access(lowering, read)->values;
    if (strip->element == 0) {
        lower_wide_read(lowering, read, lowering->nest->strips->length, values);
    }
    return values[strip->element];
}

void store_in_strip(Lowering *lowering, const Expr *element, Value value) {
    const Strip *strip = lowering->scope->strip;
    int length = lowering->nest->strips->length;
    WideAccess *store = wide_access(lowering, element);
    store->values[strip->element] = value;
    if (strip->element == 0) {
        store->offset = lower_offset(lowering, element);
    } else if (strip->element == length - 1) {
        lower_wide_store(lowering, element, store->offset, length, store->values);
    }
}

// ---- A team's loops

// The passes are the same for every member, so that a back end's compiler can count and unroll
// them.
static void open_members_strip(Lowering *lowering, IndexLoop *loop, Value end) {
    int length = lowering->nest->strips->length;
    int64_t step = (int64_t)length * loop->lanes;
    Value start = open_for(lowering, "start", loop->begin, end, emit_index(lowering, step));
    note_spread_index(lowering, loop->index);
    Value first =
        emit_binary(lowering, OP_MULTIPLY, emit_member(lowering), emit_index(lowering, length));
    first = emit_binary(lowering, OP_ADD, start, first);
    name_value(lowering, first, loop->index->name);
    if (has_tail(lowering->ir, &(IndexLoop){loop->index, .lanes = (int)step})) {
        open_if(lowering, emit_binary(lowering, OP_LESS, first, end));
    } else {
        open_scope(lowering);
    }
    loop->strip = start_strip(lowering, loop->index, first);
}

bool next_part_in_strips(Lowering *lowering, IndexLoop *loop) {
    const Poly *is_aligned = lowering->nest->strips->is_aligned;
    if (!loop->strip) {
        Value end = loop->end;
        if (!poly_equals(is_aligned, 1)) {
            const Expr *holds =
                expr_convert(lowering->ir, TYPE_BOOL, expr_poly(lowering->ir, is_aligned));
            end = emit_select(lowering, lower(lowering, holds), loop->end, loop->begin);
            loop->end = emit_select(lowering, lower(lowering, holds), loop->begin, loop->end);
        }
        open_members_strip(lowering, loop, end);
    } else {
        close_scope(lowering);
    }
    if (open_next_element(lowering, loop->strip)) {
        return true;
    }
    close_scope(lowering);
    close_scope(lowering);
    return false;
}

// ---- A grid of threads

// What the elements of a strip share is computed once.
static void lower_invariants(Lowering *lowering, const Sweep *sweep) {
    ExprList exprs = sweep_exprs(lowering->ir->arena, sweep);
    FOR_EACH (expr, exprs) {
        if (!(*expr)->poly && !expr_uses(*expr, LAST(sweep->indices))) {
            lower(lowering, *expr);
        }
    }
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
    lower_invariants(lowering, sweep);
    for (Strip *own = start_strip(lowering, index, first); open_next_element(lowering, own);) {
        lower_sweep(lowering, sweep);
        close_scope(lowering);
    }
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
