// The language's arithmetic in terms of what a machine has.
#pragma once

#include "ir/expr.h"
#include "ir/target.h"

// For a SELECT, a cast or an operation with an ON_ flag: null if kernel.h allows it as it stands on
// this target, and otherwise an equal expression that is closer to that. Lowering asks again about
// each new operation in it. An operand's `range` may be relied on, even in a vector's spare lanes.
//
// An i64 operation on two polynomials folds back into a polynomial, so lowering also needs to ask
// about an operation that it has not built: hence the parts, rather than an expression.
const Expr *expand_operation(Ir *ir, const Target *target, Opcode op, Type type,
                             const Expr *const *operands);
