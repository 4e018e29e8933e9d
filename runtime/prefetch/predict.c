// Deciding what to fetch ahead of a series of accesses, and how far ahead to keep.
#include "runtime/prefetch/prefetcher.h"

enum {
    // Accesses between two looks at data that is in memory. A look is two system calls, which then
    // cost each access a few nanoseconds, and data that turns cold is noticed within a few ms.
    LONGEST_REST = 63,
    // Looks that find pages absent though nothing gets read, before it is clear that no file is
    // behind them. A few may only mean that the thread is slow to wake.
    MOST_IDLE_LOOKS = 8,
    // With gaps between them, each window ahead takes a place in the ledger, which others share.
    MOST_WINDOWS_AHEAD = MAX_FETCHES / 4,
    // More is asked for once this part of the distance is used, and not window by window: a small
    // request costs as much as a large one.
    REFILL_PARTS = 4,
    // A disk reads a gap of this many bytes in less time than one more request takes.
    SHORT_GAP_BYTES = 64 << 10,
};

// Where a series is going.
typedef struct {
    Range access; // the latest
    bool is_backward;
    uint64_t stride;
    bool is_dense; // it has no gaps worth skipping, so what is ahead is one range
    uint64_t unit; // the bytes that each further access needs
} Course;

static Course course_of(const PrefetchOptions *options, Range access, int64_t step) {
    uint64_t bytes = range_bytes(access);
    uint64_t stride = step == 0 ? bytes : step < 0 ? -(uint64_t)step : (uint64_t)step;
    bool is_dense = stride <= greater(bytes + SHORT_GAP_BYTES, options->least_bytes);
    return (Course){access, step < 0, stride, is_dense, is_dense ? stride : bytes};
}

// What follows the first `ahead` bytes of the coming accesses, up to a gap or to `wanted` bytes.
static Range range_ahead(const PrefetchOptions *options, const Course *course, uint64_t ahead,
                         uint64_t wanted) {
    Range access = course->access;
    if (course->is_dense) {
        uint64_t bytes = greater(wanted - ahead, options->least_bytes);
        uint64_t edge = access.start - lesser(access.start, ahead + bytes);
        uint64_t start = course->is_backward ? edge : access.end + ahead;
        return (Range){access.device, start, start + bytes};
    }
    uint64_t shift = (ahead / course->unit + 1) * course->stride;
    uint64_t offset = ahead % course->unit;
    uint64_t start = access.start + (course->is_backward ? -shift : shift) + offset;
    return (Range){access.device, start, start + lesser(course->unit - offset, wanted - ahead)};
}

// What the system says of a page is held against whether the process reads from a disk. Linux calls
// every page of a file present if the process may not write it, and memory that was never touched
// absent.
static bool is_on_disk(Pattern *pattern, uint64_t address) {
    PageState state = dcgrt_page_state(address);
    if (state == PAGE_UNMAPPED) {
        return false;
    }
    int64_t before = pattern->disk_reads;
    pattern->disk_reads = dcgrt_disk_reads();
    bool has_read = before && before != pattern->disk_reads;
    pattern->idle_looks = has_read || state == PAGE_IN_MEMORY ? 0 : pattern->idle_looks + 1;
    return has_read || (state == PAGE_ON_DISK && pattern->idle_looks <= MOST_IDLE_LOOKS);
}

static bool is_worth_fetching(Pattern *pattern, Range range) {
    bool is_worth = range.device || is_on_disk(pattern, range.end - 1);
    pattern->last_rest = is_worth ? 0 : (int)lesser(2 * pattern->last_rest + 1, LONGEST_REST);
    pattern->rest = pattern->last_rest;
    return is_worth;
}

static uint64_t bytes_at(const Course *course, int64_t distance) {
    return lesser(lesser(course->unit, MAX_AHEAD_BYTES) * distance / THOUSAND, MAX_AHEAD_BYTES);
}

static void fetch_ahead(Prefetcher *prefetcher, Pattern *pattern, const Course *course,
                        Range bounds) {
    const PrefetchOptions *options = prefetcher->options;
    uint64_t wanted = bytes_at(course, pattern->distance);
    if (pattern->ahead + greater(wanted / REFILL_PARTS, 1) > wanted ||
        !is_worth_fetching(pattern, range_ahead(options, course, pattern->ahead, wanted))) {
        return;
    }
    while (pattern->ahead < wanted) {
        Range range = range_ahead(options, course, pattern->ahead, wanted);
        if (!dcgrt_add_fetch(prefetcher, range, bounds, pattern, FETCH_PREDICTED)) {
            return;
        }
        pattern->ahead += range_bytes(range);
    }
}

// If what was predicted has not arrived when it is needed, the distance doubles, for as long as it
// all fits in the requests that may be in flight.
static void tune_distance(const Prefetcher *prefetcher, Pattern *pattern, const Course *course,
                          bool is_asked_for) {
    const PrefetchOptions *options = prefetcher->options;
    uint64_t most = lesser(options->concurrency * options->most_bytes, MAX_AHEAD_BYTES / 2);
    int64_t doubled = 2 * pattern->distance;
    if (!prefetcher->context->options.auto_optimization ||
        pattern->access_count < options->accesses_to_tune || bytes_at(course, doubled) > most ||
        (!course->is_dense && doubled > MOST_WINDOWS_AHEAD * THOUSAND)) {
        return;
    }
    Range access = course->access;
    if (!is_asked_for || (!access.device && dcgrt_page_state(access.end - 1) == PAGE_ON_DISK)) {
        pattern->distance = doubled;
    }
}

// Takes an access into the pattern. If it was not the predicted one, the lead is waste.
static void follow(Prefetcher *prefetcher, Pattern *pattern, Range access, bool is_asked_for) {
    const PrefetchOptions *options = prefetcher->options;
    int64_t step = dcgrt_record_access(options, pattern, access);
    bool is_predicted = pattern->class < ACCESS_RANDOM && step == pattern->step;
    if (pattern->ahead > 0 && is_predicted) {
        Course course = course_of(options, access, step);
        tune_distance(prefetcher, pattern, &course, is_asked_for);
        pattern->ahead -= lesser(pattern->ahead, course.unit);
    } else if (pattern->ahead > 0) {
        dcgrt_give_up_fetches(prefetcher, pattern, true);
        pattern->ahead = 0;
        pattern->distance = (int64_t)greater(pattern->distance / 2, options->multiplier);
    }
    if (!is_predicted) { // else it only confirms the class
        pattern->class = dcgrt_classify(options, pattern, &pattern->step);
    }
}

Range dcgrt_observe(Prefetcher *prefetcher, uint64_t key, Range access, Range bounds) {
    Pattern *pattern = dcgrt_find_pattern(prefetcher, key);
    Range rest = {access.device, dcgrt_use_fetches(prefetcher, access), access.end};
    Range nothing = {0};
    if (access.start == pattern->last.start) {
        return nothing;
    }
    follow(prefetcher, pattern, access, rest.start == rest.end);
    AccessClass class = pattern->class;
    dcg_prefetch_statistics *statistics = &prefetcher->statistics;
    statistics->sequential_accesses += class == ACCESS_SEQUENTIAL;
    statistics->strided_accesses += class == ACCESS_STRIDED;
    statistics->random_accesses += class == ACCESS_RANDOM;
    if (class == ACCESS_RANDOM || class == ACCESS_UNKNOWN) {
        return class == ACCESS_RANDOM ? nothing : rest;
    }
    if (pattern->rest > 0) {
        pattern->rest--;
        return nothing;
    }
    Course course = course_of(prefetcher->options, access, pattern->step);
    fetch_ahead(prefetcher, pattern, &course, bounds);
    return rest;
}
