// What the files of this folder offer each other.
#pragma once

#include "passes/expand/pairs.h"

// The answer about an operation that the machine can do as it stands.
#define NATIVE ((Value){0})

// `b` is ignored by operations of one operand.
Value expand_integer(Opcode op, Value a, Value b);
Value expand_float(Opcode op, Value a, Value b);
Value expand_conversion(Type type, Value a);

// a * b + c, rounded once, from integer arithmetic.
Value f32_fma(Value a, Value b, Value c);

// The functions of f32. Each is within 4 ULP, with or without fused multiply-adds.
Value f32_exp(Value x);
Value f32_exp2(Value x);
Value f32_expm1(Value x);
Value f32_sinh(Value x);
Value f32_cosh(Value x);
Value f32_tanh(Value x);
Value f32_erf(Value x);
Value f32_log(Value x);
Value f32_log2(Value x);
Value f32_log10(Value x);
Value f32_log1p(Value x);
Value f32_pow(Value x, Value y);
Value f32_sin(Value x);
Value f32_cos(Value x);
Value f32_tan(Value x);
Value f32_asin(Value x);
Value f32_acos(Value x);
Value f32_atan(Value x);
Value f32_atan2(Value y, Value x);

// For pow: a logarithm with about 33 good bits, and a power that is all but correctly rounded.
Pair precise_log2(Value x);
Value precise_exp2(Pair x);
