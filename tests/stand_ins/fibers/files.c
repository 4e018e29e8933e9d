// Files named for their content, which any number of processes may share.
#include "engine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

char *simulation_path(const char *folder, const void *content, size_t bytes, const char *suffix) {
    const char *root = getenv("SIMULATION_FOLDER");
    REQUIRE(root, "SIMULATION_FOLDER is not set: use tools/simulate.sh");
    char *parent = simulation_format("%s/%s", root, folder);
    mkdir(parent, 0777);
    XXH128_hash_t hash = XXH3_128bits(content, bytes);
    char *path = simulation_format("%s/%016" PRIx64 "%016" PRIx64 "%s", parent, hash.high64,
                                   hash.low64, suffix);
    free(parent);
    return path;
}

char *simulation_read_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return NULL;
    }
    struct stat status;
    REQUIRE(fstat(fileno(file), &status) == 0, "cannot read %s", path);
    size_t size = (size_t)status.st_size;
    char *content = simulation_allocate(size + 1);
    REQUIRE(fread(content, 1, size, file) == size, "cannot read %s", path);
    fclose(file);
    if (bytes) {
        *bytes = size;
    }
    return content;
}

void simulation_write_file(const char *path, const char *text) {
    char *draft = simulation_format("%s.%d", path, gettid());
    FILE *file = fopen(draft, "wbe");
    REQUIRE(file, "cannot write %s", draft);
    bool is_written = fputs(text, file) >= 0;
    REQUIRE(fclose(file) == 0 && is_written && rename(draft, path) == 0, "cannot write %s", path);
    free(draft);
}
