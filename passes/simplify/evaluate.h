// Operations on constants.
#pragma once

#include "ir/expr.h"

// For an operation whose operands are all constants, gives its value if that is the same on every
// machine, and otherwise false.
bool evaluate_exactly(const Expr *expr, Bits *result);
