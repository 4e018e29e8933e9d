// Finds the name that a user probably meant.
#pragma once

#include "support/arena.h"

// Start one with `Guess guess = {.written = name};`, and offer it every name that would do.
typedef struct {
    const char *written;
    const char *best; // null if nothing was near enough
    int distance;
} Guess;

void guess_offer(Guess *guess, const char *candidate);

// What this language calls a type or a function of NumPy or C, or null.
const char *native_spelling(const char *foreign);
