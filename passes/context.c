// The record of decisions.
#include "passes/context.h"

#include <math.h>

void record_decision(Context *context, const Node *node, const char *placement, const char *format,
                     ...) {
    Arena *arena = context->ir->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_format_list(arena, format, arguments);
    va_end(arguments);
    PUSH(arena, context->decisions,
         (Decision){node->result->name, origin_user_location(node->origin), placement, reason});
}

const char *duration_string(Arena *arena, double nanoseconds) {
    static const char *const UNITS[] = {"ns", "us", "ms", "s"};
    int unit = 0;
    double amount = fmax(nanoseconds, 0);
    for (; amount >= 1000 && unit + 1 < COUNT_OF(UNITS); unit++) {
        amount /= 1000;
    }
    if (unit == 0 || amount >= 100) {
        return arena_format(arena, "%.0f %s", amount, UNITS[unit]);
    }
    // Whole numbers print alike in every locale.
    int tenths = (int)lround(amount * 10);
    return arena_format(arena, "%d.%d %s", tenths / 10, tenths % 10, UNITS[unit]);
}
