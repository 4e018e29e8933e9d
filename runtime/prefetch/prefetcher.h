// What the prefetcher's files share.
//
// sources.c hears of accesses, from runs and from hints. pattern.c finds the stride of each series
// of them, and predict.c decides what to fetch. ledger.c keeps that until it is used or given up,
// and mover.c asks the system or a driver for it, from a thread.
#pragma once

#include "runtime/context.h"
#include "runtime/include/dcg/prefetch.h"
#include "runtime/prefetch/prefetch.h"

#include <sys/types.h>

enum {
    // Documented limits. Past either, the stalest is given up.
    MAX_PATTERNS = 64,
    MAX_FETCHES = 128,
    // For one run's plan, or ahead of one series. So much is a fraction of a second of any disk's
    // time, and more would only push data that is not yet used out of a small machine's memory.
    MAX_AHEAD_BYTES = 256 << 20,
};

// These are only numbers. The runtime never reads through them, since they may be unmapped.
typedef struct {
    Device *device; // whose managed memory it is; null for the host's
    uint64_t start;
    uint64_t end;
} Range;

typedef enum { ACCESS_SEQUENTIAL, ACCESS_STRIDED, ACCESS_RANDOM, ACCESS_UNKNOWN } AccessClass;

// A series of accesses: those through one parameter of a graph, or the hints on one tensor.
typedef struct {
    uint64_t key; // 0 if the record is free
    int64_t last_used_ns;
    int64_t access_count;
    Range last;
    // A ring of how far each access started from the one before. One that started where that ended
    // has 0, so that windows of any lengths can be sequential.
    int64_t *steps;

    AccessClass class;
    int64_t step;     // that was predicted for the next access
    uint64_t ahead;   // the bytes of the coming accesses that have been seen to
    int64_t distance; // to keep ahead, in thousandths of a stride

    // While the data is in memory anyway, it is looked at ever more rarely.
    int rest;
    int last_rest;
    int64_t disk_reads; // the process's, at the last look; 0 if there has been none
    int64_t idle_looks; // in a row, that found a page absent and those reads unchanged
} Pattern;

typedef enum { FETCH_PREDICTED, FETCH_HINTED, FETCH_PLANNED } FetchReason;

// Something to fetch. As it is used, its range shrinks.
typedef struct {
    Range range;
    uint64_t asked_end;     // what is before this has been asked for
    const Pattern *pattern; // null if it is planned
    FetchReason reason;
    bool is_long; // it was, when it was added: see dcgrt_request_pages
} Fetch;

struct Prefetcher {
    dcg_context *context;
    const PrefetchOptions *options;

    // Held from taking a request until it has been made, and so taken before `lock`.
    pthread_mutex_t mover_lock;
    Range in_flight[MAX_CONCURRENT_PREFETCHES]; // a ring
    int64_t request_count;
    int64_t arrived_count; // of those

    pthread_mutex_t lock; // for all below
    pthread_cond_t has_work;
    pthread_t thread;
    _Atomic(pid_t) thread_process; // that the thread is in; 0 until it starts
    bool is_stopping;

    dcg_prefetch_statistics statistics; // but for what is counted when they are read
    int64_t last_maintenance_ns;
    int fetch_count;
    Fetch fetches[MAX_FETCHES]; // the oldest first
    Pattern patterns[MAX_PATTERNS];
    int64_t steps[]; // the patterns' rings
};

static inline uint64_t lesser(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t range_bytes(Range range) {
    return range.end - range.start;
}

// The length of a pattern's ring.
static inline int64_t remembered_steps(const PrefetchOptions *options) {
    return (int64_t)greater(options->prediction_window, options->analysis_window);
}

// ---- pattern.c. The caller holds `lock`, here and in the next two parts.

// Expires and retunes patterns, if that is due. Gives the time.
int64_t dcgrt_maintain_patterns(Prefetcher *prefetcher);
// It makes one if there is none.
Pattern *dcgrt_find_pattern(Prefetcher *prefetcher, uint64_t key);
// Adds an access that does not start where the last did, and gives its step.
int64_t dcgrt_record_access(const PrefetchOptions *options, Pattern *pattern, Range access);
// Unless the class is random or unknown, `step` is the likeliest next one.
AccessClass dcgrt_classify(const PrefetchOptions *options, const Pattern *pattern, int64_t *step);

// ---- predict.c

// Hears of an access in a series, and fetches ahead of it within the bounds. Gives the part of the
// access that is still worth fetching, which may be empty.
Range dcgrt_observe(Prefetcher *prefetcher, uint64_t key, Range access, Range bounds);

// ---- ledger.c

// Rounds it up to the least size, within the bounds. Gives false if the ledger is full of
// what has yet to be asked for.
bool dcgrt_add_fetch(Prefetcher *prefetcher, Range range, Range bounds, const Pattern *pattern,
                     FetchReason reason);
// Counts the hits of an access. Gives the end of its first part, which has been asked for.
uint64_t dcgrt_use_fetches(Prefetcher *prefetcher, Range access);
// Those of a pattern, all or only the predicted, become waste.
void dcgrt_give_up_fetches(Prefetcher *prefetcher, const Pattern *pattern, bool spares_hints);
void dcgrt_give_up_range(Prefetcher *prefetcher, Range range);
// One that has not all been asked for, or null.
Fetch *dcgrt_next_fetch(Prefetcher *prefetcher);
// Takes the next request of that one, and counts it.
Range dcgrt_take_request(Prefetcher *prefetcher, Fetch *fetch);

// ---- mover.c

// The way for any thread but its own to take `lock`.
void dcgrt_lock_prefetcher(Prefetcher *prefetcher);
// Releases `lock`, and sees that what has been added is asked for.
void dcgrt_unlock_and_fetch(Prefetcher *prefetcher);

// ---- pages.c: the host's memory. No call can fault, whatever is or is not mapped there.

typedef enum { PAGE_UNMAPPED, PAGE_ON_DISK, PAGE_IN_MEMORY } PageState;

PageState dcgrt_page_state(uint64_t address);
// A part of a long stretch is left to the system's read-ahead, and has arrived on return.
void dcgrt_request_pages(Range range, bool is_long);
void dcgrt_await_pages(Range range);
// It is above 0, and rises whenever the process has something read from a disk.
int64_t dcgrt_disk_reads(void);
