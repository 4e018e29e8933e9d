// dcg config: the options as --config and --set leave them.
#include "tools/cli/config.h"

#include "formats/json.h"
#include "tools/cli/settings.h"

#include <stdlib.h>
#include <string.h>

static json_t *value_json(const Invocation *invocation, const dcg_option_info *option) {
    switch (option->kind) {
    case DCG_OPTION_BOOLEAN:
        return json_boolean(setting_is_on(invocation, option->key));
    case DCG_OPTION_COUNT:
    case DCG_OPTION_SIZE:
    case DCG_OPTION_DURATION:
        return json_integer(setting_number(invocation, option->key));
    case DCG_OPTION_DECIMAL:
        return json_real(strtod(setting_text(invocation, option->key), NULL));
    default:
        return json_text(invocation->arena, setting_text(invocation, option->key));
    }
}

static void print_json(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    json_t *object = json_in_arena(arena, json_object());
    const dcg_option_info *option = NULL;
    for (size_t i = 0; (option = dcg_option_at(i)); i++) {
        json_put(arena, object, option->key, value_json(invocation, option));
    }
    fputs(json_to_text(arena, object), stdout);
}

static const char *unit_of(const dcg_option_info *option) {
    switch (option->kind) {
    case DCG_OPTION_SIZE:
        return "B";
    case DCG_OPTION_DURATION:
        return "ms";
    default:
        return "";
    }
}

// It can be saved, and given to --config.
static void print_ini(const Invocation *invocation) {
    const char *previous = NULL;
    const dcg_option_info *option = NULL;
    for (size_t i = 0; (option = dcg_option_at(i)); i++) {
        size_t section_length = strcspn(option->key, ".");
        if (!previous || strncmp(previous, option->key, section_length + 1) != 0) {
            printf("%s[%.*s]\n", previous ? "\n" : "", (int)section_length, option->key);
        }
        printf("%s = %s%s\n", option->key + section_length + 1,
               setting_text(invocation, option->key), unit_of(option));
        previous = option->key;
    }
}

void config_command(const Invocation *invocation) {
    if (flag_given(invocation, FLAG_JSON)) {
        print_json(invocation);
    } else {
        print_ini(invocation);
    }
}
