// Proofs about polynomials. "False" always means "not proven".
#pragma once

#include "ir/poly.h"

// Both hold wherever each index is inside its range.
bool prove_nonnegative(Ir *ir, const Poly *poly);
bool prove_less(Ir *ir, const Poly *a, const Poly *b);

// Polynomials known to be 0 or more.
typedef ARRAY(const Poly *) Facts;

bool prove_nonnegative_given(Ir *ir, const Poly *poly, const Facts *facts);

// The least and the greatest value of a polynomial that is affine in indices whose extents are
// sizes. Both are sizes, and are reached if no range is empty. Gives false for any other form.
bool affine_extremes(Ir *ir, const Poly *poly, const Poly **least, const Poly **greatest);
