// A progress bar on standard error, if that is a terminal.
#pragma once

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    Arena *arena; // for the text of one line
    bool is_wanted;
    bool is_shown;
    double start_ms;
    double shown_ms;
} Progress;

Progress start_progress(Arena *arena);

// `bytes` have been read so far. It may be called as often as one likes.
void show_progress(Progress *progress, int64_t done, int64_t count, double bytes);

void erase_progress(Progress *progress);
