// Forms every fused multiply-add that there will be. This happens before any tensor is inlined and
// never reaches across one, so a recomputed element has the same bits as a stored one.
#include "passes/simplify/simplify.h"

static const Expr *product_plus(Ir *ir, const Expr *product, bool negated, const Expr *addend) {
    const Expr *factor = product->operands[0];
    return expr_fma(ir, negated ? expr_unary(ir, OP_NEGATE, factor) : factor, product->operands[1],
                    addend);
}

static const Expr *contract_sum(Ir *ir, const Expr *sum) {
    const Expr *a = sum->operands[0];
    const Expr *b = sum->operands[1];
    bool subtracts = sum->op == OP_SUBTRACT;
    // Rounding only one side of `p - p` would leave the rounding error where 0 is expected.
    if (a == b) {
        return sum;
    }
    if (b->op == OP_MULTIPLY) {
        return product_plus(ir, b, subtracts, a);
    }
    if (a->op == OP_MULTIPLY) {
        return product_plus(ir, a, false, subtracts ? expr_unary(ir, OP_NEGATE, b) : b);
    }
    return sum;
}

// Adding -0 changes no value. It marks the place where lowering may add the running sum instead.
static const Expr *contract_reducer(Ir *ir, const Expr *reducer) {
    const Expr *term = reducer->operands[1];
    if (reducer->reducer != REDUCER_SUM || term->op != OP_MULTIPLY) {
        return reducer;
    }
    const Expr *marked = product_plus(ir, term, false, expr_real(ir, term->type, -0.0));
    return expr_rebuild(ir, reducer, (const Expr *[]){reducer->operands[0], marked}, NULL);
}

static const Expr *contract(void *opaque, const Expr *expr) {
    Context *context = opaque;
    const Expr *result = expr;
    if (type_is_float(expr->type) && (expr->op == OP_ADD || expr->op == OP_SUBTRACT)) {
        result = contract_sum(context->ir, expr);
    } else if (type_is_float(expr->type) && expr->op == OP_REDUCE) {
        result = contract_reducer(context->ir, expr);
    } else if (expr->op == OP_FMA &&
               expr->operands[2] == expr_real(context->ir, expr->type, -0.0)) {
        // The user's own must not pass for a mark once it is inlined into a sum.
        return expr_binary(context->ir, OP_MULTIPLY, expr->operands[0], expr->operands[1]);
    }
    context->counts[DID_MULTIPLY_ADD] += result != expr;
    return result;
}

void form_multiply_adds(Context *context) {
    if (context->target->has_fma) {
        rewrite_graph(context, contract);
    }
}
