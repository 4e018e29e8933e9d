// For the prefetcher's tests: a mapped file on a simulated disk, and a clock that they set.
//
// The system calls that the runtime makes about pages are defined here, in place of the C
// library's. On the file they act on a table of pages, and are noted; elsewhere they are passed on.
#pragma once

#include "runtime/prefetch/prefetcher.h"
#include "tests/unit/runtime_fixture.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)
#define MINUTE_NS INT64_C(60000000000)

enum { FILE_BYTES = 64 << 20, BLOCK_BYTES = 4096, FILE_BLOCKS = FILE_BYTES / BLOCK_BYTES };

typedef enum { BLOCK_ON_DISK, BLOCK_ASKED_FOR, BLOCK_IN_MEMORY } BlockState;

static struct {
    char *file;
    _Atomic(BlockState) blocks[FILE_BLOCKS];
    bool is_slow;      // a block that is asked for arrives only when it is waited for
    bool hides_state;  // as Linux does, of a file that the process may not write
    bool is_anonymous; // its absent pages are on no disk
    atomic_long reads;
    atomic_int looks;
    atomic_int requests_by_caller;
    atomic_int in_flight;
    atomic_int most_in_flight;
    int64_t first_asked; // an offset, or -1
    pthread_t caller;
    _Atomic(int64_t) now_ns;
} disk;

static inline int64_t block_of(const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)disk.file;
    return disk.file && offset < FILE_BYTES ? (int64_t)(offset / BLOCK_BYTES) : -1;
}

static inline void note_request(int64_t first) {
    disk.first_asked = disk.first_asked < 0 ? first * BLOCK_BYTES : disk.first_asked;
    disk.requests_by_caller += pthread_equal(pthread_self(), disk.caller) != 0;
    if (++disk.in_flight > disk.most_in_flight) {
        disk.most_in_flight = disk.in_flight;
    }
}

// NOLINTBEGIN(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
int madvise(void *address, size_t bytes, int advice) {
    int64_t first = block_of(address);
    if (first < 0) {
        return (int)syscall(SYS_madvise, address, bytes, advice);
    }
    if (advice == MADV_WILLNEED || disk.blocks[first] == BLOCK_ON_DISK) {
        note_request(first);
    }
    disk.in_flight -= advice != MADV_WILLNEED;
    int64_t end = first + (int64_t)((bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
    for (int64_t block = first; block < end && block < FILE_BLOCKS; block++) {
        disk.reads += !disk.is_anonymous && disk.blocks[block] == BLOCK_ON_DISK;
        bool is_late = advice == MADV_WILLNEED && disk.is_slow;
        if (disk.blocks[block] != BLOCK_IN_MEMORY) {
            disk.blocks[block] = is_late ? BLOCK_ASKED_FOR : BLOCK_IN_MEMORY;
        }
    }
    return 0;
}

int mincore(void *address, size_t bytes, unsigned char *states) {
    int64_t block = block_of(address);
    if (block < 0) {
        return (int)syscall(SYS_mincore, address, bytes, states);
    }
    disk.looks++;
    *states = disk.hides_state || disk.blocks[block] == BLOCK_IN_MEMORY;
    return 0;
}

int getrusage(__rusage_who_t who, struct rusage *usage) {
    (void)who;
    *usage = (struct rusage){.ru_inblock = disk.reads};
    return 0;
}
// NOLINTEND(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)

static inline int64_t read_test_clock(void *state) {
    (void)state;
    return disk.now_ns;
}

static inline void set_blocks(BlockState state) {
    for (int i = 0; i < FILE_BLOCKS; i++) {
        disk.blocks[i] = state;
    }
}

// Gives the fixture a new context, and a cold file. The words are keys and values, ended by null.
static inline void start_with(Fixture *f, const char *const *words) {
    dcg_module_destroy(f->module);
    dcg_output_destroy(f->compiled);
    dcg_context_destroy(f->context);
    f->module = NULL;
    f->compiled = NULL;
    dcg_options *options = NULL;
    assert_succeeds(f, dcg_options_create(&options, &f->error));
    for (; *words; words += 2) {
        assert_succeeds(f, dcg_options_set(options, words[0], words[1], &f->error));
    }
    assert_succeeds(f, dcg_context_create(options, &f->context, &f->error));
    dcg_options_destroy(options);
    f->context->clock.read = read_test_clock;

    char *file = disk.file;
    memset(&disk, 0, sizeof disk);
    disk.file =
        file ? file
             : mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(disk.file, MAP_FAILED);
    disk.first_asked = -1;
    disk.caller = pthread_self();
}

#define START(f, ...) start_with(f, (const char *[]){__VA_ARGS__, NULL})

// Returns when the thread has made every request.
static inline void let_requests_be_made(const Fixture *f) {
    Prefetcher *prefetcher = f->context->prefetcher;
    for (bool is_idle = !prefetcher; !is_idle; sched_yield()) {
        pthread_mutex_lock(&prefetcher->mover_lock);
        pthread_mutex_lock(&prefetcher->lock);
        is_idle = !dcgrt_next_fetch(prefetcher);
        pthread_mutex_unlock(&prefetcher->lock);
        pthread_mutex_unlock(&prefetcher->mover_lock);
    }
}

static inline dcg_prefetch_statistics statistics_of(Fixture *f) {
    dcg_prefetch_statistics statistics;
    assert_succeeds(f, dcg_prefetch_read_statistics(f->context, &statistics, &f->error));
    return statistics;
}

static inline void hint(Fixture *f, dcg_hint kind, int64_t offset, int64_t bytes) {
    dcg_tensor file = dcg_tensor_u8((const uint8_t *)disk.file, FILE_BYTES);
    assert_succeeds(f, dcg_prefetch_hint(f->context, kind, &file, offset, bytes, &f->error));
    let_requests_be_made(f);
}

// Hints at `count` windows, and gives the offset that would come next.
static inline int64_t read_windows(Fixture *f, int64_t offset, int64_t bytes, int64_t stride,
                                   int count) {
    for (int i = 0; i < count; i++, offset += stride) {
        hint(f, DCG_HINT_READING, offset, bytes);
    }
    return offset;
}

// Windows of 64 KiB in the second half of the file, with no two steps alike.
static inline void read_randomly(Fixture *f, int count) {
    for (int64_t i = 0; i < count; i++) {
        hint(f, DCG_HINT_READING, FILE_BYTES / 2 + (i * i * i % 509) * 64 * KIB, 64 * KIB);
    }
}

// Of those bytes of the file, how many have been asked for.
static inline int64_t fetched_bytes(int64_t offset, int64_t bytes) {
    int64_t sum = 0;
    for (int64_t block = offset / BLOCK_BYTES; block < (offset + bytes) / BLOCK_BYTES; block++) {
        sum += disk.blocks[block] == BLOCK_ON_DISK ? 0 : BLOCK_BYTES;
    }
    return sum;
}

static inline int64_t all_fetched_bytes(void) {
    return fetched_bytes(0, FILE_BYTES);
}
