// The fused multiply-add of f32, for a device that promises none. The product of two significands
// has 48 bits, so the sum is made in 64-bit integers, and the conversion back does the one
// rounding.
#include "passes/expand/expansions.h"

#include <math.h>

enum {
    // Both terms are moved up to just below this bit. One that then loses low bits to line up with
    // the other is so much the smaller that only their presence can matter.
    TOP_BIT = 61,
    SIGNIFICAND_BITS = F32_FRACTION_BITS + 1,
    EXPONENT_MASK = 0xff,
};

// significand * 2^exponent, as an i64 and an i32.
typedef struct {
    Value significand;
    Value exponent;
} Scaled;

static Value exponent_field(Value x) {
    return AND(SHIFT_RIGHT(bitcast(TYPE_I32, x), F32_FRACTION_BITS), EXPONENT_MASK);
}

static Value is_normal(Value x) {
    return AND(LESS(0, exponent_field(x)), LESS(exponent_field(x), EXPONENT_MASK));
}

static Scaled take_apart(Value x) {
    int64_t leading_one = INT64_C(1) << F32_FRACTION_BITS;
    Value magnitude = OR(AND(convert(TYPE_I64, bits_of(x)), leading_one - 1), leading_one);
    return (Scaled){SELECT(LESS(x, 0), NEGATE(magnitude), magnitude),
                    SUBTRACT(exponent_field(x), F32_BIAS + F32_FRACTION_BITS)};
}

static Scaled move_up(Scaled x, int bits) {
    return (Scaled){SHIFT_LEFT(x.significand, bits), SUBTRACT(x.exponent, bits)};
}

// The significand for a larger exponent, with its last bit set if any was lost.
static Value line_up(Scaled x, Value exponent) {
    Value distance = convert(TYPE_I64, MINIMUM(SUBTRACT(exponent, x.exponent), TOP_BIT + 1));
    Value kept = SHIFT_RIGHT(x.significand, distance);
    return OR(kept, convert(TYPE_I64, NOT_EQUAL(SHIFT_LEFT(kept, distance), x.significand)));
}

// x * 2^exponent for a normal x. What would be subnormal is 0.
static Value scale(Value x, Value exponent) {
    Value field = ADD(exponent_field(x), exponent);
    Value bits = ADD(bitcast(TYPE_I32, ABS(x)), SHIFT_LEFT(exponent, F32_FRACTION_BITS));
    Value large = SELECT(LESS(field, EXPONENT_MASK), bitcast(TYPE_F32, bits), INFINITY);
    return times_sign(SELECT(LESS(0, field), large, 0), x);
}

static Value fuse_normal_numbers(Scaled a, Scaled b, Scaled c) {
    Scaled product = {MULTIPLY(a.significand, b.significand), ADD(a.exponent, b.exponent)};
    product = move_up(product, TOP_BIT - (2 * SIGNIFICAND_BITS));
    c = move_up(c, TOP_BIT - SIGNIFICAND_BITS);
    Value exponent = MAXIMUM(product.exponent, c.exponent);
    Value sum = convert(TYPE_F32, ADD(line_up(product, exponent), line_up(c, exponent)));
    return SELECT(EQUAL(sum, 0), 0, scale(sum, exponent));
}

// With a zero, a subnormal or a special value, two roundings are as good as one. But a product that
// merely overflows must not cancel an infinite `c`.
Value f32_fma(Value a, Value b, Value c) {
    Value has_normal_factors = AND(is_normal(a), is_normal(b));
    Value unfused = SELECT(AND(has_normal_factors, unary(OP_ISINF, c)), c, ADD(MULTIPLY(a, b), c));
    return SELECT(AND(has_normal_factors, is_normal(c)),
                  fuse_normal_numbers(take_apart(a), take_apart(b), take_apart(c)), unfused);
}
