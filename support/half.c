// Both formats are IEEE layouts that differ only in where the exponent ends.
#include "support/half.h"

#include <math.h>

enum { SIGN_BIT = 0x8000, F16_FRACTION_BITS = 10, BF16_FRACTION_BITS = 7 };

static int exponent_bias(int fraction_bits) {
    return (1 << (14 - fraction_bits)) - 1;
}

static int infinity_bits(int fraction_bits) {
    return SIGN_BIT - (1 << fraction_bits);
}

static int encode_magnitude(long double magnitude, int fraction_bits) {
    int bias = exponent_bias(fraction_bits);
    if (isnan(magnitude)) {
        return infinity_bits(fraction_bits) | 1 << (fraction_bits - 1);
    }
    if (magnitude >= ldexpl(1, bias + 1)) {
        return infinity_bits(fraction_bits);
    }
    int exponent = magnitude < ldexpl(1, 1 - bias) ? 1 - bias : ilogbl(magnitude);
    int significand = (int)nearbyintl(ldexpl(magnitude, fraction_bits - exponent));
    // The significand's leading one, and any carry from rounding, add into the exponent field.
    return ((exponent + bias - 1) << fraction_bits) + significand;
}

static uint16_t encode(long double value, int fraction_bits) {
    int sign = signbit(value) ? SIGN_BIT : 0;
    return (uint16_t)(sign | encode_magnitude(fabsl(value), fraction_bits));
}

static float decode_magnitude(int bits, int fraction_bits) {
    if (bits >= infinity_bits(fraction_bits)) {
        return bits == infinity_bits(fraction_bits) ? INFINITY : NAN;
    }
    int exponent = bits >> fraction_bits ? bits >> fraction_bits : 1;
    int significand = bits - ((exponent - 1) << fraction_bits);
    return ldexpf((float)significand, exponent - exponent_bias(fraction_bits) - fraction_bits);
}

static float decode(uint16_t bits, int fraction_bits) {
    float magnitude = decode_magnitude(bits & ~SIGN_BIT, fraction_bits);
    return bits & SIGN_BIT ? -magnitude : magnitude;
}

uint16_t f16_from_real(long double value) {
    return encode(value, F16_FRACTION_BITS);
}

uint16_t bf16_from_real(long double value) {
    return encode(value, BF16_FRACTION_BITS);
}

float f16_to_float(uint16_t bits) {
    return decode(bits, F16_FRACTION_BITS);
}

float bf16_to_float(uint16_t bits) {
    return decode(bits, BF16_FRACTION_BITS);
}
