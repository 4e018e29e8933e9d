// Splits a window such as `sum[i, j](p[y + i, x + j])` into one along columns, which gets a node,
// and one along rows of that. Neighbours then share columns: n * n terms become 2 * n.
#include "passes/simplify/simplify.h"

typedef struct {
    Context *context;
    const Node *node;
    Block *output;
    Map done;
} Separator;

// The window's part of each column, at all the places that it reaches along `index`; or null if its
// term depends on more than the sum of that index and the inner reducer's.
static const Expr *reduce_column(Ir *ir, const Expr *window, const Symbol *index,
                                 const Symbol *place) {
    const Expr *inner = window->operands[1];
    const Symbol *offset = inner->binders[0];
    Substitution shift = {.ir = ir};
    substitution_bind(&shift, index, expr_symbol(ir, place));
    substitution_bind(&shift, offset, expr_integer(ir, TYPE_I64, 0));
    const Expr *term = expr_substitute(&shift, inner->operands[1]);
    const Poly *sum = poly_add(ir, poly_symbol(ir, index), poly_symbol(ir, offset));
    if (!expr_uses(term, place) ||
        expr_replace(ir, term, place, expr_poly(ir, sum)) != inner->operands[1]) {
        return NULL;
    }
    return expr_reduce(ir, window->reducer, window->binders[0], window->operands[0], term);
}

// Null if the window does not slide along that axis.
static const Expr *separate_along(Separator *separator, const Expr *window, int axis) {
    Ir *ir = separator->context->ir;
    const Expr *inner = window->operands[1];
    const Symbol *index = separator->node->indices.items[axis];
    // Where there is no window, no column may be read.
    const Poly *is_any = poly_apply(ir, OP_MIN, index->extent, poly_constant(ir, 1));
    const Poly *more = poly_scale(ir, is_any, inner->operands[0]->range.high - 1);
    const Symbol *place = symbol_index(ir, index->name, poly_add(ir, index->extent, more));
    const Expr *column = reduce_column(ir, window, index, place);
    if (!column) {
        return NULL;
    }
    SymbolList indices = {0};
    FOR_EACH (own, separator->node->indices) {
        PUSH(ir->arena, indices, *own == index ? place : *own);
    }
    const Node *columns =
        outline(ir, separator->node, "columns", &indices, column, separator->output);
    const Poly *sum = poly_add(ir, poly_symbol(ir, index), poly_symbol(ir, inner->binders[0]));
    const Expr *read = expr_replace(ir, expr_element(ir, columns->result, indices.items), place,
                                    expr_poly(ir, sum));
    separator->context->counts[DID_SEPARATED]++;
    return expr_reduce(ir, window->reducer, inner->binders[0], inner->operands[0], read);
}

static bool has_several_terms(const Expr *reducer) {
    const Expr *count = reducer->operands[0];
    return count->op == OP_CONSTANT && range_contains((Range){2, INT32_MAX}, count->range);
}

static bool is_window(const Expr *expr) {
    if (expr->op != OP_REDUCE || reducer_gives_index(expr->reducer)) {
        return false;
    }
    const Expr *inner = expr->operands[1];
    return inner->op == OP_REDUCE && inner->reducer == expr->reducer && has_several_terms(expr) &&
           has_several_terms(inner) && !inner->has_check && !inner->operands[1]->has_loop;
}

static const Expr *separate(void *opaque, const Expr *expr) {
    Separator *separator = opaque;
    Ir *ir = separator->context->ir;
    const Expr *result = expr->has_loop ? map_get(&separator->done, expr) : expr;
    for (int axis = separator->node->indices.count - 1; !result && axis >= 0 && is_window(expr);
         axis--) {
        result = separate_along(separator, expr, axis);
    }
    if (!result) {
        result =
            expr->binder_count > 0 ? expr : expr_map_operands(ir, expr, separate, separator, NULL);
    }
    map_put(ir->arena, &separator->done, expr, result);
    return result;
}

static void separate_in_node(Context *context, Node *node, Block *output) {
    if (node->kind == NODE_DEFINE) {
        Separator separator = {context, node, output, {0}};
        node->value = separate(&separator, node->value);
    }
    PUSH(context->ir->arena, *output, node);
}

// A group stages the window's input instead, where a second stage would cost it a barrier.
void separate_windows(Context *context) {
    if (!target_has_groups(context->target)) {
        expand_nodes(context, separate_in_node);
    }
}
