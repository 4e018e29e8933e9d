// Input files that are read through a mapping, and so would show another program's changes.
#include "tools/cli/mapped_inputs.h"

#include "tools/cli/console.h"
#include "tools/cli/output_files.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

typedef struct MappedInput {
    const char *path;
    struct stat status;
    uintptr_t start;
    size_t bytes;
    const char *fault_message; // made beforehand, because a signal's handler cannot format
    struct MappedInput *next;
} MappedInput;

// It is global because a bus error brings only an address.
static MappedInput *watched;

// Several threads may fault at once, and the first speaks for all.
static _Noreturn void end_with_message(const char *message) {
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_ending)) {
        pause();
    }
    remove_temporaries();
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(EXIT_USER_ERROR);
}

static void report_bus_error(int number, siginfo_t *fault, void *context) {
    (void)context;
    for (const MappedInput *input = watched; input; input = input->next) {
        if ((uintptr_t)fault->si_addr - input->start < input->bytes) {
            end_with_message(input->fault_message);
        }
    }
    end_by_signal(number);
}

static void stop_watching(void *input) {
    MappedInput **link = &watched;
    while (*link != input) {
        link = &(*link)->next;
    }
    *link = (*link)->next;
}

void watch_mapped_input(Arena *arena, const char *path, const StoredArray *array) {
    MappedInput *input = NEW(arena, MappedInput);
    if (!array->is_mapped || stat(path, &input->status) != 0) {
        return;
    }
    input->path = path;
    input->start = (uintptr_t)array->data;
    input->bytes = stored_array_bytes(array);
    input->fault_message = arena_format(
        arena, "error: '%s' was cut short, or its disk failed, while it was being read\n", path);
    input->next = watched;
    watched = input;
    arena_defer(arena, stop_watching, input);
    struct sigaction action = {.sa_sigaction = report_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

static bool was_written_to(const MappedInput *input) {
    const struct stat *before = &input->status;
    struct stat now;
    return stat(input->path, &now) == 0 && now.st_dev == before->st_dev &&
           now.st_ino == before->st_ino &&
           (now.st_size != before->st_size || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

void require_inputs_unchanged(void) {
    for (const MappedInput *input = watched; input; input = input->next) {
        if (was_written_to(input)) {
            fail("'%s' was changed while it was being read", input->path);
        }
    }
}
