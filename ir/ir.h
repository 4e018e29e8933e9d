// What the IR of one compilation shares: its arena, and the tables that intern its values.
#pragma once

#include "support/array.h"
#include "support/map.h"
#include "support/text.h"

enum { MAX_RANK = 8 };

// Start one with `Ir ir = {.arena = arena};`.
typedef struct Ir {
    Arena *arena;
    const struct Ir *outer; // of a trial, or null
    Table symbol_sets;
    Table atoms;
    Table monomials;
    Table polys;
    Table exprs;
    Text expr_key; // reused by each look-up in `exprs`
    int last_id;   // ids order things reproducibly, where addresses would not
} Ir;

// A trial sees all of the outer IR's values, and keeps those that it adds in its own arena, to be
// thrown away together. While it is in use, nothing may be added to the outer one.
static inline Ir ir_for_trial(const Ir *outer, Arena *arena) {
    return (Ir){.arena = arena, .outer = outer, .last_id = outer->last_id};
}

// The value with this key in one of the tables, or null.
#define FIND_INTERNED(ir, table, key, size)                                                        \
    table_get_either(&(ir)->table, (ir)->outer ? &(ir)->outer->table : NULL, key, size)

typedef struct Symbol Symbol;
typedef struct Poly Poly;
typedef struct Expr Expr;
typedef struct Tensor Tensor;
