// Writes out the terms of short reducers: windows, taps and coordinates. What is left has no loop,
// so it can be computed wherever it is read, and its reads of constant tables fold.
#include "passes/simplify/simplify.h"

enum {
    MOST_TERMS = 16, // along one index
    // Expressions in all the terms together; enough for a weighted window of 7 by 7.
    LARGEST_UNROLLED = 800,
    // Up to this many terms, neither a vector along a row nor a block of a matrix product pays.
    FEW_TERMS = 4,
};

typedef struct {
    Context *context;
    Map done;
} Unroller;

static ExprTransform unroll;

// Whether the term is the next reducer of a list such as `sum[i, j]`.
static bool continues_in_term(const Expr *reducer) {
    const Expr *term = reducer->operands[1];
    return term->op == OP_REDUCE && term->reducer == reducer->reducer;
}

static bool has_index_of_its_own(const Expr *factor, const Expr *other, const Expr *reducer) {
    for (int i = 0; i < reducer->symbols->count; i++) {
        const Symbol *index = reducer->symbols->items[i];
        if (index->kind == SYMBOL_INDEX && symbol_range(index).high >= FEW_TERMS &&
            expr_uses(factor, index) && !expr_uses(other, index)) {
            return true;
        }
    }
    return false;
}

static bool is_deep_matrix_product(const Expr *reducer) {
    const Expr *last = reducer;
    double depth = (double)last->operands[0]->range.high;
    while (continues_in_term(last)) {
        last = last->operands[1];
        depth *= (double)last->operands[0]->range.high;
    }
    const Expr *term = last->operands[1];
    return reducer->reducer == REDUCER_SUM && term->op == OP_MULTIPLY && depth > FEW_TERMS &&
           has_index_of_its_own(term->operands[0], term->operands[1], reducer) &&
           has_index_of_its_own(term->operands[1], term->operands[0], reducer);
}

// A vector along the index would load a row at once, where one across rows has to gather.
static bool reads_along_rows(const ExprList *exprs, const Symbol *index) {
    FOR_EACH (item, *exprs) {
        const Expr *read = *item;
        if (read->op == OP_READ && !read->tensor->data && read->tensor->rank > 1 &&
            read_axis_of(read, index) == read->tensor->rank - 1) {
            for (int i = 0; i < read->symbols->count; i++) {
                if (symbol_range(read->symbols->items[i]).high >= MOST_TERMS) {
                    return true;
                }
            }
        }
    }
    return false;
}

static bool is_worth_unrolling(Ir *ir, const Expr *reducer, const ExprList *inner_terms) {
    Map seen = {0};
    ExprList exprs = {0};
    FOR_EACH (term, *inner_terms) {
        // Folding a term could drop a check that the loop would have made.
        if ((*term)->has_loop || (*term)->has_check) {
            return false;
        }
        expr_collect(ir->arena, *term, &seen, &exprs);
    }
    int64_t count = reducer->operands[0]->range.high;
    return count * exprs.count <= LARGEST_UNROLLED &&
           (count <= FEW_TERMS || !reads_along_rows(&exprs, reducer->binders[0]));
}

// In order, through a whole list of reducers. There are none if it is to stay a loop.
static ExprList terms_of(Unroller *unroller, const Expr *reducer) {
    Ir *ir = unroller->context->ir;
    const Expr *count = reducer->operands[0];
    ExprList inner = {0};
    ExprList terms = {0};
    if (count->op != OP_CONSTANT || !range_contains((Range){1, MOST_TERMS}, count->range) ||
        reducer_gives_index(reducer->reducer)) {
        return terms;
    }
    if (continues_in_term(reducer)) {
        inner = terms_of(unroller, reducer->operands[1]);
    } else {
        PUSH(ir->arena, inner, unroll(unroller, reducer->operands[1]));
    }
    if (!is_worth_unrolling(ir, reducer, &inner)) {
        return terms;
    }
    for (int64_t position = 0; position < count->range.high; position++) {
        Substitution at = {.ir = ir};
        substitution_bind(&at, reducer->binders[0], expr_integer(ir, TYPE_I64, position));
        FOR_EACH (term, inner) {
            PUSH(ir->arena, terms, expr_substitute(&at, *term));
        }
    }
    return terms;
}

// A sum starts from 0 as its loop would, which matters where every term is -0.
static const Expr *combine_terms(Ir *ir, const Expr *reducer, const ExprList *terms) {
    const Expr *total = reducer->reducer == REDUCER_SUM ? expr_integer(ir, reducer->type, 0) : NULL;
    FOR_EACH (term, *terms) {
        total = total ? expr_binary(ir, reducer_op(reducer->reducer), total, *term) : *term;
    }
    return total;
}

static const Expr *unroll(void *opaque, const Expr *expr) {
    Unroller *unroller = opaque;
    Ir *ir = unroller->context->ir;
    const Expr *result = expr->has_loop ? map_get(&unroller->done, expr) : expr;
    if (result) {
        return result;
    }
    if (expr->op == OP_REDUCE && is_deep_matrix_product(expr)) {
        return expr;
    }
    ExprList terms = expr->op == OP_REDUCE ? terms_of(unroller, expr) : (ExprList){0};
    unroller->context->counts[DID_UNROLLED] += terms.count > 0;
    result = terms.count > 0 ? combine_terms(ir, expr, &terms)
                             : expr_map_operands(ir, expr, unroll, unroller, NULL);
    map_put(ir->arena, &unroller->done, expr, result);
    return result;
}

void unroll_short_reducers(Context *context) {
    Unroller unroller = {.context = context};
    Block nodes = graph_all_nodes(context->ir, context->graph);
    FOR_EACH (node, nodes) {
        if ((*node)->value) {
            (*node)->value = unroll(&unroller, (*node)->value);
        }
    }
    if (context->counts[DID_UNROLLED] > 0) {
        fold_constants(context);
    }
}
