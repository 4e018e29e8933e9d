// Speaking to the user: errors, colour, and text that fits the terminal.
#pragma once

#include "support/arena.h"

#include <dcg/runtime.h>
#include <stdio.h>

enum {
    EXIT_USER_ERROR = 1, // in the user's file, data or run
    EXIT_USAGE = 2,
};

// Each prints `error: what` and exits with its status.
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void fail_usage(const char *format, ...);

// Exits with the library's message, unless its call succeeded.
void require_success(dcg_status status, const dcg_error *error);

// True on a terminal, unless TERM says otherwise; and the same unless NO_COLOR does.
bool takes_escapes(FILE *stream);
bool wants_colour(FILE *stream);

// The escapes for a stream, which are empty where it has no colour.
typedef struct {
    const char *bold;
    const char *faint;
    const char *good;
    const char *plain;
} Styles;

Styles styles_for(FILE *stream);

// How long a line may be.
int columns_of(FILE *stream);

// Prints from `column`, where the cursor is, and ends the line. It breaks between words, and each
// later line starts at that column.
void print_wrapped(FILE *stream, int column, const char *text);

// Quantities in the unit that suits them, to about three digits.
const char *bytes_text(Arena *arena, double bytes);
const char *count_text(Arena *arena, double count);
const char *time_text(Arena *arena, double milliseconds);

// Such as "1 kernel" or "3 kernels".
const char *plural_text(Arena *arena, size_t count, const char *one, const char *several);
