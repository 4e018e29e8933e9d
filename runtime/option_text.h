// The values of options as text. Nothing here depends on the locale.
#pragma once

#include "runtime/options.h"

// Every kind of value is held in one integer: a boolean as 0 or 1, a size in bytes, a duration in
// milliseconds, a decimal in thousandths, a choice as its place among the choices, and a set as a
// bit for each place.
typedef struct {
    dcg_option_info info;
    size_t offset; // of its int64_t in dcg_options
    // Of a number. With a `most` of 0, it may be as large as MAX_OPTION_VALUE.
    int32_t least;
    int32_t most;
    // Its value under each choice of the preset, between commas. Null if they are all the default.
    const char *by_preset;
    bool is_preset;
} Option;

// Some of a string, with no end of its own.
typedef struct {
    const char *start;
    size_t length;
} Word;

// One of a list that commas separate. Past the end, its start is null.
Word dcgrt_word_at(const char *list, int64_t place);

bool dcgrt_parse_option(const Option *option, Word text, int64_t *value);

// Both add to a message. The second completes "it takes ...".
void dcgrt_append_option_value(dcg_error *message, const Option *option, int64_t value);
void dcgrt_append_option_form(dcg_error *message, const Option *option);
