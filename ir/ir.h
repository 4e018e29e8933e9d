// What the IR of one compilation shares: its arena, and the tables that intern its values.
#pragma once

#include "support/array.h"
#include "support/map.h"
#include "support/text.h"

enum { MAX_RANK = 8 };

typedef struct Symbol Symbol;
typedef struct Poly Poly;
typedef struct Expr Expr;
typedef struct Tensor Tensor;

// The constants -1, 0 and 1, which most steps of algebra ask for. Each is null until then.
typedef struct {
    const Poly *polys[3];
} Units;

// Start one with `Ir ir = {.arena = arena};`.
typedef struct Ir {
    Arena *arena;
    struct Ir *outer; // of a trial, or null
    ARRAY(struct Generation) generations;
    Units units;
    Text expr_key; // reused by each look-up of an expression
    Arena *proofs; // emptied after each; only the outermost IR has it
    int last_id;   // ids order things reproducibly, where addresses would not
} Ir;

// A trial sees all of the outer IR's values, and keeps those that it adds in its own arena, to be
// thrown away together. While it is in use, nothing may be added to the outer one.
Ir ir_for_trial(Ir *outer, Arena *arena);

typedef enum {
    INTERNED_SYMBOL_SET,
    INTERNED_ATOM,
    INTERNED_MONOMIAL,
    INTERNED_POLY,
    INTERNED_EXPR,
    INTERNED_PROOF, // not a value, but whether a polynomial has been shown not to be negative
    INTERNED_KIND_COUNT,
} InternedKind;

typedef struct {
    InternedKind kind;
    const void *bytes;
    size_t size;
    int newest_id; // among the values that the bytes point to, or 0
} InternKey;

static inline int newer_id(int a, int b) {
    return a > b ? a : b;
}

// The value with this key, or null.
void *find_interned(const Ir *ir, InternKey key);
void add_interned(Ir *ir, InternKey key, const void *value);
