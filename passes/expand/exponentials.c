// The exponential and hyperbolic functions of f32, and erf.
//
// All but erf write the argument as n log(2) + r, approximate at the small r, and scale by 2^n.
// A NaN passes through the clamps and the polynomial; whatever n it gives does not matter.
#include "passes/expand/coefficients.h"
#include "passes/expand/expansions.h"

#include <math.h>

// Two factors, each with an exponent field of its own, reach from 0 to beyond the largest f32.
enum { TWO_FACTOR_BIAS = 2 * F32_BIAS };

typedef struct {
    Value biased; // a u32 with n + bias in its low bits
    Value r;      // within log(2) / 2 of 0
} Reduction;

static Reduction reduce(Value x, int bias) {
    Value rounded = MULTIPLY_ADD(x, M_LOG2E, F32_ROUNDER + bias);
    Value n = SUBTRACT(rounded, F32_ROUNDER + bias);
    return (Reduction){bits_of(rounded), SUBTRACT_MULTIPLE(x, n, LN2_PARTS)};
}

static Value with_exponent_field(Value field) {
    return bitcast(TYPE_F32, SHIFT_LEFT(field, F32_FRACTION_BITS));
}

// Only the second product rounds, so subnormals and overflow come out right with no test.
static Value scale_in_two_steps(Value a, Value biased) {
    Value half = SHIFT_RIGHT(biased, 1);
    return MULTIPLY(MULTIPLY(a, with_exponent_field(half)),
                    with_exponent_field(SUBTRACT(biased, half)));
}

// At the lower clamps both factors are 0, so exp(-inf) takes no slow step through subnormals.
Value f32_exp(Value x) {
    Reduction reduced = reduce(CLAMP(x, -176, 89), TWO_FACTOR_BIAS);
    Value near_one = MULTIPLY_ADD(POLYNOMIAL(reduced.r, EXP), reduced.r, 1);
    return scale_in_two_steps(near_one, reduced.biased);
}

// Here r is x - n, within 1 / 2 of 0.
static Reduction reduce_in_base_two(Value x) {
    Value clamped = CLAMP(x, -TWO_FACTOR_BIAS, 129);
    Value rounded = ADD(clamped, F32_ROUNDER + TWO_FACTOR_BIAS);
    Value n = SUBTRACT(rounded, F32_ROUNDER + TWO_FACTOR_BIAS);
    return (Reduction){bits_of(rounded), SUBTRACT(clamped, n)};
}

Value f32_exp2(Value x) {
    Reduction reduced = reduce_in_base_two(x);
    Value near_one = MULTIPLY_ADD(POLYNOMIAL(reduced.r, EXP2), reduced.r, 1);
    return scale_in_two_steps(near_one, reduced.biased);
}

Value precise_exp2(Pair x) {
    Reduction reduced = reduce_in_base_two(x.high);
    // Where the result is 0 or infinite, the low part may be huge or NaN.
    Value low = SELECT(LESS(ABS(x.high), TWO_FACTOR_BIAS), x.low, 0);
    Pair near_one = PAIR_POLYNOMIAL(exact_sum(reduced.r, low), PRECISE_EXP2);
    return scale_in_two_steps(ADD(near_one.high, near_one.low), reduced.biased);
}

static Value small_expm1(Value r) {
    return MULTIPLY_ADD(MULTIPLY(r, r), POLYNOMIAL(r, EXPM1), r);
}

// Works on half of the result, because 2^n alone can overflow where the result does not.
Value f32_expm1(Value x) {
    Reduction reduced = reduce(CLAMP(x, -20, 89), F32_BIAS - 1);
    Value scale = with_exponent_field(reduced.biased);
    Value half = MULTIPLY_ADD(scale, small_expm1(reduced.r), SUBTRACT(scale, 0.5));
    return SELECT(LESS(ABS(x), 0x1p-25), x, ADD(half, half));
}

// exp(|x|) / 2, more accurately than f32_exp, since sinh magnifies the error.
static Value half_exp(Value x) {
    Reduction reduced = reduce(MINIMUM(ABS(x), 90), TWO_FACTOR_BIAS - 1);
    return scale_in_two_steps(ADD(small_expm1(reduced.r), 1), reduced.biased);
}

Value f32_sinh(Value x) {
    Value half = half_exp(x);
    Value large = times_sign(SUBTRACT(half, DIVIDE(0.25, half)), x);
    return SELECT(LESS(ABS(x), 1), ODD_POLYNOMIAL(x, SINH), large);
}

Value f32_cosh(Value x) {
    Value half = half_exp(x);
    return ADD(half, DIVIDE(0.25, half));
}

// With |x| = n log(2) / 2 + r and c = r coth(r), exp(2r) is (c + r) / (c - r). So
//     tanh |x| = top / (top + c - r),  where  top = (2^n - 1) / 2 * (c + r) + r.
// That needs one division and a very short polynomial, never cancels, and never exceeds 1.
Value f32_tanh(Value x) {
    const double rounder = F32_ROUNDER + F32_BIAS - 1;
    Value a = MINIMUM(ABS(x), 10);
    Value rounded = MULTIPLY_ADD(a, 2 * M_LOG2E, rounder);
    // One part of log(2) is enough: the error grows with n far more slowly than tanh flattens.
    Value r = MULTIPLY_ADD(SUBTRACT(rounded, rounder), -M_LN2 / 2, a);
    Value square = MULTIPLY(r, r);
    Value c = MULTIPLY_ADD(POLYNOMIAL(square, COTH), square, 1);
    Value factor = SUBTRACT(with_exponent_field(bits_of(rounded)), 0.5);
    Value top = MULTIPLY_ADD(factor, ADD(c, r), r);
    return times_sign(DIVIDE(top, ADD(top, SUBTRACT(c, r))), x);
}

// The eighth root of erfc is close to a short polynomial, 1 - u / 8. Squaring 1 - u / k gives
// 1 - u' / (k / 2) with u' = u - u^2 / 2k, so three squarings leave u = erf, with no cancellation.
Value f32_erf(Value x) {
    Value a = MINIMUM(ABS(x), 4);
    Value u = MULTIPLY_ADD(POLYNOMIAL(a, ERF), a, a);
    for (int k = 8; k > 1; k /= 2) {
        u = MULTIPLY_ADD(MULTIPLY(u, -0.5 / k), u, u);
    }
    return times_sign(u, x);
}
