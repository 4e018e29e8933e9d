// The table of functions. The references are the C library's, in double precision.
#include "tools/math/functions.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static double reciprocal_sqrt(double x) {
    return 1 / sqrt(x);
}

static double sign_of(double x) {
    return x == 0 || isnan(x) ? x : copysign(1, x);
}

static double uniform(Random *random, double low, double high) {
    return low + (high - low) * erand48(random->state);
}

static float any_bits(Random *random) {
    int32_t bits = (int32_t)jrand48(random->state);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double either_sign(Random *random, double magnitude) {
    return copysign(magnitude, uniform(random, -1, 1));
}

// Nearly all pairs of random bits overflow or underflow, so most exponents are chosen to put the
// result somewhere from below the subnormals to above the largest f32.
static void draw_power(Random *random, float *x, float *y) {
    double result_log2 = uniform(random, -152, 130);
    switch ((int)uniform(random, 0, 4)) {
    case 0:
        *x = any_bits(random);
        *y = any_bits(random);
        break;
    case 1:
        *x = fabsf(any_bits(random));
        *y = (float)(result_log2 / log2f(*x));
        break;
    case 2: // a base near 1, where the exponent magnifies the logarithm's error most
        *x = (float)(1 + either_sign(random, exp2(uniform(random, -24, -1))));
        *y = (float)(result_log2 / log2f(*x));
        break;
    default: // a whole exponent, which allows a negative base
        *x = (float)either_sign(random, exp2(uniform(random, -4, 4)));
        *y = (float)round(result_log2 / log2f(fabsf(*x)));
    }
}

// Slopes near 1, slopes down to where the angle equals the slope, and any at all.
static void draw_direction(Random *random, float *y, float *x) {
    static const double OCTAVES[] = {2, 16, 280};
    double octaves = OCTAVES[(int)uniform(random, 0, 3)];
    *y = any_bits(random);
    *x = (float)either_sign(random, *y * exp2(uniform(random, -octaves, octaves)));
}

#define UNARY(spelling, reference, its_symmetry, from, to)                                         \
    {.name = spelling, .unary = reference, .symmetry = its_symmetry, .low = from, .high = to}

static const Function FUNCTIONS[] = {
    UNARY("exp", exp, ASYMMETRIC, -200, 200),
    UNARY("exp2", exp2, ASYMMETRIC, -200, 200),
    UNARY("expm1", expm1, ASYMMETRIC, -200, 200),
    UNARY("log", log, ASYMMETRIC, -FLT_TRUE_MIN, FLT_MAX),
    UNARY("log2", log2, ASYMMETRIC, -FLT_TRUE_MIN, FLT_MAX),
    UNARY("log10", log10, ASYMMETRIC, -FLT_TRUE_MIN, FLT_MAX),
    UNARY("log1p", log1p, ASYMMETRIC, -2, FLT_MAX),
    UNARY("rsqrt", reciprocal_sqrt, ASYMMETRIC, -FLT_TRUE_MIN, FLT_MAX),
    UNARY("sinh", sinh, ODD, -200, 200),
    UNARY("cosh", cosh, EVEN, -200, 200),
    UNARY("tanh", tanh, ODD, -200, 200),
    UNARY("erf", erf, ODD, -200, 200),
    UNARY("sin", sin, ODD, -FLT_MAX, FLT_MAX),
    UNARY("cos", cos, EVEN, -FLT_MAX, FLT_MAX),
    UNARY("tan", tan, ODD, -FLT_MAX, FLT_MAX),
    UNARY("asin", asin, ODD, -2, 2),
    UNARY("acos", acos, ASYMMETRIC, -2, 2),
    UNARY("atan", atan, ODD, -0x1p60F, 0x1p60F),
    UNARY("sqrt", sqrt, ASYMMETRIC, -FLT_TRUE_MIN, FLT_MAX),
    UNARY("floor", floor, ASYMMETRIC, -FLT_MAX, FLT_MAX),
    UNARY("ceil", ceil, ASYMMETRIC, -FLT_MAX, FLT_MAX),
    UNARY("trunc", trunc, ODD, -FLT_MAX, FLT_MAX),
    UNARY("round", nearbyint, ODD, -FLT_MAX, FLT_MAX),
    UNARY("abs", fabs, EVEN, -FLT_MAX, FLT_MAX),
    UNARY("sign", sign_of, ODD, -FLT_MAX, FLT_MAX),
    {.name = "pow", .binary = pow, .draw = draw_power},
    {.name = "atan2", .binary = atan2, .draw = draw_direction},
};

const Function *function_at(size_t index) {
    return index < sizeof FUNCTIONS / sizeof *FUNCTIONS ? &FUNCTIONS[index] : NULL;
}
