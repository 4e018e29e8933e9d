// Conversions between any two element types, from the few that every machine has.
//
// The 16-bit floats are reached through f32. Rounding twice can differ from rounding once, so
// the first step "rounds to odd": it truncates, and sets the last bit if anything was lost.
#include "passes/expand/expansions.h"

#include <float.h>
#include <math.h>

enum {
    BF16_DROPPED_BITS = 16, // of an f32
    BF16_QUIET_BIT = 0x40,
    F16_DROPPED_BITS = 13,
    F16_SIGN_BIT = 0x8000,
    F16_LEAST_NORMAL_BITS = 0x0400,
    F16_INFINITY_BITS = 0x7c00,
    F16_NAN_BITS = 0x7e00,
    F16_REBIAS = (F32_BIAS - 15) << F32_FRACTION_BITS, // between the two exponent fields
    ODD_ROUNDING_BITS = 10, // the least to keep on the way to bf16: its own 8, and 2 more
};

static Value f32_from_bf16(Value a) {
    return bitcast(TYPE_F32, SHIFT_LEFT(convert(TYPE_U32, bits_of(a)), BF16_DROPPED_BITS));
}

static Value f32_from_f16(Value a) {
    Value bits = convert(TYPE_I32, bits_of(a));
    Value magnitude = AND(bits, F16_SIGN_BIT - 1);
    Value normal = ADD(SHIFT_LEFT(magnitude, F16_DROPPED_BITS), F16_REBIAS);
    Value subnormal = bitcast(TYPE_I32, MULTIPLY(convert(TYPE_F32, magnitude), 0x1p-24));
    Value finite = SELECT(LESS(magnitude, F16_LEAST_NORMAL_BITS), subnormal, normal);
    Value any = SELECT(LESS(magnitude, F16_INFINITY_BITS), finite, OR(normal, F32_INFINITY_BITS));
    return bitcast(TYPE_F32, OR(any, SHIFT_LEFT(AND(bits, F16_SIGN_BIT), 16)));
}

// Rounds to nearest even. A carry runs into the exponent, as it should.
static Value drop_bits(Value bits, int count) {
    Value is_odd = AND(SHIFT_RIGHT(bits, count), 1);
    return SHIFT_RIGHT(ADD(ADD(bits, (1 << (count - 1)) - 1), is_odd), count);
}

static Value bf16_from_f32(Value a) {
    Value nan = OR(SHIFT_RIGHT(bits_of(a), BF16_DROPPED_BITS), BF16_QUIET_BIT);
    Value bits = SELECT(unary(OP_ISNAN, a), nan, drop_bits(bits_of(a), BF16_DROPPED_BITS));
    return bitcast(TYPE_BF16, convert(TYPE_U16, bits));
}

static Value f16_from_f32(Value a) {
    Value magnitude = ABS(a);
    Value rebiased = SUBTRACT(bitcast(TYPE_I32, magnitude), F16_REBIAS);
    Value normal = MINIMUM(drop_bits(rebiased, F16_DROPPED_BITS), F16_INFINITY_BITS);
    // Just above 0.5 the f32 values are spaced like the subnormal f16 values.
    Value subnormal = bitcast(TYPE_I32, ADD(magnitude, 0.5));
    Value number = SELECT(LESS(magnitude, 0x1p-14), subnormal, normal);
    Value sign = AND(SHIFT_RIGHT(bitcast(TYPE_I32, a), 16), F16_SIGN_BIT);
    Value bits = OR(SELECT(unary(OP_ISNAN, a), F16_NAN_BITS, number), sign);
    return bitcast(TYPE_F16, convert(TYPE_U16, bits));
}

static Value odd_f32_from_f64(Value a) {
    Value nearest = convert(TYPE_F32, a);
    Value back = convert(TYPE_F64, nearest);
    Value truncated = SUBTRACT(bits_of(nearest), convert(TYPE_U32, LESS(ABS(a), ABS(back))));
    return bitcast(TYPE_F32, OR(truncated, convert(TYPE_U32, NOT_EQUAL(a, back))));
}

// Drops enough low bits for an f32 to hold the rest, in a few coarse steps.
static Value odd_f32_from_integer(Value a) {
    Value magnitude = bits_of(ABS(a));
    Value mask = VALUE(0);
    int step = FLT_MANT_DIG - ODD_ROUNDING_BITS;
    int width = magnitude.expr->type == TYPE_U64 ? 64 : 32;
    for (int dropped = step; dropped + ODD_ROUNDING_BITS < width; dropped += step) {
        Value is_long = LESS_EQUAL(UINT64_C(1) << (dropped + ODD_ROUNDING_BITS), magnitude);
        mask =
            SELECT(is_long, CONSTANT(a, magnitude.expr->type, (UINT64_C(1) << dropped) - 1), mask);
    }
    Value carry = ADD(AND(magnitude, mask), mask);
    Value odd = convert(TYPE_F32, AND(OR(magnitude, carry), NOT(mask)));
    return SELECT(LESS(a, 0), NEGATE(odd), odd);
}

static Value to_short_float(Type type, Value a) {
    Type from = a.expr->type;
    if (from == TYPE_F32) {
        if (type == TYPE_BF16) {
            return bf16_from_f32(a);
        }
        return a.target->has_f16_conversion ? NATIVE : f16_from_f32(a);
    }
    if (from == TYPE_F64) {
        return convert(type, odd_f32_from_f64(a));
    }
    // An integer that f32 has to round is beyond f16 either way.
    bool rounds_once = type == TYPE_F16 || is_within(a, -(1 << FLT_MANT_DIG), 1 << FLT_MANT_DIG);
    return convert(type, rounds_once ? convert(TYPE_F32, a) : odd_f32_from_integer(a));
}

static Value from_short_float(Type type, Value a) {
    if (type != TYPE_F32) {
        return convert(type, convert(TYPE_F32, a));
    }
    if (a.expr->type == TYPE_BF16) {
        return f32_from_bf16(a);
    }
    return a.target->has_f16_conversion ? NATIVE : f32_from_f16(a);
}

// The lowest integer is always a float, but the highest may lie between `below` and `beyond`.
static Value integer_from_float(Type type, Value a) {
    double beyond = ldexp(1, type_bits(type) - type_is_signed(type));
    double below = a.expr->type == TYPE_F32 ? nextafterf((float)beyond, 0) : nextafter(beyond, 0);
    Value number = SELECT(unary(OP_ISNAN, a), 0, a);
    Value inside = CLAMP(number, type_is_signed(type) ? -beyond : 0, below);
    Value whole = wrap(a, expr_cast(a.ir, OP_TO_INTEGER, type_widened(type), inside.expr));
    bool reaches_highest = beyond - below <= 1;
    return reaches_highest ? convert(type, whole)
                           : SELECT(LESS_EQUAL(beyond, a), bits_highest(type), whole);
}

// Of the integer types, vector units convert only i32 in one instruction.
static Value float_from_integer(Type type, Value a) {
    bool fits_i32 = type_bits(a.expr->type) < 32 || is_within(a, INT32_MIN, INT32_MAX);
    return fits_i32 && a.expr->type != TYPE_I32 ? convert(type, convert(TYPE_I32, a)) : NATIVE;
}

static bool is_short_float(Type type) {
    return type == TYPE_F16 || type == TYPE_BF16;
}

Value expand_conversion(Type type, Value a) {
    Type from = a.expr->type;
    if (from == type) {
        return a;
    }
    if (is_short_float(from)) {
        return from_short_float(type, a);
    }
    if (type == TYPE_BOOL) {
        return NOT_EQUAL(convert(type_widened(from), a), 0);
    }
    if (!type_is_float(type)) {
        return type_is_float(from) ? integer_from_float(type, a) : NATIVE;
    }
    if (from == TYPE_BOOL) {
        return SELECT(a, CONSTANT(a, type, 1), 0);
    }
    if (is_short_float(type)) {
        return to_short_float(type, a);
    }
    return type_is_float(from) ? NATIVE : float_from_integer(type, a);
}
