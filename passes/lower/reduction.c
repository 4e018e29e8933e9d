// The reducers as states.
#include "passes/lower/reduction.h"

Reducer reducer_for(Opcode op) {
    Reducer reducer = REDUCER_SUM;
    while (reducer < REDUCER_ALL && reducer_op(reducer) != op) {
        reducer++;
    }
    return reducer;
}

const Expr *identity_of(Ir *ir, Opcode op, Type type) {
    if (op == OP_MIN || op == OP_MAX) {
        return expr_constant(ir, type, op == OP_MIN ? bits_highest(type) : bits_lowest(type));
    }
    if (op == OP_AND) {
        return expr_integer(ir, type, type == TYPE_BOOL ? 1 : -1);
    }
    return expr_integer(ir, type, op == OP_MULTIPLY);
}

// A NaN is more extreme than any number.
static const Expr *is_more_extreme(Ir *ir, Opcode op, const Expr *a, const Expr *b) {
    const Expr *is_within =
        op == OP_MIN ? expr_binary(ir, OP_LESS_EQUAL, b, a) : expr_binary(ir, OP_LESS_EQUAL, a, b);
    if (type_is_float(a->type)) {
        is_within = expr_binary(ir, OP_OR, is_within, expr_unary(ir, OP_ISNAN, b));
    }
    return expr_unary(ir, OP_NOT, is_within);
}

// The empty state claims index 0, which is the answer if no term is more extreme than it.
static void track_index(Ir *ir, Opcode op, const Expr *count, Reduction *reduction) {
    Type type = count->range.high <= INT32_MAX ? TYPE_I32 : TYPE_I64;
    reduction->state_count = 2;
    reduction->empty[1] = expr_integer(ir, type, 0);
    reduction->left[1] = symbol_state(ir, "at", type);
    reduction->right[1] = symbol_state(ir, "at", type);
    const Expr *a[] = {expr_symbol(ir, reduction->left[0]), expr_symbol(ir, reduction->left[1])};
    const Expr *b[] = {expr_symbol(ir, reduction->right[0]), expr_symbol(ir, reduction->right[1])};

    const Expr *is_beyond = is_more_extreme(ir, op, b[0], a[0]);
    const Expr *wins_tie = expr_binary(ir, OP_AND, expr_binary(ir, OP_LESS, b[1], a[1]),
                                       expr_unary(ir, OP_NOT, is_more_extreme(ir, op, a[0], b[0])));
    for (int i = 0; i < reduction->state_count; i++) {
        reduction->extended[i] = expr_select(ir, is_beyond, b[i], a[i]);
        reduction->combined[i] =
            expr_select(ir, expr_binary(ir, OP_OR, is_beyond, wins_tie), b[i], a[i]);
    }
    reduction->result = expr_convert(ir, TYPE_I64, a[1]);
    if (count->range.low < 1) {
        const Expr *has_terms = expr_binary(ir, OP_LESS, expr_integer(ir, TYPE_I64, 0), count);
        reduction->result =
            expr_select(ir, has_terms, reduction->result, expr_integer(ir, TYPE_I64, -1));
    }
}

Reduction reduction_by(Ir *ir, Opcode op, Type term_type, const char *name) {
    Reduction reduction = {.state_count = 1,
                           .empty = {identity_of(ir, op, term_type)},
                           .left = {symbol_state(ir, name, term_type)},
                           .right = {symbol_state(ir, "term", term_type)}};
    reduction.result = expr_symbol(ir, reduction.left[0]);
    reduction.combined[0] =
        expr_binary(ir, op, reduction.result, expr_symbol(ir, reduction.right[0]));
    reduction.extended[0] = reduction.combined[0];
    return reduction;
}

Reduction reduction_of(Ir *ir, const Expr *expr) {
    Reducer reducer = expr->reducer;
    Opcode op = reducer_op(reducer);
    Reduction reduction = reduction_by(ir, op, expr->operands[1]->type, reducer_name(reducer));
    if (reducer_gives_index(reducer)) {
        track_index(ir, op, expr->operands[0], &reduction);
    }
    return reduction;
}
