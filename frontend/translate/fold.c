// Arithmetic on untyped constants.
#include "frontend/translate/value.h"

#include <math.h>

enum { WIDE_BITS = 128 };

typedef double RealFunction(double);

static double sign_of(double x) {
    return x == 0 || isnan(x) ? x : copysign(1, x);
}

static double reciprocal_root(double x) {
    return 1 / sqrt(x);
}

static RealFunction *const REAL_FUNCTIONS[OPCODE_COUNT] = {
    [OP_ABS] = fabs,    [OP_SIGN] = sign_of, [OP_FLOOR] = floor, [OP_CEIL] = ceil,
    [OP_TRUNC] = trunc, [OP_ROUND] = rint,   [OP_SQRT] = sqrt,   [OP_RSQRT] = reciprocal_root,
    [OP_EXP] = exp,     [OP_EXP2] = exp2,    [OP_EXPM1] = expm1, [OP_LOG] = log,
    [OP_LOG2] = log2,   [OP_LOG10] = log10,  [OP_LOG1P] = log1p, [OP_SIN] = sin,
    [OP_COS] = cos,     [OP_TAN] = tan,      [OP_ASIN] = asin,   [OP_ACOS] = acos,
    [OP_ATAN] = atan,   [OP_SINH] = sinh,    [OP_COSH] = cosh,   [OP_TANH] = tanh,
    [OP_ERF] = erf,
};

static double real_modulo(double a, double b) {
    double rest = fmod(a, b);
    if (rest == 0) {
        return copysign(0, b);
    }
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

// A condition gives 0 or 1.
static double fold_reals(Opcode op, double a, double b, double c) {
    switch (op) {
    case OP_NEGATE:
        return -a;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_MODULO:
        return real_modulo(a, b);
    case OP_MIN:
        return isunordered(a, b) ? NAN : fmin(a, b);
    case OP_MAX:
        return isunordered(a, b) ? NAN : fmax(a, b);
    case OP_POW:
        return pow(a, b);
    case OP_ATAN2:
        return atan2(a, b);
    case OP_FMA:
        return fma(a, b, c);
    case OP_LESS:
        return a < b;
    case OP_LESS_EQUAL:
        return a <= b;
    case OP_EQUAL:
        return a == b;
    case OP_NOT_EQUAL:
        return a != b;
    case OP_ISNAN:
        return isnan(a) != 0;
    case OP_ISINF:
        return isinf(a) != 0;
    default:
        return REAL_FUNCTIONS[op](a);
    }
}

static bool divide_down(Opcode op, Wide a, Wide b, Wide *result) {
    *result = 0;
    if (b == 0 || (b == -1 && op == OP_MODULO)) {
        return true;
    }
    if (b == -1) {
        return !__builtin_sub_overflow(0, a, result);
    }
    bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
    *result = op == OP_DIVIDE ? (a / b) - rounded_up : (a % b) + (rounded_up ? b : 0);
    return true;
}

static bool shift(Opcode op, Wide a, Wide count, Wide *result) {
    if (count < 0 || count >= WIDE_BITS) {
        return false;
    }
    *result = op == OP_SHIFT_RIGHT ? a >> count : (Wide)((UnsignedWide)a << count);
    return op == OP_SHIFT_RIGHT || *result >> count == a;
}

static Wide count_bits(Opcode op, Wide a) {
    int ones = 0;
    int highest = 0;
    for (int bit = 0; a > 0; bit++, a >>= 1) {
        ones += (int)(a & 1);
        highest = bit;
    }
    return op == OP_POPCOUNT ? ones : highest;
}

static Wide fold_without_overflow(Opcode op, Wide a, Wide b) {
    switch (op) {
    case OP_NOT:
        return ~a;
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_MIN:
        return a < b ? a : b;
    case OP_MAX:
        return a > b ? a : b;
    case OP_SIGN:
        return (a > 0) - (a < 0);
    case OP_LESS:
        return a < b;
    case OP_LESS_EQUAL:
        return a <= b;
    case OP_EQUAL:
        return a == b;
    case OP_NOT_EQUAL:
        return a != b;
    default:
        return count_bits(op, a);
    }
}

// Gives false if the result has no place in 128 bits.
static bool fold_integers(Opcode op, Wide a, Wide b, Wide *result) {
    switch (op) {
    case OP_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OP_NEGATE:
        return !__builtin_sub_overflow(0, a, result);
    case OP_ABS:
        return !__builtin_mul_overflow(a, a < 0 ? -1 : 1, result);
    case OP_DIVIDE:
    case OP_MODULO:
        return divide_down(op, a, b, result);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shift(op, a, b, result);
    default:
        *result = fold_without_overflow(op, a, b);
        return true;
    }
}

static double real_of(const Untyped *constant) {
    return type_is_float(constant->fallback) ? constant->real : (double)constant->integer;
}

static Value fold_as_reals(const Builder *builder, Operation operation, const Value *operands) {
    double reals[3] = {0};
    for (int i = 0; i < opcode_facts(operation.op)->operand_count; i++) {
        reals[i] = real_of(operands[i].untyped);
    }
    double result = fold_reals(operation.op, reals[0], reals[1], reals[2]);
    if (opcode_is(operation.op, GIVES_BOOL)) {
        return typed_value(expr_bool(builder->ir, result != 0), operation.whole);
    }
    // Machines differ in the sign of the NaN that they make, and a module must not.
    return real_value(builder, isnan(result) ? NAN : result, operation.whole);
}

static Value fold_as_integers(const Builder *builder, Operation operation, const Value *operands) {
    Opcode op = operation.op;
    const Untyped *a = operands[0].untyped;
    const Untyped *b = operands[opcode_facts(op)->operand_count - 1].untyped;
    Wide result = 0;
    if (!fold_integers(op, a->integer, b->integer, &result)) {
        report_error(builder->reporter, operation.sign,
                     "this '%s' leaves the 128 bits in which constants are computed",
                     operation.spelling);
        return (Value){0};
    }
    if (opcode_is(op, GIVES_BOOL)) {
        return typed_value(expr_bool(builder->ir, result != 0), operation.whole);
    }
    Untyped fields = *integer_value(builder, result, operation.whole).untyped;
    bool is_bitwise = op == OP_AND || op == OP_OR || op == OP_XOR || op == OP_SHIFT_LEFT;
    fields.is_complement =
        result < 0 && (op == OP_NOT || (is_bitwise && (a->is_complement || b->is_complement)));
    return untyped_value(builder, fields);
}

Value fold_operation(const Builder *builder, Operation operation, const Value *operands,
                     bool is_real) {
    return is_real ? fold_as_reals(builder, operation, operands)
                   : fold_as_integers(builder, operation, operands);
}
