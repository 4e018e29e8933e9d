// The buffer always has room for a NUL after its contents, and the arena zeroes that.
#include "support/text.h"

#include <stdio.h>
#include <string.h>

static char *extend(Text *text, size_t size) {
    if (text->size + size >= text->capacity) {
        size_t capacity = 2 * text->size + size + 64;
        char *grown = arena_allocate(text->arena, capacity, 1);
        text->bytes = text->size ? memcpy(grown, text->bytes, text->size) : grown;
        text->capacity = capacity;
    }
    text->size += size;
    return text->bytes + text->size - size;
}

void text_append_bytes(Text *text, const void *bytes, size_t size) {
    if (size) {
        memcpy(extend(text, size), bytes, size);
    }
}

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = extend(text, size);
    va_start(arguments, format);
    (void)vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
}

void text_repeat(Text *text, char byte, size_t count) {
    memset(extend(text, count), byte, count);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}
