// The files that lead from an image back to its source.
#include "images.h"

#include "tests/stand_ins/fibers/engine.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

bool is_cubin(const void *image) {
    return strncmp(image, ELFMAG, SELFMAG) == 0;
}

// A driver is given no length. A cubin ends with one of its two tables.
static size_t image_bytes(const void *image) {
    if (!is_cubin(image)) {
        return strlen(image);
    }
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    size_t sections_end = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments_end = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections_end > segments_end ? sections_end : segments_end;
}

static char *source_path(const void *image) {
    return simulation_path("sources", image, image_bytes(image), ".cu");
}

void remember_source(const void *image, const char *source) {
    char *path = source_path(image);
    simulation_write_file(path, source);
    free(path);
}

char *recall_source(const void *image) {
    char *path = source_path(image);
    char *source = simulation_read_file(path, NULL);
    free(path);
    return source;
}
