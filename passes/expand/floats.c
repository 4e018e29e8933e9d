// The float operations that have an exact result.
#include "passes/expand/expansions.h"

#include <float.h>
#include <math.h>

// NaN if `a` is not a constant.
static double known_value(Value a) {
    return a.expr->op == OP_CONSTANT ? bits_to_real(a.expr->type, a.expr->bits) : NAN;
}

// Whether `a` is a constant whose reciprocal is exact, and normal in either float type.
static bool has_exact_reciprocal(Value a) {
    double magnitude = fabs(known_value(a));
    int exponent = 0;
    return magnitude >= FLT_MIN && magnitude <= 1 / FLT_MIN && frexp(magnitude, &exponent) == 0.5;
}

// Gives `b` if either is NaN. This is the shape that x86 has one instruction for.
static Value first_if_beyond(Opcode op, Value a, Value b) {
    return SELECT(op == OP_MIN ? LESS(a, b) : LESS(b, a), a, b);
}

static Value extreme(Opcode op, Value a, Value b) {
    if (!isnan(known_value(a))) {
        return first_if_beyond(op, a, b);
    }
    if (!isnan(known_value(b))) {
        return first_if_beyond(op, b, a);
    }
    return SELECT(unary(OP_ISNAN, a), a, first_if_beyond(op, a, b));
}

// As fmod, but for the sign of a zero. Every step of the short form is exact.
static Value truncated_remainder(Value a, Value b) {
    if (has_exact_reciprocal(b) && fabs(known_value(b)) >= 1) {
        return SUBTRACT(a, MULTIPLY(unary(OP_TRUNC, DIVIDE(a, b)), b));
    }
    return binary(OP_REMAINDER, a, b);
}

static Value modulo(Value a, Value b) {
    Value remainder = truncated_remainder(a, b);
    Value has_wrong_sign = LESS(times_sign(remainder, b), 0);
    return SELECT(has_wrong_sign, ADD(remainder, b), times_sign(ABS(remainder), b));
}

// From `whole` on, floats have no fraction, so adding it leaves the rounding to the machine.
static Value round_to_even(Value a) {
    double whole = a.expr->type == TYPE_F32 ? 1 / FLT_EPSILON : 1 / DBL_EPSILON;
    Value rounded = SUBTRACT(ADD(ABS(a), whole), whole);
    return SELECT(LESS(ABS(a), whole), times_sign(rounded, a), a);
}

static Value round_down(Value a) {
    Value nearest = round_to_even(a);
    return SUBTRACT(nearest, convert(a.expr->type, LESS(a, nearest)));
}

static Value rounding(Opcode op, Value a) {
    switch (op) {
    case OP_FLOOR:
        return round_down(a);
    case OP_CEIL:
        return NEGATE(round_down(NEGATE(a)));
    case OP_TRUNC:
        return times_sign(round_down(ABS(a)), a);
    default:
        return round_to_even(a);
    }
}

Value expand_float(Opcode op, Value a, Value b) {
    switch (op) {
    case OP_DIVIDE:
        return has_exact_reciprocal(b) ? MULTIPLY(a, 1 / known_value(b)) : NATIVE;
    case OP_MODULO:
        return modulo(a, b);
    case OP_MIN:
    case OP_MAX:
        return extreme(op, a, b);
    case OP_SIGN:
        return SELECT(LESS(0, a), 1, SELECT(LESS(a, 0), -1, a));
    case OP_ISNAN:
        return NOT_EQUAL(a, a);
    case OP_ISINF:
        return EQUAL(ABS(a), INFINITY);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_ROUND:
        return a.target->has_rounding ? NATIVE : rounding(op, a);
    default:
        return NATIVE;
    }
}
