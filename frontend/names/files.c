// Source files on disk.
#include "frontend/frontend.h"
#include "frontend/limits.h"
#include "frontend/names/modules.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *path_from(Arena *arena, const Source *source, const char *path) {
    int folder_length = path[0] == '/' ? 0 : (int)(source_name(source) - source->path);
    return arena_format(arena, "%.*s%s", folder_length, source->path, path);
}

const char *real_path(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_string(arena, resolved, strlen(resolved)) : NULL;
}

static void close_if_open(void *handle) {
    FILE **file = (FILE **)handle;
    if (*file) {
        fclose(*file);
        *file = NULL;
    }
}

// The file may be a pipe, so its size is not asked for. Gives 0, or the error's number.
static int read_all(FILE *file, Text *text) {
    char piece[BUFSIZ];
    size_t size = sizeof piece;
    while (size == sizeof piece && text->size <= MAX_SOURCE_BYTES) {
        size = fread(piece, 1, sizeof piece, file);
        if (ferror(file)) {
            return errno;
        }
        text_append_bytes(text, piece, size);
    }
    return 0;
}

const Source *read_source(Arena *arena, const char *path, const char **problem) {
    FILE **file = NEW(arena, FILE *);
    arena_defer(arena, close_if_open, (void *)file);
    Text text = {.arena = arena};
    *file = fopen(path, "rb");
    int error = *file ? read_all(*file, &text) : errno;
    close_if_open((void *)file);
    if (error) {
        *problem = arena_format(arena, "cannot read '%s': %s", path, strerror(error));
        return NULL;
    }
    Source *source = NEW(arena, Source);
    *source = (Source){.path = arena_string(arena, path, strlen(path)),
                       .text = text_string(&text),
                       .size = text.size};
    return source;
}

static bool looks_like_utf16(const Source *source) {
    const char *text = source->text;
    return source->size >= 4 &&
           (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0 ||
            (text[0] && !text[1] && !text[3]) || (!text[0] && text[1] && !text[2]));
}

bool source_is_usable(Reporter *reporter, const Source *source) {
    const Location nowhere = {0};
    if (source->size > MAX_SOURCE_BYTES) {
        report_error(reporter, nowhere, "'%s' passes the limit of %d MiB of source", source->path,
                     MAX_SOURCE_MIB);
        report_hint(reporter, "large tensors belong in files: const W = load(\"w.npy\")");
    } else if (looks_like_utf16(source)) {
        report_error(reporter, nowhere, "'%s' is saved as UTF-16 or UTF-32", source->path);
        report_hint(reporter, "save it as UTF-8");
    } else if (strlen(source->text) < source->size) {
        report_error(reporter, nowhere, "'%s' is not source text: it has a NUL at byte %zu",
                     source->path, strlen(source->text));
    } else {
        return true;
    }
    return false;
}
