// Jansson's values, owned by an arena.
#include "formats/json.h"

// Enough digits for any count of bytes, and few enough that 0.1 prints as itself.
#define TEXT_FLAGS (JSON_INDENT(2) | JSON_REAL_PRECISION(15))

static void release_json(void *value) {
    json_decref(value);
}

json_t *json_in_arena(Arena *arena, json_t *value) {
    if (!value) {
        arena_exhausted(arena);
    }
    arena_defer(arena, release_json, value);
    return value;
}

const char *json_to_text(Arena *arena, const json_t *value) {
    size_t size = json_dumpb(value, NULL, 0, TEXT_FLAGS);
    char *text = arena_allocate(arena, size + 2, 1);
    if (size == 0 || json_dumpb(value, text, size, TEXT_FLAGS) != size) {
        arena_exhausted(arena);
    }
    text[size] = '\n';
    return text;
}
