// What can be proven of a subscript where its read happens.
#pragma once

#include "ir/graph.h"
#include "ir/prove.h"

// That the range of each index in the read is not empty, and the comparisons that `guard` makes.
Facts facts_at_read(Ir *ir, const Expr *read, const Expr *guard);

// The condition for 0 <= subscript < extent, less whatever part of that is proven.
const Expr *condition_inside(Ir *ir, const Expr *subscript, const Poly *extent, const Facts *facts);
