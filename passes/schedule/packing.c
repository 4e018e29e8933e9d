// Packs whatever the lanes of a reducer need and all of its rows share. That may be any expression,
// so a transposition, a conversion or an inlined producer is paid for once in a task.
#include "passes/schedule/blocks.h"
#include "passes/schedule/readers.h"

typedef struct {
    Ir *ir;
    Nest *panel;
    const Sweep *sweep;
    const Symbol *block;
    const Enclosing *loops; // the sweep's inner indices and the reducers entered so far
    bool is_in_reducer;
    Table *packed; // the read that stands for an expression, by that and its innermost loop
    Map done;
} Packer;

static bool is_packed_already(const Packer *packer, const Expr *expr) {
    FOR_EACH (sweep, packer->panel->sweeps) {
        FOR_EACH (stage, (*sweep)->stages) {
            if (stage->in_scratch && stage->node->result == expr->tensor) {
                return true;
            }
        }
    }
    return false;
}

static bool reads_anything(Arena *arena, const Expr *expr) {
    ExprList exprs = expr_subexpressions(arena, expr);
    bool reads = false;
    FOR_EACH (part, exprs) {
        reads |= (*part)->op == OP_READ;
    }
    return reads;
}

static bool is_worth_packing(const Packer *packer, const Expr *expr) {
    Arena *arena = packer->ir->arena;
    int axes = 1;
    for (const Enclosing *loop = packer->loops; loop; loop = loop->outer) {
        axes += expr_uses(expr, loop->index);
    }
    return packer->is_in_reducer && axes > 1 && axes <= MAX_RANK && !expr->has_loop &&
           expr_uses(expr, packer->panel->spread_index) && !expr_uses(expr, packer->block) &&
           !is_packed_already(packer, expr) && reads_anything(arena, expr) &&
           !reads_stage_of(arena, packer->sweep, expr);
}

// Reads are only known to be inside where they are reached. So a loop that the expression ignores
// leaves one that is empty if it is.
static void add_loops(Packer *packer, const Enclosing *loop, const Expr *expr, Sweep *pack,
                      SymbolList *axes) {
    if (!loop) {
        return;
    }
    Ir *ir = packer->ir;
    add_loops(packer, loop->outer, expr, pack, axes);
    const Symbol *index = loop->index;
    if (expr_uses(expr, index)) {
        PUSH(ir->arena, *axes, index);
    } else if (index->extent->range.low < 1 && !nest_span(packer->panel, index)) {
        const Poly *count = poly_apply(ir, OP_MIN, index->extent, poly_constant(ir, 1));
        PUSH(ir->arena, pack->indices, symbol_index(ir, "once", count));
    }
}

static const Expr *pack_expr(Packer *packer, const Expr *expr) {
    Ir *ir = packer->ir;
    Sweep *pack = NEW(ir->arena, Sweep);
    pack->is_packing = true;
    FOR_EACH (index, packer->panel->grid) {
        PUSH(ir->arena, pack->indices, *index);
    }
    SymbolList axes = {0};
    add_loops(packer, packer->loops, expr, pack, &axes);

    const Poly *shape[MAX_RANK] = {0};
    for (int axis = 0; axis < axes.count; axis++) {
        shape[axis] = poly_apply(ir, OP_MAX, axes.items[axis]->extent, poly_constant(ir, 0));
        PUSH(ir->arena, pack->indices, axes.items[axis]);
    }
    shape[axes.count] = packer->panel->spread_index->extent;
    PUSH(ir->arena, axes, packer->panel->spread_index);

    const Tensor *tensor = tensor_create(ir, "packed", expr->type, axes.count, shape);
    Origin origin = packer->sweep->stages.items[0].node->origin;
    Stage stage = {.node = node_create(ir, NODE_DEFINE, origin, tensor),
                   .in_scratch = true,
                   .element = expr_element(ir, tensor, axes.items),
                   .value = expr};
    PUSH(ir->arena, pack->stages, stage);
    PUSH(ir->arena, packer->panel->sweeps, pack);
    return stage.element;
}

static const Expr *pack_once(Packer *packer, const Expr *expr) {
    const void *key[] = {expr, packer->loops->index};
    const Expr *read = table_get(packer->packed, (const void *)key, sizeof key);
    if (!read) {
        read = pack_expr(packer, expr);
        table_put(packer->ir->arena, packer->packed, (const void *)key, sizeof key, read);
    }
    return read;
}

static const Expr *pack_within(void *opaque, const Expr *expr);

static const Expr *pack_term(const Packer *outer, const Expr *reducer) {
    Enclosing loop = {reducer->binders[0], outer->loops};
    Packer inner = *outer;
    inner.loops = &loop;
    inner.is_in_reducer = true;
    inner.done = (Map){0};
    const Expr *operands[] = {reducer->operands[0], pack_within(&inner, reducer->operands[1])};
    return expr_rebuild(outer->ir, reducer, operands, NULL);
}

static const Expr *pack_within(void *opaque, const Expr *expr) {
    Packer *packer = opaque;
    const Expr *result = map_get(&packer->done, expr);
    if (result) {
        return result;
    }
    if (is_worth_packing(packer, expr)) {
        result = pack_once(packer, expr);
    } else if (expr->binder_count == 0) {
        result = expr_map_operands(packer->ir, expr, pack_within, packer, NULL);
    } else {
        const Poly *count = expr->op == OP_REDUCE ? expr->binders[0]->extent : NULL;
        bool is_box = count && poly_is_size(count) && expr_uses(expr, packer->block);
        result = is_box ? pack_term(packer, expr) : expr;
    }
    map_put(packer->ir->arena, &packer->done, expr, result);
    return result;
}

void pack_operands(Ir *ir, Nest *panel, Sweep *sweep, const Symbol *block) {
    Table packed = {0};
    Packer packer = {.ir = ir, .panel = panel, .sweep = sweep, .block = block, .packed = &packed};
    SymbolList inner = inner_indices(ir->arena, panel, sweep);
    FOR_EACH (index, inner) {
        Enclosing loop = {*index, packer.loops};
        packer.loops = arena_copy(ir->arena, &loop, sizeof loop);
    }
    // Once the copies' reducers have one index, they ask for the same expressions.
    share_loops_in_sweep(ir, panel, sweep);
    FOR_EACH (stage, sweep->stages) {
        stage->value = pack_within(&packer, stage->value);
    }
}
