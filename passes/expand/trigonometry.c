// The trigonometric functions of f32, and their inverses.
#include "passes/expand/coefficients.h"
#include "passes/expand/expansions.h"

#include <math.h>

// The largest angles, in radians, that a few parts of pi / 2 can reduce. With fused multiply-adds
// the limit is that the multiple must be found to within 0.01. Without, its products with the
// parts must be exact, so it may have 12 bits.
#define FUSED_ANGLE_LIMIT 0x1p17
#define UNFUSED_ANGLE_LIMIT 0x1p12

enum {
    WORD_BITS = 32,
    // Of 2 / pi, a large angle needs 96 bits, which end at bit (exponent field - WINDOW_OFFSET).
    WINDOW_OFFSET = F32_BIAS + F32_FRACTION_BITS + 2 - 3 * WORD_BITS,
    FIRST_WINDOW_WORD = 2, // where that end lies for the smallest of the large angles
    LAST_WINDOW_WORD = 6,  // and for the largest f32
};

// The angle quarters * pi / 2 + r.
typedef struct {
    Value quarters; // a u32, of which the low two bits count
    Value r;        // within pi / 4 of 0, or nearly
} Angle;

// The 32 bits of 2 / pi that end `words_before` words before bit `end` of its fraction, as a u64.
static Value window_word(Value end, int words_before) {
    Value pair = VALUE(0);
    for (int word = FIRST_WINDOW_WORD; word <= LAST_WINDOW_WORD; word++) {
        const uint32_t *words = &TWO_OVER_PI_WORDS[word - words_before];
        Value bits = CONSTANT(end, TYPE_U64, (uint64_t)words[0] << WORD_BITS | words[1]);
        pair = SELECT(LESS_EQUAL(word * WORD_BITS, end), bits, pair);
    }
    return SHIFT_RIGHT(SHIFT_LEFT(pair, convert(TYPE_U64, AND(end, WORD_BITS - 1))), WORD_BITS);
}

// a * 2 / pi modulo 4, in units of 2^-62, by the method of Payne and Hanek: the bits of 2 / pi
// before the window add only whole turns, and those after it too little to matter.
static Value exact_quarters(Value a) {
    Value end = SUBTRACT(SHIFT_RIGHT(bits_of(a), F32_FRACTION_BITS), WINDOW_OFFSET);
    Value fraction = AND(bits_of(a), (1 << F32_FRACTION_BITS) - 1);
    Value significand = convert(TYPE_U64, OR(fraction, 1 << F32_FRACTION_BITS));
    Value high = SHIFT_LEFT(MULTIPLY(significand, window_word(end, 2)), WORD_BITS);
    Value low = SHIFT_RIGHT(MULTIPLY(significand, window_word(end, 0)), WORD_BITS);
    return ADD(ADD(high, MULTIPLY(significand, window_word(end, 1))), low);
}

// Multiplies by pi / 2 in fixed point, so that the only rounding is the conversion's.
static Angle reduce_large(Value a) {
    const int64_t half_pi = llround(M_PI_2 * 0x1p30);
    Value quarters = exact_quarters(a);
    Value nearest = SHIFT_RIGHT(ADD(quarters, UINT64_C(1) << 61), 62);
    Value rest = bitcast(TYPE_I64, SHIFT_LEFT(quarters, 2));
    Value r = ADD(MULTIPLY(SHIFT_RIGHT(rest, WORD_BITS), half_pi),
                  SHIFT_RIGHT(MULTIPLY(AND(rest, UINT32_MAX), half_pi), WORD_BITS));
    return (Angle){convert(TYPE_U32, nearest), MULTIPLY(convert(TYPE_F32, r), 0x1p-62)};
}

static Angle reduce_small(Value a) {
    Value rounded = MULTIPLY_ADD(a, M_2_PI, F32_ROUNDER);
    Value n = SUBTRACT(rounded, F32_ROUNDER);
    return (Angle){bits_of(rounded), a.target->has_fma
                                         ? SUBTRACT_MULTIPLE(a, n, HALF_PI_PARTS)
                                         : SUBTRACT_MULTIPLE(a, n, HALF_PI_SHORT_PARTS)};
}

// Reduces |x|. The slow way is a loop of one pass or none, so only large angles pay for it. It
// reads the angle from the loop's state, which keeps its work from being moved out.
static Angle reduce(Value x) {
    Ir *ir = x.ir;
    Value a = ABS(x);
    double limit = x.target->has_fma ? FUSED_ANGLE_LIMIT : UNFUSED_ANGLE_LIMIT;
    Value is_large = AND(LESS(limit, a), LESS(a, INFINITY));
    const Symbol *symbols[] = {symbol_state(ir, "quarters", TYPE_U32),
                               symbol_state(ir, "angle", TYPE_F32)};
    Angle small = reduce_small(a);
    Angle large = reduce_large(wrap(x, expr_symbol(ir, symbols[1])));
    const Expr *initial[] = {small.quarters.expr, SELECT(is_large, a, small.r).expr};
    const Expr *steps[] = {large.quarters.expr, large.r.expr};
    const Expr *loop =
        expr_loop(ir, symbol_index(ir, "large_angle", NULL), convert(TYPE_I64, is_large).expr,
                  (States){LENGTH(symbols), symbols, initial, steps}, expr_bool(ir, false));
    return (Angle){wrap(x, expr_loop_result(ir, loop, 0)), wrap(x, expr_loop_result(ir, loop, 1))};
}

static Value is_odd(Value quarters) {
    return NOT_EQUAL(AND(quarters, 1), 0);
}

static Value sine(Value quarters, Value r) {
    Value square = MULTIPLY(r, r);
    Value cosine = MULTIPLY_ADD(POLYNOMIAL(square, COS), square, 1);
    Value half_turn_sign = SHIFT_LEFT(quarters, WORD_BITS - 2);
    return times_sign(SELECT(is_odd(quarters), cosine, ODD_POLYNOMIAL(r, SIN)), half_turn_sign);
}

Value f32_sin(Value x) {
    Angle angle = reduce(x);
    return times_sign(sine(angle.quarters, angle.r), x);
}

Value f32_cos(Value x) {
    Angle angle = reduce(x);
    return sine(ADD(angle.quarters, 1), angle.r);
}

Value f32_tan(Value x) {
    Angle angle = reduce(x);
    Value tangent = ODD_POLYNOMIAL(angle.r, TAN);
    return times_sign(SELECT(is_odd(angle.quarters), DIVIDE(-1, tangent), tangent), x);
}

static Value is_near_zero(Value x) {
    return LESS(ABS(x), 0.5);
}

// asin |x| near zero. Elsewhere asin sqrt((1 - |x|) / 2), which is half of acos |x|.
static Value reduced_asin(Value x) {
    Value square = SELECT(is_near_zero(x), MULTIPLY(x, x), MULTIPLY_ADD(ABS(x), -0.5, 0.5));
    Value r = SELECT(is_near_zero(x), ABS(x), unary(OP_SQRT, square));
    return MULTIPLY_ADD(MULTIPLY(r, square), POLYNOMIAL(square, ASIN), r);
}

Value f32_asin(Value x) {
    Value reduced = reduced_asin(x);
    return times_sign(SELECT(is_near_zero(x), reduced, MULTIPLY_ADD(reduced, -2, M_PI_2)), x);
}

Value f32_acos(Value x) {
    Value reduced = reduced_asin(x);
    Value twice = ADD(reduced, reduced);
    return SELECT(is_near_zero(x), SUBTRACT(M_PI_2, times_sign(reduced, x)),
                  SELECT(LESS(x, 0), SUBTRACT(M_PI, twice), twice));
}

// The angle of a line, from the lesser of its slope and its slope's reciprocal.
static Value first_quadrant_angle(Value ratio, Value is_steep) {
    Value angle = ODD_POLYNOMIAL(ratio, ATAN);
    return SELECT(is_steep, SUBTRACT(M_PI_2, angle), angle);
}

Value f32_atan(Value x) {
    Value is_steep = LESS(1, ABS(x));
    Value ratio = SELECT(is_steep, DIVIDE(1, ABS(x)), ABS(x));
    return times_sign(first_quadrant_angle(ratio, is_steep), x);
}

Value f32_atan2(Value y, Value x) {
    Value rise = ABS(y);
    Value run = ABS(x);
    Value is_steep = LESS(run, rise);
    Value quotient = DIVIDE(SELECT(is_steep, run, rise), SELECT(is_steep, rise, run));
    // Two zeros lie along the axis, and two infinities along the diagonal.
    Value ratio = SELECT(EQUAL(rise, run), convert(TYPE_F32, LESS(0, run)), quotient);
    Value angle = first_quadrant_angle(ratio, is_steep);
    Value is_leftward = LESS(bitcast(TYPE_I32, x), 0);
    return times_sign(SELECT(is_leftward, SUBTRACT(M_PI, angle), angle), y);
}
