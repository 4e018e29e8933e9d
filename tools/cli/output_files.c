// Output files, which appear whole or not at all, and never in place of an input.
//
// A regular file is written under a temporary name beside it, and then renamed. Anything else, such
// as a pipe, is a stream, and is written directly.
#include "tools/cli/output_files.h"

#include "tools/cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PERMISSION_BITS = 0777, NEW_FILE_PERMISSIONS = 0666 };

static _Noreturn void fail_to_write(const char *path, int reason) {
    fail("cannot write '%s': %s", path, strerror(reason));
}

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool is_standard_output(const char *path) {
    struct stat output;
    return strcmp(path, "-") == 0 ||
           (fstat(STDOUT_FILENO, &output) == 0 && is_same_file(&output, path));
}

// A descriptor that the shell opened is a stream even where a regular file is behind it.
static bool is_stream(const char *path) {
    struct stat status;
    return is_standard_output(path) || strcmp(path, "/dev/stderr") == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static char *folder_of(Arena *arena, const char *path) {
    return dirname(arena_format(arena, "%s", path));
}

// The absolute path with links followed, so that a link stays one and its file is replaced.
static const char *resolve(Arena *arena, const char *path) {
    char *resolved = NEW_ARRAY(arena, char, PATH_MAX);
    if (realpath(path, resolved)) {
        return resolved;
    }
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (errno != ENOENT || !name[0] || !realpath(folder_of(arena, path), resolved)) {
        fail_to_write(path, errno);
    }
    return arena_format(arena, "%s/%s", resolved, name);
}

static void check_writable(Arena *arena, const char *path) {
    if (is_standard_output(path)) {
        return;
    }
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        fail_to_write(path, EISDIR);
    }
    if ((exists && access(path, W_OK) != 0) ||
        (!is_stream(path) && access(folder_of(arena, resolve(arena, path)), W_OK) != 0)) {
        fail_to_write(path, errno);
    }
}

void protect_input(const OutputFiles *files, const char *input) {
    struct stat status;
    if (stat(input, &status) != 0 || !S_ISREG(status.st_mode)) {
        return;
    }
    FOR_EACH (file, *files) {
        if (is_same_file(&status, file->path)) {
            fail("cannot write '%s': it is the input '%s', and inputs are never changed",
                 file->path, input);
        }
    }
}

void check_output_files(const Invocation *invocation, const OutputFiles *files) {
    Arena *arena = invocation->arena;
    protect_input(files, invocation->file);
    FOR_EACH (config, invocation->words[FLAG_CONFIG]) {
        protect_input(files, *config);
    }
    Words destinations = {0};
    FOR_EACH (file, *files) {
        check_writable(arena, file->path);
        if (is_stream(file->path)) {
            continue;
        }
        const char *destination = resolve(arena, file->path);
        FOR_EACH (earlier, destinations) {
            if (strcmp(*earlier, destination) == 0) {
                fail_usage("'%s' is named for two outputs", file->path);
            }
        }
        PUSH(arena, destinations, destination);
    }
}

// Takes the descriptor, which may be the -1 of a call that failed. Gives 0, or why it failed.
static int write_and_close(int descriptor, const OutputFile *file) {
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (!stream) {
        return errno;
    }
    int reason = file->write(stream, file->contents) ? 0 : errno;
    return fclose(stream) != 0 && reason == 0 ? errno : reason;
}

static void write_stream(const OutputFile *file) {
    int descriptor =
        is_standard_output(file->path) ? dup(STDOUT_FILENO) : open(file->path, O_WRONLY | O_APPEND);
    int reason = write_and_close(descriptor, file);
    if (reason != 0) {
        fail_to_write(file->path, reason);
    }
}

typedef struct {
    const OutputFile *file;
    const char *destination;
    char *temporary;
    bool temporary_exists;
} Replacement;

typedef ARRAY(Replacement) Replacements;

static mode_t permissions_for(const char *destination) {
    struct stat status;
    if (stat(destination, &status) == 0) {
        return status.st_mode & PERMISSION_BITS;
    }
    mode_t mask = umask(0);
    umask(mask);
    return NEW_FILE_PERMISSIONS & ~mask;
}

static _Noreturn void abandon(const Replacements *all, const Replacement *failed, int reason) {
    FOR_EACH (replacement, *all) {
        if (replacement->temporary_exists) {
            unlink(replacement->temporary);
        }
    }
    fail_to_write(failed->file->path, reason);
}

static void replace_all(const Replacements *all) {
    FOR_EACH (replacement, *all) {
        int descriptor = mkstemp(replacement->temporary);
        replacement->temporary_exists = descriptor >= 0;
        int reason = write_and_close(descriptor, replacement->file);
        if (reason != 0) {
            abandon(all, replacement, reason);
        }
        // Some file systems have no permissions, which is no reason to lose the output.
        chmod(replacement->temporary, permissions_for(replacement->destination));
    }
    FOR_EACH (replacement, *all) {
        if (rename(replacement->temporary, replacement->destination) != 0) {
            abandon(all, replacement, errno);
        }
        replacement->temporary_exists = false;
    }
}

void write_output_files(Arena *arena, const OutputFiles *files) {
    Replacements replacements = {0};
    FOR_EACH (file, *files) {
        if (is_stream(file->path)) {
            write_stream(file);
            continue;
        }
        const char *destination = resolve(arena, file->path);
        char *temporary = arena_format(arena, "%s/.dcg-XXXXXX", folder_of(arena, destination));
        PUSH(arena, replacements, (Replacement){file, destination, temporary, false});
    }
    // An interrupt waits until the temporary files are gone.
    sigset_t every_signal;
    sigset_t before;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_BLOCK, &every_signal, &before);
    replace_all(&replacements);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
