// Numbers the objects that share a name, in the order in which they are met.
#include "ir/print/names.h"

#include <string.h>

static int use_count(const Names *names, const char *wanted) {
    for (; names; names = names->outer) {
        const int *count = table_get(&names->use_counts, wanted, strlen(wanted));
        if (count) {
            return *count;
        }
    }
    return 0;
}

const char *unique_name(Names *names, const void *object, const char *wanted) {
    Arena *arena = names->arena;
    for (const Names *scope = names; scope; scope = scope->outer) {
        const char *name = map_get(&scope->by_object, object);
        if (name) {
            return name;
        }
    }
    int count = use_count(names, wanted) + 1;
    table_put(arena, &names->use_counts, wanted, strlen(wanted),
              arena_copy(arena, &count, sizeof count));
    const char *name = count == 1 ? wanted : arena_format(arena, "%s'%d", wanted, count);
    map_put(arena, &names->by_object, object, name);
    return name;
}
