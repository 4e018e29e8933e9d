// Jansson's values, owned by an arena.
#pragma once

#include "support/arena.h"

#include <jansson.h>

// Takes the reference. Jansson gives null when memory runs out, and so that is what null means.
__attribute__((returns_nonnull)) json_t *json_in_arena(Arena *arena, json_t *value);

// The value as indented text, with a line end after it.
const char *json_to_text(Arena *arena, const json_t *value);
