// Carries proofs about polynomials over to subscripts that data take part in.
#include "passes/simplify/subscripts.h"

// Neither walk is memoised. Real guards and subscripts are a few operations deep.
enum { DEEPEST_LOOK = 6 };

typedef struct {
    Ir *ir;
    const Facts *facts;
    bool upper; // whether the claim is `value <= limit`, or else `value >= limit`
} Side;

static bool is_exact(const Expr *expr) {
    return expr->poly && range_is_bounded(expr->poly->range);
}

static void learn_comparison(Ir *ir, const Expr *comparison, bool holds, Facts *facts) {
    const Poly *rise =
        poly_subtract(ir, comparison->operands[1]->poly, comparison->operands[0]->poly);
    const Poly *fall = poly_scale(ir, rise, -1);
    if (comparison->op == OP_LESS || comparison->op == OP_LESS_EQUAL) {
        bool is_strict = holds == (comparison->op == OP_LESS);
        PUSH(ir->arena, *facts, poly_offset(ir, holds ? rise : fall, -is_strict));
    } else if (holds == (comparison->op == OP_EQUAL)) {
        PUSH(ir->arena, *facts, rise);
        PUSH(ir->arena, *facts, fall);
    } else if (prove_nonnegative(ir, rise)) {
        PUSH(ir->arena, *facts, poly_offset(ir, rise, -1));
    } else if (prove_nonnegative(ir, fall)) {
        PUSH(ir->arena, *facts, poly_offset(ir, fall, -1));
    }
}

static void learn(Ir *ir, const Expr *condition, bool holds, int depth, Facts *facts) {
    if (depth > DEEPEST_LOOK) {
        return;
    }
    if (condition->op == OP_NOT) {
        learn(ir, condition->operands[0], !holds, depth, facts);
    } else if (condition->op == (holds ? OP_AND : OP_OR)) {
        learn(ir, condition->operands[0], holds, depth + 1, facts);
        learn(ir, condition->operands[1], holds, depth + 1, facts);
    } else if (opcode_is(condition->op, GIVES_BOOL) && is_exact(condition->operands[0]) &&
               is_exact(condition->operands[1])) {
        learn_comparison(ir, condition, holds, facts);
    }
}

Facts facts_at_read(Ir *ir, const Expr *read, const Expr *guard) {
    Facts facts = {0};
    learn(ir, guard, true, 0, &facts);
    // An index that only the guard holds is gone once the guard is, and the read may then move out
    // of that index's loop.
    const SymbolSet *symbols = guard->symbols;
    for (int axis = 0; axis < read->tensor->rank; axis++) {
        symbols = symbols_union(ir, symbols, read_subscripts(read)[axis]->symbols);
    }
    for (int i = 0; i < symbols->count; i++) {
        const Poly *extent = symbols->items[i]->extent;
        if (extent && !poly_is_constant(extent, NULL) && range_is_bounded(extent->range)) {
            PUSH(ir->arena, facts, poly_offset(ir, extent, -1));
        }
    }
    return facts;
}

static bool poly_is_within(Side side, const Poly *value, const Poly *limit) {
    const Poly *margin =
        side.upper ? poly_subtract(side.ir, limit, value) : poly_subtract(side.ir, value, limit);
    return prove_nonnegative_given(side.ir, margin, side.facts);
}

static bool is_within(Side side, const Expr *value, const Poly *limit, int depth);

static bool extreme_is_within(Side side, const Expr *value, const Poly *limit, int depth) {
    const Expr *const *pair = value->operands + value->operand_count - 2;
    bool first = is_within(side, pair[0], limit, depth);
    bool either_will_do = value->op == (side.upper ? OP_MIN : OP_MAX);
    return first == either_will_do ? first : is_within(side, pair[1], limit, depth);
}

static bool remainder_is_within(Side side, const Expr *divisor, const Poly *limit) {
    if (!is_exact(divisor)) {
        return false;
    }
    const Poly *largest = poly_offset(side.ir, divisor->poly, -1);
    return prove_nonnegative_given(side.ir, largest, side.facts) &&
           poly_is_within(side, side.upper ? largest : poly_constant(side.ir, 0), limit);
}

static bool is_within(Side side, const Expr *value, const Poly *limit, int depth) {
    // Only the whole subscript may wrap on the way: inside its tensor, its low bits are all of it.
    if (value->poly && (depth == 0 || is_exact(value))) {
        return poly_is_within(side, value->poly, limit);
    }
    int64_t end = side.upper ? value->range.high : value->range.low;
    if (end != INT64_MIN && end != INT64_MAX &&
        poly_is_within(side, poly_constant(side.ir, end), limit)) {
        return true;
    }
    if (depth > DEEPEST_LOOK) {
        return false;
    }
    if (value->op == OP_MIN || value->op == OP_MAX || value->op == OP_SELECT) {
        return extreme_is_within(side, value, limit, depth + 1);
    }
    return value->op == OP_MODULO && remainder_is_within(side, value->operands[1], limit);
}

const Expr *condition_inside(Ir *ir, const Expr *subscript, const Poly *extent,
                             const Facts *facts) {
    const Poly *zero = poly_constant(ir, 0);
    bool above = is_within((Side){ir, facts, false}, subscript, zero, 0);
    bool below = is_within((Side){ir, facts, true}, subscript, poly_offset(ir, extent, -1), 0);
    // One side says nothing about a value that may have wrapped.
    if (above != below && subscript->poly && !is_exact(subscript)) {
        above = below = false;
    }
    const Expr *always = expr_bool(ir, true);
    const Expr *from =
        above ? always : expr_binary(ir, OP_LESS_EQUAL, expr_poly(ir, zero), subscript);
    const Expr *to = below ? always : expr_binary(ir, OP_LESS, subscript, expr_poly(ir, extent));
    return expr_binary(ir, OP_AND, from, to);
}
