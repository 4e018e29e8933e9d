// Written by tools/math/fit.py. Polynomials start at their constant term, and errors are the worst
// relative ones in exact arithmetic.
#pragma once

#include <stdint.h>

// exp(r) = 1 + r P(r), within 9.2e-08.
static const double EXP[] = {0.999999702, 0.499991506, 0.166676477, 0.0418978557, 0.00828973018};

// 2^r = 1 + r P(r), within 9.3e-08.
static const double EXP2[] = {0.693147004, 0.240222469, 0.055507116, 0.00967130065, 0.00132692745};

// 2^r = P(r), within 4.0e-11.
static const double PRECISE_EXP2[] = {
    0.99999999996162126,   0.69314718072871551, 0.24022651198754574,    0.055504103528308216,
    0.0096180271727424552, 0.00133339228567194, 0.00015469317322927545, 1.5201900761447906e-05};

// expm1(r) = r + r^2 P(r), within 1.4e-08.
static const double EXPM1[] = {0.49999997, 0.166665465, 0.0416674353, 0.00836625602, 0.00138706388};

// r coth(r) = 1 + r^2 P(r^2), within 2.2e-09.
static const double COTH[] = {0.333332509, -0.0221336801};

// sinh(r) = r + r^3 P(r^2), within 2.4e-08.
static const double SINH[] = {0.166667163, 0.00833027065, 0.000203733405};

// log1p(f) = f + f^2 P(f), within 3.0e-08.
static const double LOG1P[] = {-0.499999911, 0.333339453, -0.250017732, 0.199622348,
                               -0.165703952, 0.149165004, -0.143071741, 0.0873768106};

// log2((1 + s) / (1 - s)) = s P(s^2), within 4.2e-12.
static const double PRECISE_LOG2[] = {2.8853900817900717, 0.96179667335435959, 0.57708358274429883,
                                      0.41167285085211669, 0.34072764847618003};

// sin(r) = r + r^3 P(r^2), within 4.6e-09.
static const double SIN[] = {-0.166666538, 0.00833209511, -0.0001950554};

// cos(r) = 1 + r^2 P(r^2), within 1.5e-10.
static const double COS[] = {-0.5, 0.0416666418, -0.00138871302, 2.44120802e-05};

// tan(r) = r + r^3 P(r^2), within 1.8e-09.
static const double TAN[] = {0.333333552,  0.133324683,     0.0540826805, 0.0211619716,
                             0.0111530554, -0.000318546488, 0.00458001159};

// asin(r) = r + r^3 P(r^2), within 4.9e-09.
static const double ASIN[] = {0.166667521, 0.0749530941, 0.0454691499, 0.0241847783, 0.0421583056};

// atan(r) = r + r^3 P(r^2), within 1.7e-08.
static const double ATAN[] = {-0.333331525,  0.199937686,  -0.142110243,  0.106658928,
                              -0.0755199343, 0.0432094261, -0.0163665209, 0.00292035984};

// erf(a) = 1 - (1 - u / 8)^8, with u = a + a P(a), within 7.7e-09.
static const double ERF[] = {0.128379166,    0.557042778,  0.0167132951,    -0.0527164154,
                             -0.00148932601, 0.0041011665, -0.000710553373, 3.83584193e-05};

// Parts of log(2), the first of 16 bits.
static const double LN2_PARTS[] = {0.693145752, 1.42860677e-06};

// The same of log10(2).
static const double LOG10_OF_2_PARTS[] = {0.30103302, -3.02435546e-06};

// Parts of pi / 2.
static const double HALF_PI_PARTS[] = {1.57079637, -4.37113883e-08, -1.71512451e-15};

// Parts of pi / 2, all but the last of 12 bits.
static const double HALF_PI_SHORT_PARTS[] = {1.57080078, -4.45358455e-06, -8.70613803e-10,
                                             6.22337197e-14};

// 2 / pi in base 2^32, starting with its whole part.
static const uint32_t TWO_OVER_PI_WORDS[] = {0x0,        0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                             0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
