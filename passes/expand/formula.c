// Gives plain numbers their types, and hands the rest to the expression constructors.
#include "passes/expand/formula.h"

Value value_itself(Value value) {
    return value;
}

Value value_of_real(double real) {
    return (Value){.real = real};
}

Value value_of_integer(int64_t integer) {
    return (Value){.real = (double)integer, .integer = (uint64_t)integer};
}

Value value_of_unsigned(uint64_t integer) {
    return (Value){.real = (double)integer, .integer = integer};
}

Value wrap(Value beside, const Expr *expr) {
    return (Value){.ir = beside.ir, .target = beside.target, .expr = expr};
}

Value constant(Value beside, Type type, Value number) {
    Bits bits = type_is_float(type) ? bits_from_real(type, number.real)
                                    : bits_from_integer(type, number.integer);
    return wrap(beside, expr_constant(beside.ir, type, bits));
}

// Makes a plain number a constant of the model's type.
static Value typed_like(Value model, Value value) {
    if (value.expr) {
        return value;
    }
    if (!model.expr) {
        __builtin_trap(); // no formula has an operation on plain numbers alone
    }
    return constant(model, model.expr->type, value);
}

Value unary(Opcode op, Value a) {
    return wrap(a, expr_unary(a.ir, op, a.expr));
}

Value binary(Opcode op, Value a, Value b) {
    a = typed_like(b, a);
    return wrap(a, expr_binary(a.ir, op, a.expr, typed_like(a, b).expr));
}

Value choose(Value condition, Value a, Value b) {
    a = typed_like(b, a);
    return wrap(a, expr_select(a.ir, condition.expr, a.expr, typed_like(a, b).expr));
}

Value multiply_add(Value a, Value b, Value c) {
    a = typed_like(b, a);
    if (!a.target->has_fma) {
        return ADD(MULTIPLY(a, b), c);
    }
    return wrap(a, expr_fma(a.ir, a.expr, typed_like(a, b).expr, typed_like(a, c).expr));
}

Value convert(Type type, Value a) {
    return wrap(a, expr_convert(a.ir, type, a.expr));
}

Value bitcast(Type type, Value a) {
    return wrap(a, expr_cast(a.ir, OP_BITCAST, type, a.expr));
}

Value bits_of(Value a) {
    return bitcast(type_unsigned(a.expr->type), a);
}

Value times_sign(Value magnitude, Value sign) {
    Type type = magnitude.expr->type;
    Value sign_bit = AND(bits_of(sign), UINT64_C(1) << (type_bits(type) - 1));
    return bitcast(type, XOR(bits_of(magnitude), sign_bit));
}

Value polynomial(Value x, const double *coefficients, int count) {
    Value sum = VALUE(coefficients[count - 1]);
    for (int i = count - 2; i >= 0; i--) {
        sum = MULTIPLY_ADD(sum, x, coefficients[i]);
    }
    return sum;
}

Value odd_polynomial(Value r, const double *coefficients, int count) {
    Value square = MULTIPLY(r, r);
    return MULTIPLY_ADD(MULTIPLY(r, square), polynomial(square, coefficients, count), r);
}

Value subtract_multiple(Value x, Value n, const double *parts, int count) {
    for (int i = 0; i < count; i++) {
        x = MULTIPLY_ADD(n, -parts[i], x);
    }
    return x;
}

bool is_within(Value a, int64_t low, int64_t high) {
    return range_contains((Range){low, high}, a.expr->range);
}
