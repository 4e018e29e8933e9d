// The tables that intern values.
//
// A pass works on a few nodes at a time, whose values were made at about the same time. So a value
// is filed by the age of its newest part: the tables in use then stay in cache, however large the
// graph is.
#include "ir/ir.h"

// Enough that the tables themselves take little room, and few enough that one fits a cache.
enum { IDS_IN_A_GENERATION = 1024 };

typedef struct Generation {
    Table tables[INTERNED_KIND_COUNT];
} Generation;

// A trial is short, and has only one.
static int generation_of(const Ir *ir, InternKey key) {
    return ir->outer ? 0 : key.newest_id / IDS_IN_A_GENERATION;
}

Ir ir_for_trial(Ir *outer, Arena *arena) {
    arena->on_exhaustion = outer->arena->on_exhaustion;
    return (Ir){.arena = arena, .outer = outer, .units = outer->units, .last_id = outer->last_id};
}

void *find_interned(const Ir *ir, InternKey key) {
    void *value = NULL;
    for (; ir && !value && key.newest_id <= ir->last_id; ir = ir->outer) {
        int generation = generation_of(ir, key);
        if (generation < ir->generations.count) {
            value =
                table_get(&ir->generations.items[generation].tables[key.kind], key.bytes, key.size);
        }
    }
    return value;
}

void add_interned(Ir *ir, InternKey key, const void *value) {
    int generation = generation_of(ir, key);
    while (ir->generations.count <= generation) {
        PUSH(ir->arena, ir->generations, (Generation){0});
    }
    table_put(ir->arena, &ir->generations.items[generation].tables[key.kind], key.bytes, key.size,
              value);
}
