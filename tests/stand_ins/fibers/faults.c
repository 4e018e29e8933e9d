// Reports of faults and leaks, and the small services that every part of a stand-in uses.
#include "internal.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void simulation_reject(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("stand-in: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    const SimulatedKernel *kernel = running_kernel();
    if (kernel) {
        fprintf(stderr, " (kernel %s, group %u, thread %u)", kernel->name, kernel->thread->group[0],
                kernel->thread->thread);
    }
    fputs("\n", stderr);
    _exit(SIMULATION_REJECTED);
}

void *simulation_allocate(size_t bytes) {
    void *memory = calloc(1, bytes ? bytes : 1);
    REQUIRE(memory, "the host is out of memory");
    return memory;
}

char *simulation_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0, "the host is out of memory");
    return text;
}

int64_t simulation_setting(const char *name, int64_t otherwise) {
    const char *text = getenv(name);
    if (!text) {
        return otherwise;
    }
    char *end = NULL;
    int64_t value = strtoll(text, &end, 0);
    REQUIRE(end != text && !*end, "%s must be a number", name);
    return value;
}

// A linear congruential generator, of which only the high half is any good.
static uint64_t random_half(void) {
    static uint64_t state;
    if (!state) {
        state = (uint64_t)simulation_setting("SIMULATION_SEED", 1) * 0x9e3779b97f4a7c15U;
    }
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 32;
}

uint64_t simulation_random(uint64_t limit) {
    uint64_t high = random_half();
    return limit >> 32 ? (high << 32 | random_half()) % limit : high * limit >> 32;
}

// ---- Leaks
// ---------------------------------------------------------------------------------------

typedef struct Tally {
    const char *kind;
    long count;
    struct Tally *next;
} Tally;

static Tally *tallies;
static int exit_status;

static void note_exit(int status, void *unused) {
    (void)unused;
    exit_status = status;
}

void simulation_count(const char *kind, int change) {
    if (!tallies) {
        on_exit(note_exit, NULL);
    }
    Tally *tally = tallies;
    while (tally && strcmp(tally->kind, kind) != 0) {
        tally = tally->next;
    }
    if (!tally) {
        tally = simulation_allocate(sizeof *tally);
        *tally = (Tally){.kind = kind, .next = tallies};
        tallies = tally;
    }
    tally->count += change;
}

// A program that exits with an error need not tidy up first.
__attribute__((destructor)) static void report_leaks(void) {
    bool has_leaks = false;
    for (const Tally *tally = tallies; tally && exit_status == 0; tally = tally->next) {
        if (tally->count != 0) {
            fprintf(stderr, "stand-in: leak of %ld %s\n", tally->count, tally->kind);
            has_leaks = true;
        }
    }
    if (has_leaks) {
        fflush(NULL);
        _exit(SIMULATION_REJECTED);
    }
}

// ---- Signals
// -------------------------------------------------------------------------------------

static struct sigaction earlier_actions[NSIG];

static void explain_signal(int number, siginfo_t *details, void *context) {
    (void)context;
    const char *fault = number == SIGSEGV ? describe_memory_fault(details->si_addr) : NULL;
    if (fault) {
        simulation_reject("%s, at %p", fault, details->si_addr);
    }
    if (running_kernel() && number == SIGSEGV) {
        simulation_reject("an access outside device memory, at %p", details->si_addr);
    }
    if (running_kernel()) {
        simulation_reject("undefined behaviour, such as an index outside a shared array, a "
                          "misaligned access or a signed overflow");
    }
    // It is the program's own, and will come again.
    sigaction(number, &earlier_actions[number], NULL);
}

void catch_signals(void) {
    static const int NUMBERS[] = {SIGSEGV, SIGILL, SIGTRAP, SIGFPE};
    static bool is_catching;
    struct sigaction action = {.sa_sigaction = explain_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; !is_catching && i < sizeof NUMBERS / sizeof *NUMBERS; i++) {
        sigaction(NUMBERS[i], &action, &earlier_actions[NUMBERS[i]]);
    }
    is_catching = true;
}
