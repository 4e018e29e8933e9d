// Listing the source lines that something was made from.
#include "support/lines.h"

#include "support/map.h"

#include <stdint.h>

const char *origin_lines(Arena *arena, const Origin *origins, int count) {
    Text text = {.arena = arena};
    Table seen = {0};
    const Source *previous = NULL;
    for (const Origin *origin = origins; origin && origin < origins + count; origin++) {
        Location location = origin_user_location(*origin);
        uintptr_t key[] = {(uintptr_t)location.source, (uintptr_t)location.line};
        if (!location.source || table_get(&seen, key, sizeof key)) {
            continue;
        }
        table_put(arena, &seen, key, sizeof key, origin);
        text_append(&text, previous ? ", " : "");
        if (location.source != previous) {
            text_format(&text, "%s:", source_name(location.source));
        }
        text_format(&text, "%d", location.line);
        previous = location.source;
    }
    return text_string(&text);
}
