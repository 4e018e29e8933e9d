// A notation for building expressions that reads like the formulas they stand for.
//
// Any operand of the macros may be a plain C number, which takes the type of the others.
#pragma once

#include "ir/expr.h"
#include "ir/target.h"

typedef struct {
    Ir *ir;
    const Target *target;
    const Expr *expr; // null for a plain number, which is in the last two fields
    double real;
    uint64_t integer;
} Value;

Value value_itself(Value value);
Value value_of_real(double real);
Value value_of_integer(int64_t integer);
Value value_of_unsigned(uint64_t integer);

// clang-format off
#define VALUE(x) _Generic((x), \
    Value: value_itself, \
    double: value_of_real, \
    float: value_of_real, \
    uint64_t: value_of_unsigned, \
    default: value_of_integer)(x)
// clang-format on

#define ADD(a, b) binary(OP_ADD, VALUE(a), VALUE(b))
#define SUBTRACT(a, b) binary(OP_SUBTRACT, VALUE(a), VALUE(b))
#define MULTIPLY(a, b) binary(OP_MULTIPLY, VALUE(a), VALUE(b))
#define DIVIDE(a, b) binary(OP_DIVIDE, VALUE(a), VALUE(b))
#define SHIFT_LEFT(a, b) binary(OP_SHIFT_LEFT, VALUE(a), VALUE(b))
#define SHIFT_RIGHT(a, b) binary(OP_SHIFT_RIGHT, VALUE(a), VALUE(b))
#define AND(a, b) binary(OP_AND, VALUE(a), VALUE(b))
#define OR(a, b) binary(OP_OR, VALUE(a), VALUE(b))
#define XOR(a, b) binary(OP_XOR, VALUE(a), VALUE(b))
#define LESS(a, b) binary(OP_LESS, VALUE(a), VALUE(b))
#define LESS_EQUAL(a, b) binary(OP_LESS_EQUAL, VALUE(a), VALUE(b))
#define EQUAL(a, b) binary(OP_EQUAL, VALUE(a), VALUE(b))
#define NOT_EQUAL(a, b) binary(OP_NOT_EQUAL, VALUE(a), VALUE(b))
#define MINIMUM(a, b) binary(OP_MIN, VALUE(a), VALUE(b))
#define MAXIMUM(a, b) binary(OP_MAX, VALUE(a), VALUE(b))
#define CLAMP(x, low, high) MINIMUM(MAXIMUM(x, low), high)
#define SELECT(condition, a, b) choose(condition, VALUE(a), VALUE(b))
#define NEGATE(a) unary(OP_NEGATE, a)
#define NOT(a) unary(OP_NOT, a)
#define ABS(a) unary(OP_ABS, a)

// a * b + c, which is fused only where that is free.
#define MULTIPLY_ADD(a, b, c) multiply_add(VALUE(a), VALUE(b), VALUE(c))

// `number` as a constant of this type, in the compilation that `beside` belongs to.
#define CONSTANT(beside, type, number) constant(beside, type, VALUE(number))

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define POLYNOMIAL(x, coefficients) polynomial(x, coefficients, LENGTH(coefficients))

// What the formulas need to know of f32.
enum { F32_FRACTION_BITS = 23, F32_BIAS = 127, F32_INFINITY_BITS = 0x7f800000 };

// Adding this to an f32 below 2^22 rounds it to a whole number, and leaves that in the low bits.
#define F32_ROUNDER 0x1.8p23

Value wrap(Value beside, const Expr *expr);
Value constant(Value beside, Type type, Value number);
Value unary(Opcode op, Value a);
Value binary(Opcode op, Value a, Value b);
Value choose(Value condition, Value a, Value b);
Value multiply_add(Value a, Value b, Value c);
Value convert(Type type, Value a);
Value bitcast(Type type, Value a);
Value bits_of(Value a); // as the unsigned integer of its width

// `magnitude` with its sign flipped where the sign bit of `sign` is set.
Value times_sign(Value magnitude, Value sign);

// By Horner's rule. The constant term comes first.
Value polynomial(Value x, const double *coefficients, int count);

// r + r^3 P(r^2)
#define ODD_POLYNOMIAL(r, coefficients) odd_polynomial(r, coefficients, LENGTH(coefficients))
Value odd_polynomial(Value r, const double *coefficients, int count);

// x - n * c, where `parts` add up to c and get ever smaller.
#define SUBTRACT_MULTIPLE(x, n, parts) subtract_multiple(x, n, parts, LENGTH(parts))
Value subtract_multiple(Value x, Value n, const double *parts, int count);

// Whether an integer is known to lie between these, both included.
bool is_within(Value a, int64_t low, int64_t high);
