// What each reducer means: a state, and a way to combine two states. Everything else about it,
// from lanes and threads to the lengths of chains, is the same for all of them.
#pragma once

#include "ir/expr.h"

enum { MOST_REDUCTION_STATES = 2 };

// A term is a state too: its value, followed for argmin and argmax by its index.
typedef struct {
    int state_count;
    const Expr *empty[MOST_REDUCTION_STATES];
    const Symbol *left[MOST_REDUCTION_STATES];
    const Symbol *right[MOST_REDUCTION_STATES];
    const Expr *combined[MOST_REDUCTION_STATES]; // of `left` and `right`, in either order
    const Expr *extended[MOST_REDUCTION_STATES]; // the same, where `right` is a later term
    const Expr *result;                          // of `left`
} Reduction;

Reduction reduction_of(Ir *ir, const Expr *expr);
Reduction reduction_by(Ir *ir, Opcode op, Type term_type, const char *name);

// The reducer that combines its terms by this operation, and what changes nothing under it.
Reducer reducer_for(Opcode op);
const Expr *identity_of(Ir *ir, Opcode op, Type type);
