// Only operations with one right answer are evaluated here. The rest are left for the target, whose
// answer might differ from the host's in the last bits.
#include "passes/simplify/evaluate.h"

#include <math.h>

static bool compare(Opcode op, bool less, bool equal) {
    switch (op) {
    case OP_LESS:
        return less;
    case OP_LESS_EQUAL:
        return less || equal;
    default:
        return equal == (op == OP_EQUAL);
    }
}

// Doing these in f64 and then rounding to f32 gives the same bits as rounding once.
static bool evaluate_real(Opcode op, Type type, double a, double b, Bits *result) {
    double value = 0;
    switch (op) {
    case OP_NEGATE:
        value = -a;
        break;
    case OP_ADD:
        value = a + b;
        break;
    case OP_SUBTRACT:
        value = a - b;
        break;
    case OP_MULTIPLY:
        value = a * b;
        break;
    case OP_DIVIDE:
        value = a / b;
        break;
    case OP_SQRT:
        value = sqrt(a);
        break;
    default:
        *result = compare(op, a < b, a == b);
        return opcode_is(op, GIVES_BOOL) && opcode_facts(op)->operand_count == 2;
    }
    *result = bits_from_real(type, value);
    return !isnan(value);
}

static bool evaluate_wrapping(Opcode op, Type type, Bits a, Bits b, Bits *result) {
    int64_t exact = 0;
    int count = (int)(b & (Bits)(type_bits(type) - 1));
    switch (op) {
    case OP_NEGATE:
        *result = -a;
        return true;
    case OP_ADD:
        *result = a + b;
        return true;
    case OP_SUBTRACT:
        *result = a - b;
        return true;
    case OP_MULTIPLY:
        *result = a * b;
        return true;
    case OP_AND:
        *result = a & b;
        return true;
    case OP_OR:
        *result = a | b;
        return true;
    case OP_XOR:
        *result = a ^ b;
        return true;
    case OP_SHIFT_LEFT:
        *result = a << count;
        return true;
    case OP_SHIFT_RIGHT:
        *result = type_is_signed(type) ? (Bits)((int64_t)a >> count) : a >> count;
        return true;
    default:
        if (type == TYPE_U64 || !integer_apply(op, (int64_t)a, (int64_t)b, &exact)) {
            return false;
        }
        *result = (Bits)exact;
        return true;
    }
}

static bool evaluate_integer(Opcode op, Type type, Bits a, Bits b, Bits *result) {
    if (opcode_is(op, GIVES_BOOL)) {
        *result = compare(op, type_is_signed(type) ? (int64_t)a < (int64_t)b : a < b, a == b);
        return true;
    }
    bool is_known = evaluate_wrapping(op, type, a, b, result);
    *result = bits_from_integer(type, *result);
    return is_known;
}

static bool evaluate_conversion(Type from, Type to, Bits bits, Bits *result) {
    if (type_is_float(from)) {
        double value = bits_to_real(from, bits);
        *result = type_is_float(to) ? bits_from_real(to, value) : 0;
        return type_is_float(to) && !isnan(value);
    }
    __int128 value = type_is_signed(from) ? (__int128)(int64_t)bits : (__int128)bits;
    *result = type_is_float(to) ? bits_from_whole(to, value) : bits_from_integer(to, bits);
    return true;
}

bool evaluate_exactly(const Expr *expr, Bits *result) {
    Type type = expr->operands[0]->type;
    Bits a = expr->operands[0]->bits;
    Bits b = expr->operands[expr->operand_count - 1]->bits;
    *result = 0;
    if (expr->op == OP_CONVERT) {
        return evaluate_conversion(type, expr->type, a, result);
    }
    if (!opcode_is(expr->op, ON_ANY)) {
        return false;
    }
    if (type_is_float(type)) {
        return evaluate_real(expr->op, type, bits_to_real(type, a), bits_to_real(type, b), result);
    }
    return evaluate_integer(expr->op, type, a, b, result);
}
