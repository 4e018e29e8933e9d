// The patterns: keeping each series of accesses, classing it, and forgetting it.
#include "runtime/prefetch/prefetcher.h"

static void forget(Prefetcher *prefetcher, Pattern *pattern) {
    dcgrt_give_up_fetches(prefetcher, pattern, false);
    pattern->key = 0;
}

// A distance that was once needed may be too long by now. If it is not, it soon grows back.
int64_t dcgrt_maintain_patterns(Prefetcher *prefetcher) {
    const PrefetchOptions *options = prefetcher->options;
    int64_t now = dcgrt_now(prefetcher->context);
    if (now - prefetcher->last_maintenance_ns < options->maintenance_ms * NS_PER_MS) {
        return now;
    }
    prefetcher->last_maintenance_ns = now;
    for (int i = 0; i < MAX_PATTERNS; i++) {
        Pattern *pattern = &prefetcher->patterns[i];
        pattern->distance = options->multiplier;
        if (pattern->key && now - pattern->last_used_ns >= options->retention_ms * NS_PER_MS) {
            forget(prefetcher, pattern);
        }
    }
    return now;
}

// The one with the key, or else a free one, or else the one that was used longest ago.
static Pattern *choose_record(Prefetcher *prefetcher, uint64_t key) {
    Pattern *chosen = prefetcher->patterns;
    for (Pattern *pattern = chosen; pattern < prefetcher->patterns + MAX_PATTERNS; pattern++) {
        if (pattern->key == key) {
            return pattern;
        }
        if (chosen->key && (!pattern->key || pattern->last_used_ns < chosen->last_used_ns)) {
            chosen = pattern;
        }
    }
    return chosen;
}

Pattern *dcgrt_find_pattern(Prefetcher *prefetcher, uint64_t key) {
    const PrefetchOptions *options = prefetcher->options;
    int64_t now = dcgrt_maintain_patterns(prefetcher);
    Pattern *pattern = choose_record(prefetcher, key);
    if (pattern->key != key) {
        forget(prefetcher, pattern);
        int64_t first_step = (pattern - prefetcher->patterns) * remembered_steps(options);
        *pattern = (Pattern){.key = key,
                             .steps = prefetcher->steps + first_step,
                             .class = ACCESS_UNKNOWN,
                             .distance = options->multiplier};
    }
    pattern->last_used_ns = now;
    return pattern;
}

int64_t dcgrt_record_access(const PrefetchOptions *options, Pattern *pattern, Range access) {
    int64_t step =
        access.start == pattern->last.end ? 0 : (int64_t)(access.start - pattern->last.start);
    pattern->steps[pattern->access_count++ % remembered_steps(options)] = step;
    pattern->last = access;
    return step;
}

// ---- Classing

// Walks the steps between a pattern's last few accesses, the latest first.
typedef struct {
    const int64_t *ring;
    int64_t ring_length;
    int64_t place;
    int64_t left;
} StepWalk;

static StepWalk walk_steps(const PrefetchOptions *options, const Pattern *pattern, int64_t window) {
    int64_t length = remembered_steps(options);
    return (StepWalk){pattern->steps, length, pattern->access_count % length,
                      (int64_t)lesser(window, pattern->access_count) - 1};
}

static inline int64_t next_step(StepWalk *walk) {
    walk->place = (walk->place ? walk->place : walk->ring_length) - 1;
    walk->left--;
    return walk->ring[walk->place];
}

// Boyer and Moore's vote leaves the only step that can have a majority, and a count confirms it.
static bool find_majority(StepWalk steps, int64_t *majority) {
    int64_t lead = 0;
    for (StepWalk walk = steps; walk.left > 0;) {
        int64_t step = next_step(&walk);
        *majority = lead == 0 ? step : *majority;
        lead += step == *majority ? 1 : -1;
    }
    lead = 0;
    while (steps.left > 0) {
        lead += next_step(&steps) == *majority ? 1 : -1;
    }
    return lead > 0;
}

// Whether at least half of the steps are like the one before, whichever strides they have had.
static bool is_regular(StepWalk walk) {
    int64_t lead = 0;
    for (int64_t later = next_step(&walk); walk.left > 0;) {
        int64_t step = next_step(&walk);
        lead += step == later ? 1 : -1;
        later = step;
    }
    return lead >= 0;
}

AccessClass dcgrt_classify(const PrefetchOptions *options, const Pattern *pattern, int64_t *step) {
    if (pattern->access_count < options->accesses_to_predict) {
        return ACCESS_UNKNOWN;
    }
    if (!find_majority(walk_steps(options, pattern, options->prediction_window), step) ||
        !is_regular(walk_steps(options, pattern, options->analysis_window))) {
        return ACCESS_RANDOM;
    }
    uint64_t length = *step < 0 ? -(uint64_t)*step : (uint64_t)*step;
    return length <= range_bytes(pattern->last) ? ACCESS_SEQUENTIAL : ACCESS_STRIDED;
}
