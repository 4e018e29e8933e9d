// dcg config: the options as --config and --set leave them.
#include "tools/cli/config.h"

#include "formats/json.h"
#include "tools/cli/console.h"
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

// Whether the preset alone would give the option its value.
static bool follows_preset(const Invocation *invocation, const char *key) {
    static const char PRESET_KEY[] = "prefetch.preset";
    if (strncmp(key, PRESET_KEY, strlen("prefetch.")) != 0 || strcmp(key, PRESET_KEY) == 0) {
        return false;
    }
    Invocation plain = {.arena = invocation->arena};
    read_settings(&plain);
    dcg_error error;
    require_success(
        dcg_options_set(plain.settings, PRESET_KEY, setting_text(invocation, PRESET_KEY), &error),
        &error);
    return strcmp(setting_text(&plain, key), setting_text(invocation, key)) == 0;
}

// It can be saved, and given to --config. What follows the preset is a comment, since it would
// otherwise win over any preset that is chosen later.
static void print_ini(const Invocation *invocation) {
    const char *previous = NULL;
    const dcg_option_info *option = NULL;
    for (size_t i = 0; (option = dcg_option_at(i)); i++) {
        size_t section_length = strcspn(option->key, ".");
        if (!previous || strncmp(previous, option->key, section_length + 1) != 0) {
            printf("%s[%.*s]\n", previous ? "\n" : "", (int)section_length, option->key);
        }
        printf("%s%s = %s%s\n", follows_preset(invocation, option->key) ? "; " : "",
               option->key + section_length + 1, setting_text(invocation, option->key),
               unit_of(option));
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
