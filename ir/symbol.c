// Symbols, and the interning of sets of them.
#include "ir/symbol.h"

#include "ir/poly.h"

static Symbol *symbol_create(Ir *ir, SymbolKind kind, const char *name, const Poly *extent) {
    Symbol *symbol = NEW(ir->arena, Symbol);
    *symbol = (Symbol){
        .id = ++ir->last_id, .kind = kind, .type = TYPE_I64, .name = name, .extent = extent};
    return symbol;
}

const Symbol *symbol_dimension(Ir *ir, const char *name, int64_t hint) {
    Symbol *symbol = symbol_create(ir, SYMBOL_DIMENSION, name, NULL);
    symbol->lacks_hint = hint == NO_HINT;
    symbol->hint = symbol->lacks_hint ? DEFAULT_HINT : hint;
    return symbol;
}

const Symbol *symbol_counter(Ir *ir, const char *name, const Poly *extent) {
    return symbol_create(ir, SYMBOL_COUNTER, name, extent);
}

const Symbol *symbol_index(Ir *ir, const char *name, const Poly *extent) {
    return symbol_create(ir, SYMBOL_INDEX, name, extent);
}

const Symbol *symbol_state(Ir *ir, const char *name, Type type) {
    Symbol *symbol = symbol_create(ir, SYMBOL_STATE, name, NULL);
    symbol->type = type;
    return symbol;
}

Range symbol_range(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_STATE) {
        return range_of_type(symbol->type);
    }
    if (symbol->kind == SYMBOL_DIMENSION) {
        return (Range){0, MAX_DIMENSION};
    }
    int64_t end = symbol->extent ? symbol->extent->range.high : INT64_MAX;
    if (end == INT64_MAX) {
        return (Range){0, INT64_MAX};
    }
    return (Range){0, end > 0 ? end - 1 : 0};
}

static const SymbolSet *intern_set(Ir *ir, SymbolList list) {
    if (list.count == 0) {
        return symbols_none();
    }
    size_t size = (size_t)list.count * sizeof *list.items;
    InternKey key = {INTERNED_SYMBOL_SET, (const void *)list.items, size, LAST(list)->id};
    SymbolSet *set = find_interned(ir, key);
    if (!set) {
        set = NEW(ir->arena, SymbolSet);
        *set = (SymbolSet){list.count, (const Symbol **)arena_copy(ir->arena, key.bytes, size)};
        add_interned(ir, key, set);
    }
    return set;
}

static bool includes(const SymbolSet *set, const SymbolSet *subset) {
    int matched = 0;
    for (int i = 0; i < set->count && matched < subset->count; i++) {
        matched += set->items[i] == subset->items[matched];
    }
    return matched == subset->count;
}

const SymbolSet *symbols_none(void) {
    static const SymbolSet NONE = {0};
    return &NONE;
}

const SymbolSet *symbols_only(Ir *ir, const Symbol *symbol) {
    return intern_set(ir, (SymbolList){&symbol, .count = symbol->kind != SYMBOL_DIMENSION});
}

const SymbolSet *symbols_union(Ir *ir, const SymbolSet *a, const SymbolSet *b) {
    if (includes(a, b)) {
        return a;
    }
    if (includes(b, a)) {
        return b;
    }
    SymbolList list = {0};
    int next_of_b = 0;
    for (int i = 0; i < a->count; i++) {
        for (; next_of_b < b->count && b->items[next_of_b]->id <= a->items[i]->id; next_of_b++) {
            if (b->items[next_of_b] != a->items[i]) {
                PUSH(ir->arena, list, b->items[next_of_b]);
            }
        }
        PUSH(ir->arena, list, a->items[i]);
    }
    for (; next_of_b < b->count; next_of_b++) {
        PUSH(ir->arena, list, b->items[next_of_b]);
    }
    return intern_set(ir, list);
}

const SymbolSet *symbols_without(Ir *ir, const SymbolSet *set, const Symbol *symbol) {
    if (!symbols_have(set, symbol)) {
        return set;
    }
    SymbolList list = {0};
    for (int i = 0; i < set->count; i++) {
        if (set->items[i] != symbol) {
            PUSH(ir->arena, list, set->items[i]);
        }
    }
    return intern_set(ir, list);
}

bool symbols_have(const SymbolSet *set, const Symbol *symbol) {
    for (int i = 0; i < set->count; i++) {
        if (set->items[i] == symbol) {
            return true;
        }
    }
    return false;
}
