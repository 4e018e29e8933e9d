// Integer operations, whose edge cases machines disagree on or trap on.
//
// An i64 division or shift of two polynomials folds back into a polynomial, and so would come here
// again. The formulas therefore shift and divide only values that have been cast.
#include "passes/expand/expansions.h"

typedef struct {
    Value quotient;
    Value remainder;
} Division;

static bool is_natural(Value a) {
    return !type_is_signed(a.expr->type) || a.expr->range.low >= 0;
}

static bool is_power_of_two(Value a) {
    Bits bits = a.expr->bits;
    return a.expr->op == OP_CONSTANT && is_natural(a) && bits != 0 && (bits & (bits - 1)) == 0;
}

// All ones where `a` is negative, and otherwise 0.
static Value sign_mask(Value a) {
    return NEGATE(convert(a.expr->type, LESS(a, 0)));
}

// Below zero, ~(~a / b) is the quotient that rounds down, so the machine sees no negative number.
// It divides fastest in 32 bits, and turns a constant divisor into a shift or a multiplication.
static Value quotient_by_positive(Value a, Value b) {
    Type type = a.expr->type;
    bool is_small = is_within(a, INT32_MIN, UINT32_MAX) && is_within(b, 0, UINT32_MAX);
    Type work = is_small ? TYPE_U32 : type_unsigned(type);
    Value divisor = b.expr->op == OP_CONSTANT ? CONSTANT(b, work, b.expr->bits) : convert(work, b);
    Value dividend = is_natural(a) ? a : XOR(a, sign_mask(a));
    Value quotient = convert(type, binary(OP_QUOTIENT, convert(work, dividend), divisor));
    return is_natural(a) ? quotient : XOR(quotient, sign_mask(a));
}

static Division divide_by_positive(Value a, Value b) {
    Value quotient = quotient_by_positive(a, b);
    return (Division){quotient, is_power_of_two(b) ? AND(a, b.expr->bits - 1)
                                                   : SUBTRACT(a, MULTIPLY(quotient, b))};
}

static Division divide_by_natural(Value a, Value b) {
    Division division = divide_by_positive(a, MAXIMUM(b, 1));
    return (Division){SELECT(EQUAL(b, 0), 0, division.quotient), division.remainder};
}

// Divides by 1 in place of 0 and -1, which can trap. All three leave no remainder, and their
// quotient is a * b.
static Division divide_by_any(Value a, Value b) {
    Value is_trivial = LESS_EQUAL(ADD(bits_of(b), 1), 2);
    Value divisor = SELECT(is_trivial, 1, b);
    Value quotient = binary(OP_QUOTIENT, a, divisor);
    Value remainder = SUBTRACT(a, MULTIPLY(quotient, divisor));
    Value rounded_up = AND(NOT_EQUAL(remainder, 0), LESS(XOR(remainder, divisor), 0));
    return (Division){
        SELECT(is_trivial, MULTIPLY(quotient, b),
               SUBTRACT(quotient, convert(a.expr->type, rounded_up))),
        SELECT(rounded_up, ADD(remainder, divisor), remainder),
    };
}

static Division divide(Value a, Value b) {
    if (b.expr->range.low > 0) {
        return divide_by_positive(a, b);
    }
    return is_natural(b) ? divide_by_natural(a, b) : divide_by_any(a, b);
}

static Value shift(Opcode op, Value a, Value count) {
    int highest = type_bits(a.expr->type) - 1;
    return is_within(count, 0, highest) ? NATIVE : binary(op, a, AND(count, highest));
}

// Reads the exponent of the nearest f32. With the bit below the leading one cleared, rounding
// cannot reach the next power of two.
static Value integer_log2(Value a) {
    Value positive = bits_of(MAXIMUM(a, 1));
    Value real = convert(TYPE_F32, AND(positive, NOT(SHIFT_RIGHT(positive, 1))));
    return convert(a.expr->type, SUBTRACT(SHIFT_RIGHT(bits_of(real), F32_FRACTION_BITS), F32_BIAS));
}

Value expand_integer(Opcode op, Value a, Value b) {
    switch (op) {
    case OP_DIVIDE:
        return divide(a, b).quotient;
    case OP_MODULO:
        return divide(a, b).remainder;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shift(op, a, b);
    case OP_ABS:
        return is_natural(a) ? a : MAXIMUM(a, NEGATE(a));
    case OP_SIGN:
        return is_natural(a) ? MINIMUM(a, 1) : CLAMP(a, -1, 1);
    case OP_ILOG2:
        return integer_log2(a);
    default:
        return NATIVE;
    }
}
