// The rules that one expression keeps by itself, wherever it stands.
#pragma once

#include "ir/graph.h"

// Looks at the expression and the types of its operands, no deeper. Gives the fault, or null.
const char *broken_expr_rule(const Expr *expr);
