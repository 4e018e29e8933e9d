// pow of f32, as 2^(y log2 |x|), with the signs and special values of Annex F.
#include "passes/expand/expansions.h"

#include <math.h>

static Value is_whole(Value x) {
    return EQUAL(unary(OP_ROUND, x), x);
}

// The product magnifies the logarithm's error up to 150 times, hence the pairs. They also make the
// result exact whenever it is an f32, as in pow(3, 4).
Value f32_pow(Value x, Value y) {
    if (y.expr == CONSTANT(y, TYPE_F32, 2).expr) {
        return MULTIPLY(x, x);
    }
    Value magnitude = precise_exp2(pair_scale(precise_log2(ABS(x)), y));
    // These are 1 even where the product above is 0 * inf, or has a NaN in it.
    Value is_one = OR(OR(EQUAL(y, 0), EQUAL(x, 1)), AND(EQUAL(x, -1), unary(OP_ISINF, y)));
    Value of_whole = SELECT(is_whole(MULTIPLY(y, 0.5)), magnitude, times_sign(magnitude, x));
    Value of_fraction = SELECT(AND(LESS(x, 0), LESS(-INFINITY, x)), NAN, magnitude);
    return SELECT(is_one, 1, SELECT(is_whole(y), of_whole, of_fraction));
}
