// The table of options, and setting them from text.
#include "runtime/options.h"

#include "runtime/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    dcg_option_info info;
    const char *expected; // completes "it takes ..."
    // Changes nothing if it gives false.
    bool (*parse)(const char *text, dcg_options *options);
} Option;

static bool parse_count(const char *text, int most, int *count) {
    if (!*text || text[strspn(text, "0123456789")]) {
        return false;
    }
    long long value = strtoll(text, NULL, 10); // saturates
    if (value > most) {
        return false;
    }
    *count = (int)value;
    return true;
}

static bool parse_threads(const char *text, dcg_options *options) {
    return parse_count(text, MAX_THREADS, &options->threads);
}

static bool parse_accelerator(const char *text, dcg_options *options) {
    static const char *const backends[] = {"cpu", "cuda", "metal", "vulkan", NULL};
    if (strcmp(text, "auto") == 0) {
        options->accelerator = (DeviceChoice){0};
        return true;
    }
    size_t length = strcspn(text, ":");
    int index = 0;
    if (text[length] && !parse_count(text + length + 1, INT_MAX, &index)) {
        return false;
    }
    for (const char *const *backend = backends; *backend; backend++) {
        if (strlen(*backend) == length && strncmp(*backend, text, length) == 0) {
            options->accelerator = (DeviceChoice){*backend, index};
            return true;
        }
    }
    return false;
}

static const Option option_table[] = {
    {{"compute.default_accelerator", "auto",
      "The device that runs modules. With auto, the best one that a module has code for."},
     "auto, or cpu, cuda, metal or vulkan with an optional :index",
     parse_accelerator},
    {{"compute.threads", "0",
      "The CPU threads that share a run. With 0, one for each core that the process may use."},
     "a whole number from 0 to 4096",
     parse_threads},
};

enum { OPTION_COUNT = sizeof option_table / sizeof option_table[0] };

static dcg_status fail_for_key(const char *key, dcg_error *error) {
    dcgrt_set_error(error, DCG_ERROR_OPTION, "there is no option '%s'; the options are", key);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        dcgrt_append(error, "%s %s", i ? "," : "", option_table[i].info.key);
    }
    return DCG_ERROR_OPTION;
}

dcg_options dcgrt_default_options(void) {
    dcg_options options = {0};
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        option_table[i].parse(option_table[i].info.default_value, &options);
    }
    return options;
}

const dcg_option_info *dcg_option_at(size_t index) {
    return index < OPTION_COUNT ? &option_table[index].info : NULL;
}

dcg_status dcg_options_create(dcg_options **options, dcg_error *error) {
    if (!options) {
        return FAIL_FOR_NULL(error, "place for the options");
    }
    *options = malloc(sizeof **options);
    if (!*options) {
        return FAIL_FOR_MEMORY(error);
    }
    **options = dcgrt_default_options();
    return DCG_OK;
}

dcg_status dcg_options_set(dcg_options *options, const char *key, const char *value,
                           dcg_error *error) {
    if (!options || !key || !value) {
        return FAIL_FOR_NULL(error, "set of options, key or value");
    }
    for (const Option *option = option_table; option < option_table + OPTION_COUNT; option++) {
        if (strcmp(option->info.key, key) != 0) {
            continue;
        }
        if (!option->parse(value, options)) {
            return FAIL(error, DCG_ERROR_OPTION, "option '%s' cannot be '%s': it takes %s", key,
                        value, option->expected);
        }
        return DCG_OK;
    }
    return fail_for_key(key, error);
}

void dcg_options_destroy(dcg_options *options) {
    free(options);
}
