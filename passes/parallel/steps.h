// What the step of a scan does to its state, as far as that lets the steps be regrouped.
#pragma once

#include "ir/expr.h"

// The associative operation by which a scan's one state takes in something that does not depend on
// it, as ADD is for `c ? s + x - y : s`. Otherwise OP_NONE.
Opcode scan_combining_op(const Expr *scan);

// Of a scan with such an operation: what one step takes in.
const Expr *scan_term(Ir *ir, const Expr *scan);

// The `a` of a scan whose step is `a * state + b`, or null.
const Expr *scan_factor(Ir *ir, const Expr *scan);
