// Errors and warnings, collected as text for the caller to show.
#pragma once

#include "support/source.h"

#include <stdint.h>

typedef struct {
    double (*now_ms)(void); // null if there is no deadline
    double start_ms;
    int64_t allowed_ms;
} Deadline;

typedef struct {
    Text text;
    int error_count;
    size_t first_error_offset; // in the text
    int first_error_line;      // in its source; 0 if it has no place
    bool in_colour;
    Deadline deadline;
    bool is_late; // an error says that the deadline has passed
} Diagnostics;

// Each gives `file:line:column: error: what`, the line, a caret and the chain of calls. With a
// zeroed origin it gives only `error: what`.
__attribute__((format(printf, 3, 4))) void diagnose_error(Diagnostics *diagnostics, Origin origin,
                                                          const char *format, ...);
__attribute__((format(printf, 3, 4))) void diagnose_warning(Diagnostics *diagnostics, Origin origin,
                                                            const char *format, ...);

// Adds to the diagnostic before it: a second place, or with a zeroed location the likely fix.
__attribute__((format(printf, 3, 4))) void
diagnose_note(Diagnostics *diagnostics, Location location, const char *format, ...);

// Reports a fault of the compiler's own, such as a verifier's finding, in words that say so.
__attribute__((format(printf, 2, 3))) void diagnose_bug(Diagnostics *diagnostics,
                                                        const char *format, ...);

// Work asks this between its steps, and stops if it gives true.
bool diagnose_if_late(Diagnostics *diagnostics);
