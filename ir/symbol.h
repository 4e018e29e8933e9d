// The variables of the graph IR, and sets of them.
#pragma once

#include "ir/ir.h"
#include "ir/range.h"

// The runtime refuses a larger dimension. The bound lets most index arithmetic be proven exact.
#define MAX_DIMENSION (INT64_C(1) << 40)

// What a dimension counts as in costs when the user gives no hint.
enum { DEFAULT_HINT = 1024, NO_HINT = -1 };

typedef enum {
    SYMBOL_DIMENSION, // known when shapes are bound
    SYMBOL_COUNTER,   // of a graph's `repeat`; known when a dispatch starts
    SYMBOL_INDEX,     // of a node, a reducer or a loop
    SYMBOL_STATE,     // carried by a scan or a loop; the only kind that is not an i64
} SymbolKind;

// Symbols are told apart by address; a name is only for people. Each binder has symbols of its own.
struct Symbol {
    int id;
    SymbolKind kind;
    Type type;
    const char *name;
    // Counters and indices run from 0 to below this. It may hold enclosing indices, and is null
    // where data decide the end. A range written to start elsewhere is shifted to start at 0.
    const Poly *extent;
    int64_t hint;    // the usual value of a dimension; steers costs, never legality
    bool lacks_hint; // so that is only DEFAULT_HINT
};

typedef ARRAY(const Symbol *) SymbolList;

const Symbol *symbol_dimension(Ir *ir, const char *name, int64_t hint);
const Symbol *symbol_counter(Ir *ir, const char *name, const Poly *extent);
const Symbol *symbol_index(Ir *ir, const char *name, const Poly *extent);
const Symbol *symbol_state(Ir *ir, const char *name, Type type);
Range symbol_range(const Symbol *symbol);

// An interned set, in order of creation, so an inner index comes after those that enclose it.
// Dimensions are left out: they are the same everywhere in a graph.
typedef struct {
    int count;
    const Symbol *const *items;
} SymbolSet;

const SymbolSet *symbols_none(void);
const SymbolSet *symbols_only(Ir *ir, const Symbol *symbol);
const SymbolSet *symbols_union(Ir *ir, const SymbolSet *a, const SymbolSet *b);
const SymbolSet *symbols_without(Ir *ir, const SymbolSet *set, const Symbol *symbol);
bool symbols_have(const SymbolSet *set, const Symbol *symbol);
