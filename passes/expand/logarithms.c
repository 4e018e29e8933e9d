// The logarithms of f32. All write the argument as 2^exponent * mantissa.
#include "passes/expand/coefficients.h"
#include "passes/expand/expansions.h"

#include <float.h>
#include <math.h>

enum {
    SQRT_HALF_BITS = 0x3f3504f3,
    LEAST_NORMAL_BITS = 1 << F32_FRACTION_BITS,
    SUBNORMAL_SHIFT = 149, // the bits of a subnormal, as an integer, are its value times 2^149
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

// The larger product is exact, so that the logarithm of a power of ten is too.
Value f32_log10(Value x) {
    Factors factors = factorize(x);
    Value of_mantissa = MULTIPLY(log_of_mantissa(factors), M_LOG10E);
    Value small = MULTIPLY_ADD(factors.exponent, LOG10_OF_2_PARTS[1], of_mantissa);
    return or_special(MULTIPLY_ADD(factors.exponent, LOG10_OF_2_PARTS[0], small), x);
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

Pair precise_log2(Value x) {
    Factors factors = factorize(x);
    Value f = SUBTRACT(factors.mantissa, 1);
    Pair s = pair_divide(f, exact_sum(VALUE(2), f));
    Pair of_mantissa = pair_multiply(s, PAIR_POLYNOMIAL(pair_multiply(s, s), PRECISE_LOG2));
    Pair sum = exact_sum(factors.exponent, of_mantissa.high);
    return (Pair){or_special(sum.high, x), ADD(sum.low, of_mantissa.low)};
}
