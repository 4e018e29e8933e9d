// The private copies of an updated tensor: how many there are, and what they hold.
#pragma once

#include "passes/context.h"

typedef struct {
    Opcode op;
    Type value_type;      // of the update's value
    Type type;            // of their elements; on a GPU, one that has atomics if that can be had
    const Poly *count;    // at least 1
    const Poly *are_used; // 1 or 0
} Copies;

// The copies share out the points of the `chunked` indices.
Copies plan_copies(const Context *context, const Node *update, const SymbolList *chunked);

const Expr *copies_identity(Ir *ir, const Copies *copies);
const Expr *copies_encode(Ir *ir, const Copies *copies, const Expr *value);

// Of `part`, an element of the copy with the index `copy`: the value for the tensor itself, and
// false if updating the tensor by that could change an element that no point reached.
const Expr *copies_combined(Ir *ir, const Copies *copies, const Symbol *copy, const Expr *part);
const Expr *copies_were_reached(Ir *ir, const Copies *copies, const Symbol *copy, const Expr *part);

bool has_atomic(Opcode op, Type type);

// Whether more points may collide than one thread should take in turn.
bool has_many_collisions(Ir *ir, const Node *update);
