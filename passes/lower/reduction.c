// The reducers as states.
#include "passes/lower/reduction.h"

// Later than every index, so that the empty state loses every tie.
#define NO_INDEX INT64_MAX

static Opcode combining_op(Reducer reducer) {
    static const Opcode OPS[] = {
        [REDUCER_SUM] = OP_ADD, [REDUCER_PROD] = OP_MULTIPLY, [REDUCER_MIN] = OP_MIN,
        [REDUCER_MAX] = OP_MAX, [REDUCER_ARGMIN] = OP_MIN,    [REDUCER_ARGMAX] = OP_MAX,
        [REDUCER_ANY] = OP_OR,  [REDUCER_ALL] = OP_AND,
    };
    return OPS[reducer];
}

Reducer reducer_for(Opcode op) {
    Reducer reducer = REDUCER_SUM;
    while (reducer < REDUCER_ALL && combining_op(reducer) != op) {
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
    const Expr *beyond =
        op == OP_MIN ? expr_binary(ir, OP_LESS, a, b) : expr_binary(ir, OP_LESS, b, a);
    if (!type_is_float(a->type)) {
        return beyond;
    }
    const Expr *only_a_is_nan = expr_binary(ir, OP_AND, expr_unary(ir, OP_ISNAN, a),
                                            expr_unary(ir, OP_NOT, expr_unary(ir, OP_ISNAN, b)));
    return expr_binary(ir, OP_OR, beyond, only_a_is_nan);
}

static void track_index(Ir *ir, Opcode op, Reduction *reduction) {
    reduction->state_count = 2;
    reduction->empty[1] = expr_integer(ir, TYPE_I64, NO_INDEX);
    reduction->left[1] = symbol_state(ir, "at", TYPE_I64);
    reduction->right[1] = symbol_state(ir, "at", TYPE_I64);
    const Expr *a = expr_symbol(ir, reduction->left[0]);
    const Expr *b = expr_symbol(ir, reduction->right[0]);
    const Expr *a_at = expr_symbol(ir, reduction->left[1]);
    const Expr *b_at = expr_symbol(ir, reduction->right[1]);

    const Expr *wins_tie = expr_binary(ir, OP_AND, expr_binary(ir, OP_LESS, b_at, a_at),
                                       expr_unary(ir, OP_NOT, is_more_extreme(ir, op, a, b)));
    const Expr *b_wins = expr_binary(ir, OP_OR, is_more_extreme(ir, op, b, a), wins_tie);
    reduction->combined[0] = expr_select(ir, b_wins, b, a);
    reduction->combined[1] = expr_select(ir, b_wins, b_at, a_at);
    reduction->result = expr_select(ir, expr_binary(ir, OP_EQUAL, a_at, reduction->empty[1]),
                                    expr_integer(ir, TYPE_I64, -1), a_at);
}

Reduction reduction_by(Ir *ir, Opcode op, Type term_type, const char *name) {
    Reduction reduction = {.state_count = 1,
                           .empty = {identity_of(ir, op, term_type)},
                           .left = {symbol_state(ir, name, term_type)},
                           .right = {symbol_state(ir, "term", term_type)}};
    reduction.result = expr_symbol(ir, reduction.left[0]);
    reduction.combined[0] =
        expr_binary(ir, op, reduction.result, expr_symbol(ir, reduction.right[0]));
    return reduction;
}

Reduction reduction_of(Ir *ir, Reducer reducer, Type term_type) {
    Opcode op = combining_op(reducer);
    Reduction reduction = reduction_by(ir, op, term_type, reducer_name(reducer));
    if (reducer == REDUCER_ARGMIN || reducer == REDUCER_ARGMAX) {
        track_index(ir, op, &reduction);
    }
    return reduction;
}
