// Merges two nested loops, a sweep's or two reducers', while all accesses treat them as one. Short
// rows then still fill vectors, and a convolution's sums stay in registers across its window.
#include "passes/schedule/access.h"
#include "passes/schedule/schedule.h"

typedef struct {
    const Symbol *outer;
    const Symbol *inner;
} Pair;

static bool is_index_of_pair(const Expr *expr, Pair pair) {
    return expr->poly && (expr_uses(expr, pair.outer) || expr_uses(expr, pair.inner));
}

static bool runs_on(Ir *ir, const Expr *read, Pair pair) {
    Layout layout = row_major_layout(ir, read->tensor);
    const Poly *offset = read_offset(ir, read, &layout)->poly;
    const Poly *row_step = offset ? poly_coefficient(ir, offset, pair.outer) : NULL;
    const Poly *step = offset ? poly_coefficient(ir, offset, pair.inner) : NULL;
    return row_step && step && row_step == poly_multiply(ir, step, pair.inner->extent);
}

static bool treats_as_one(Ir *ir, const Expr *expr, Pair pair) {
    for (int i = 0; i < expr->operand_count; i++) {
        if (is_index_of_pair(expr->operands[i], pair)) {
            return expr->op == OP_READ && runs_on(ir, expr, pair);
        }
    }
    return true;
}

static bool can_merge(Ir *ir, const Sweep *sweep, Pair pair) {
    Map seen = {0};
    ExprList exprs = {0};
    FOR_EACH (stage, sweep->stages) {
        if (is_index_of_pair(stage->value, pair)) {
            return false;
        }
        expr_collect(ir->arena, stage->element, &seen, &exprs);
        expr_collect(ir->arena, stage->value, &seen, &exprs);
    }
    FOR_EACH (expr, exprs) {
        if (!treats_as_one(ir, *expr, pair)) {
            return false;
        }
    }
    return true;
}

// The subscripts then run past the ends of their axes, but add up to the same offsets.
static const Symbol *bind_to_one_index(Substitution *substitution, Pair pair) {
    Ir *ir = substitution->ir;
    const char *name = arena_format(ir->arena, "%s_%s", pair.outer->name, pair.inner->name);
    const Symbol *merged =
        symbol_index(ir, name, poly_multiply(ir, pair.outer->extent, pair.inner->extent));
    substitution_bind(substitution, pair.outer, expr_integer(ir, TYPE_I64, 0));
    substitution_bind(substitution, pair.inner, expr_symbol(ir, merged));
    return merged;
}

static void merge(Ir *ir, Nest *nest, Sweep *sweep, Pair pair) {
    Substitution substitution = {.ir = ir};
    const Symbol *merged = bind_to_one_index(&substitution, pair);
    ExprList exprs = {0};
    Map seen = {0};
    FOR_EACH (stage, sweep->stages) {
        expr_collect(ir->arena, stage->value, &seen, &exprs);
        stage->element = expr_substitute(&substitution, stage->element);
        stage->value = expr_substitute(&substitution, stage->value);
    }
    FOR_EACH (expr, exprs) {
        const Expr *renamed = map_get(&substitution.done, *expr);
        if (renamed) {
            map_put(ir->arena, &nest->names, renamed, map_get(&nest->names, *expr));
        }
    }
    sweep->indices.count--;
    LAST(sweep->indices) = merged;
    nest->grid = sweep->indices;
}

static bool runs_through_a_size(const Expr *expr) {
    const Poly *count = expr->op == OP_REDUCE ? expr->binders[0]->extent : NULL;
    return count && poly_is_size(count) && count->range.low >= 0 &&
           !reducer_gives_index(expr->reducer);
}

static const Expr *merge_reducers(void *opaque, const Expr *outer) {
    Context *context = opaque;
    Ir *ir = context->ir;
    const Expr *inner = runs_through_a_size(outer) ? outer->operands[1] : NULL;
    if (!inner || !runs_through_a_size(inner) || inner->reducer != outer->reducer) {
        return outer;
    }
    Pair pair = {outer->binders[0], inner->binders[0]};
    const Expr *term = inner->operands[1];
    ExprList exprs = expr_subexpressions(ir->arena, term);
    bool can = !term->has_loop && !is_index_of_pair(term, pair);
    FOR_EACH (expr, exprs) {
        can = can && treats_as_one(ir, *expr, pair);
    }
    if (!can) {
        return outer;
    }
    Substitution substitution = {.ir = ir};
    const Symbol *merged = bind_to_one_index(&substitution, pair);
    context->counts[DID_FLATTENED]++;
    return expr_reduce(ir, outer->reducer, merged, expr_poly(ir, merged->extent),
                       expr_substitute(&substitution, term));
}

void flatten_loops(Context *context, Nest *nest) {
    Sweep *sweep = nest->sweeps.items[0];
    if (nest->sweeps.count > 1 || nest->grid.count < sweep->indices.count ||
        nest_is_sequential(nest)) {
        return;
    }
    // A group's tiles are found by subscripts, which must then stay on their own axes.
    Rewriter rewriter = {.ir = context->ir, .rule = merge_reducers, .context = context};
    FOR_EACH (stage, sweep->stages) {
        if (stage->value->has_loop && !target_has_groups(context->target)) {
            stage->value = expr_rewrite(&rewriter, stage->value);
        }
    }
    while (sweep->indices.count >= 2) {
        Pair pair = {sweep->indices.items[sweep->indices.count - 2], LAST(sweep->indices)};
        if (!can_merge(context->ir, sweep, pair)) {
            return;
        }
        merge(context->ir, nest, sweep, pair);
        context->counts[DID_FLATTENED]++;
    }
}
