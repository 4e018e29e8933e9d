// The logarithms of f32, and pow. All write the argument as 2^exponent * mantissa.
#include "passes/expand/coefficients.h"
#include "passes/expand/expansions.h"

#include <float.h>
#include <math.h>

enum {
    SQRT_HALF_BITS = 0x3f3504f3,
    LEAST_NORMAL_BITS = 1 << F32_FRACTION_BITS,
    SUBNORMAL_SHIFT = 149, // the bits of a subnormal, as an integer, are its value times 2^149
    F64_FRACTION_BITS = 52,
    F64_BIAS = 1023,
};

typedef struct {
    Value exponent;
    Value mantissa; // from sqrt(1 / 2) to sqrt(2), so that an argument near 1 has an exponent of 0
} Factors;

// Of a positive, finite number. A subnormal is given an exponent field below zero.
static Factors factorize(Value x) {
    Value bits = bitcast(TYPE_I32, x);
    Value normalized =
        SUBTRACT(bitcast(TYPE_I32, convert(TYPE_F32, bits)), SUBNORMAL_SHIFT << F32_FRACTION_BITS);
    Value offset =
        SUBTRACT(SELECT(LESS(bits, LEAST_NORMAL_BITS), normalized, bits), SQRT_HALF_BITS);
    return (Factors){
        convert(TYPE_F32, SHIFT_RIGHT(offset, F32_FRACTION_BITS)),
        bitcast(TYPE_F32, ADD(AND(offset, LEAST_NORMAL_BITS - 1), SQRT_HALF_BITS)),
    };
}

static Value small_log1p(Value f) {
    return MULTIPLY_ADD(MULTIPLY(f, f), POLYNOMIAL(f, LOG1P), f);
}

// `usual` where x is positive and finite, and otherwise what any logarithm of x is.
static Value or_special(Value usual, Value x) {
    Value not_positive = SELECT(EQUAL(x, 0), CONSTANT(x, TYPE_F32, -INFINITY), NAN);
    return SELECT(LESS(0, x), SELECT(EQUAL(x, INFINITY), x, usual), not_positive);
}

static Value log_of_mantissa(Factors factors) {
    return small_log1p(SUBTRACT(factors.mantissa, 1));
}

Value f32_log(Value x) {
    Factors factors = factorize(x);
    return or_special(MULTIPLY_ADD(factors.exponent, M_LN2, log_of_mantissa(factors)), x);
}

Value f32_log2(Value x) {
    Factors factors = factorize(x);
    return or_special(MULTIPLY_ADD(log_of_mantissa(factors), M_LOG2E, factors.exponent), x);
}

Value f32_log10(Value x) {
    Factors factors = factorize(x);
    Value of_mantissa = MULTIPLY(log_of_mantissa(factors), M_LOG10E);
    return or_special(MULTIPLY_ADD(factors.exponent, M_LN2 / M_LN10, of_mantissa), x);
}

// What the sum 1 + x loses to rounding is given back to the mantissa, at the mantissa's scale.
Value f32_log1p(Value x) {
    Value sum = ADD(x, 1);
    Value lost = SUBTRACT(x, SUBTRACT(sum, 1));
    Factors factors = factorize(sum);
    Value f = MULTIPLY_ADD(lost, DIVIDE(factors.mantissa, sum), SUBTRACT(factors.mantissa, 1));
    Value usual = MULTIPLY_ADD(factors.exponent, M_LN2, small_log1p(f));
    return SELECT(LESS(ABS(x), FLT_MIN), x, or_special(usual, sum));
}

// An f64 with about 36 good bits, of an f32.
static Value precise_log2(Value x) {
    Factors factors = factorize(x);
    Value mantissa = convert(TYPE_F64, factors.mantissa);
    Value s = DIVIDE(SUBTRACT(mantissa, 1), ADD(mantissa, 1));
    return MULTIPLY_ADD(s, POLYNOMIAL(MULTIPLY(s, s), LOG2_F64),
                        convert(TYPE_F64, or_special(factors.exponent, x)));
}

// An f32, of an f64. The clamp is beyond the range of the one, and well inside that of the other.
static Value precise_exp2(Value x) {
    const double rounder = 0x1.8p52 + F64_BIAS;
    Value clamped = CLAMP(x, -200, 200);
    Value rounded = ADD(clamped, rounder);
    Value r = SUBTRACT(clamped, SUBTRACT(rounded, rounder));
    Value scale = bitcast(TYPE_F64, SHIFT_LEFT(bits_of(rounded), F64_FRACTION_BITS));
    return convert(TYPE_F32, MULTIPLY(MULTIPLY_ADD(POLYNOMIAL(r, EXP2_F64), r, 1), scale));
}

static Value is_whole(Value x) {
    return EQUAL(unary(OP_ROUND, x), x);
}

// The exponent magnifies the logarithm's error up to 150 times, hence f64. That also makes the
// result exact whenever it is an f32, as in pow(3, 4).
Value f32_pow(Value x, Value y) {
    if (y.expr == CONSTANT(y, TYPE_F32, 2).expr) {
        return MULTIPLY(x, x);
    }
    Value magnitude = precise_exp2(MULTIPLY(convert(TYPE_F64, y), precise_log2(ABS(x))));
    // These are 1 even where the product above is 0 * inf, or has a NaN in it.
    Value is_one = OR(OR(EQUAL(y, 0), EQUAL(x, 1)), AND(EQUAL(x, -1), unary(OP_ISINF, y)));
    Value of_whole = SELECT(is_whole(MULTIPLY(y, 0.5)), magnitude, times_sign(magnitude, x));
    Value of_fraction = SELECT(AND(LESS(x, 0), LESS(-INFINITY, x)), NAN, magnitude);
    return SELECT(is_one, 1, SELECT(is_whole(y), of_whole, of_fraction));
}
