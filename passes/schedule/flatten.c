// Merges a sweep's two innermost loops while its reads and writes treat them as one, so that short
// rows still fill vectors.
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
static void merge(Ir *ir, Nest *nest, Sweep *sweep, Pair pair) {
    const char *name = arena_format(ir->arena, "%s_%s", pair.outer->name, pair.inner->name);
    const Symbol *merged =
        symbol_index(ir, name, poly_multiply(ir, pair.outer->extent, pair.inner->extent));
    Substitution substitution = {.ir = ir};
    substitution_bind(&substitution, pair.outer, expr_integer(ir, TYPE_I64, 0));
    substitution_bind(&substitution, pair.inner, expr_symbol(ir, merged));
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

void flatten_loops(Context *context, Nest *nest) {
    Sweep *sweep = nest->sweeps.items[0];
    if (nest->sweeps.count > 1 || nest->grid.count < sweep->indices.count ||
        nest_is_sequential(nest)) {
        return;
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
