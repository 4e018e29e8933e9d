// What the IR of one compilation shares: its arena, and the tables that intern its values.
#pragma once

#include "support/array.h"
#include "support/map.h"
#include "support/text.h"

enum { MAX_RANK = 8 };

// Start one with `Ir ir = {.arena = arena};`.
typedef struct {
    Arena *arena;
    Table symbol_sets;
    Table atoms;
    Table monomials;
    Table polys;
    Table exprs;
    Text expr_key; // reused by each look-up in `exprs`
    int last_id;   // ids order things reproducibly, where addresses would not
} Ir;

typedef struct Symbol Symbol;
typedef struct Poly Poly;
typedef struct Expr Expr;
typedef struct Tensor Tensor;
