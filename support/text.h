// A growing buffer of text or bytes in an arena.
#pragma once

#include "support/arena.h"

// Start one with `Text text = {.arena = arena};`.
typedef struct {
    Arena *arena;
    char *bytes;
    size_t size;
    size_t capacity;
} Text;

void text_append_bytes(Text *text, const void *bytes, size_t size);
void text_append(Text *text, const char *string);
__attribute__((format(printf, 2, 3))) void text_format(Text *text, const char *format, ...);
void text_repeat(Text *text, char byte, size_t count);

// The contents so far, ended by a NUL.
const char *text_string(const Text *text);
