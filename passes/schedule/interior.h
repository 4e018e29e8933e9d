// The *interior* of a loop: all of its range but a few points at the ends. There the clamps, wraps,
// mirrors and guards along its index do nothing, so they go, and reads become consecutive.
#pragma once

#include "ir/rewrite.h"

typedef struct {
    Ir *ir;
    Arena *arena; // for `done`
    const Symbol *index;
    // Sizes. What has been rewritten so far is right wherever begin <= index < end.
    const Poly *begin;
    const Poly *end;
    Map done;
} Interior;

// It starts as the index's whole range, and shrinks as expressions are rewritten for it.
Interior interior_of(Ir *ir, Arena *arena, const Symbol *index);
const Expr *in_interior(Interior *interior, const Expr *expr);
bool interior_has_edges(const Interior *interior);

// One index for a loop and the short one inside it, such as pixels and their channels. Offsets that
// run on from one into the next come out as consecutive in it.
const Symbol *merge_indices(Substitution *substitution, const Symbol *outer, const Symbol *inner);
