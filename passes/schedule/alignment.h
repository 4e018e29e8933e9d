// When a run of consecutive elements can be moved with one access. Each condition is a polynomial
// that is 0 or 1, and they join by MIN.
#pragma once

#include "ir/graph.h"

// Whether an extent, or the start of a row, is a multiple of `length` whatever its indices are.
const Poly *is_multiple_of(Ir *ir, const Poly *poly, int length);

// Whether the runs of an access in row-major memory are aligned, and fill the index's range. Null
// if it is not consecutive, if data choose its place, or if its guard may change within a run.
const Poly *has_whole_runs(Ir *ir, const Expr *access, const Symbol *index, int length);

// At the hinted sizes.
bool usually_holds(const Poly *condition);
