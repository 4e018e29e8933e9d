// The ledger: what is to be fetched, and what has been but is not yet used. It is both the mover's
// queue and the account behind the statistics, so no byte can be asked for and not be counted.
#include "runtime/prefetch/prefetcher.h"

// The system reads up to about a MiB past the end of a stretch, which in this much is bearable.
enum { LONG_STRETCH_BYTES = 2 << 20 };

static Range overlap(Range a, Range b) {
    Range both = {a.device, greater(a.start, b.start), lesser(a.end, b.end)};
    return a.device == b.device && both.start < both.end ? both : (Range){0};
}

// Those of a part of the fetch that have been asked for.
static uint64_t asked_bytes(const Fetch *fetch, uint64_t start, uint64_t end) {
    return lesser(end, greater(fetch->asked_end, start)) - start;
}

static void remove_empty(Prefetcher *prefetcher) {
    int kept = 0;
    for (int i = 0; i < prefetcher->fetch_count; i++) {
        if (range_bytes(prefetcher->fetches[i].range) > 0) {
            prefetcher->fetches[kept++] = prefetcher->fetches[i];
        }
    }
    prefetcher->fetch_count = kept;
}

// ---- Settling

// A fetch stays one range. So if its middle is used, what was skipped on the way is given up.
static void use(dcg_prefetch_statistics *statistics, Fetch *fetch, Range used) {
    statistics->hit_bytes += asked_bytes(fetch, used.start, used.end);
    bool goes_backward =
        fetch->reason == FETCH_PREDICTED ? fetch->pattern->step < 0 : used.end == fetch->range.end;
    if (goes_backward) {
        statistics->wasted_bytes += asked_bytes(fetch, used.end, fetch->range.end);
        fetch->range.end = used.start;
        fetch->asked_end = lesser(fetch->asked_end, used.start);
    } else {
        statistics->wasted_bytes += asked_bytes(fetch, fetch->range.start, used.start);
        fetch->range.start = used.end;
        fetch->asked_end = greater(fetch->asked_end, used.end);
    }
}

uint64_t dcgrt_use_fetches(Prefetcher *prefetcher, Range access) {
    uint64_t asked_end = access.start;
    for (int i = 0; i < prefetcher->fetch_count; i++) {
        Fetch *fetch = &prefetcher->fetches[i];
        Range used = overlap(fetch->range, access);
        if (range_bytes(used) == 0 || fetch->reason == FETCH_PLANNED) {
            continue;
        }
        if (used.start <= asked_end) {
            asked_end = greater(asked_end, lesser(fetch->asked_end, used.end));
        }
        use(&prefetcher->statistics, fetch, used);
    }
    remove_empty(prefetcher);
    return asked_end;
}

static void give_up(Prefetcher *prefetcher, Fetch *fetch) {
    prefetcher->statistics.wasted_bytes += fetch->asked_end - fetch->range.start;
    fetch->range.end = fetch->range.start;
}

void dcgrt_give_up_fetches(Prefetcher *prefetcher, const Pattern *pattern, bool spares_hints) {
    for (int i = 0; i < prefetcher->fetch_count; i++) {
        Fetch *fetch = &prefetcher->fetches[i];
        if (fetch->pattern == pattern && !(spares_hints && fetch->reason == FETCH_HINTED)) {
            give_up(prefetcher, fetch);
        }
    }
    remove_empty(prefetcher);
}

void dcgrt_give_up_range(Prefetcher *prefetcher, Range range) {
    for (int i = 0; i < prefetcher->fetch_count; i++) {
        if (range_bytes(overlap(prefetcher->fetches[i].range, range)) > 0) {
            give_up(prefetcher, &prefetcher->fetches[i]);
        }
    }
    remove_empty(prefetcher);
}

// ---- Adding

// What has waited longest for its use is the least likely to have one.
static bool make_room(Prefetcher *prefetcher) {
    for (int i = 0; i < MAX_FETCHES && prefetcher->fetch_count == MAX_FETCHES; i++) {
        Fetch *fetch = &prefetcher->fetches[i];
        if (fetch->asked_end == fetch->range.end) {
            give_up(prefetcher, fetch);
            remove_empty(prefetcher);
        }
    }
    return prefetcher->fetch_count < MAX_FETCHES;
}

// A series that has gone straight on for long is one stretch, however little of it is asked for at
// a time.
static bool is_of_long_stretch(Range range, const Pattern *pattern) {
    bool goes_on = pattern && pattern->class == ACCESS_SEQUENTIAL && pattern->step >= 0;
    uint64_t so_far = goes_on ? (uint64_t)pattern->access_count * range_bytes(pattern->last) : 0;
    return so_far + range_bytes(range) >= LONG_STRETCH_BYTES;
}

bool dcgrt_add_fetch(Prefetcher *prefetcher, Range range, Range bounds, const Pattern *pattern,
                     FetchReason reason) {
    if (!make_room(prefetcher)) {
        return false;
    }
    range.end = greater(range.end, range.start + prefetcher->options->least_bytes);
    range = overlap(range, bounds);
    if (range_bytes(range) > 0) {
        prefetcher->fetches[prefetcher->fetch_count++] =
            (Fetch){range, range.start, pattern, reason, is_of_long_stretch(range, pattern)};
    }
    return true;
}

// ---- Requests

// What a run is about to read comes before what a later one may.
Fetch *dcgrt_next_fetch(Prefetcher *prefetcher) {
    Fetch *oldest = NULL;
    for (int i = 0; i < prefetcher->fetch_count; i++) {
        Fetch *fetch = &prefetcher->fetches[i];
        if (fetch->reason == FETCH_PLANNED) {
            return fetch;
        }
        if (!oldest && fetch->asked_end < fetch->range.end) {
            oldest = fetch;
        }
    }
    return oldest;
}

Range dcgrt_take_request(Prefetcher *prefetcher, Fetch *fetch) {
    Range request = fetch->range;
    request.start = fetch->asked_end;
    request.end = lesser(request.end, request.start + prefetcher->options->most_bytes);
    fetch->asked_end = request.end;
    prefetcher->statistics.requests++;
    if (fetch->reason == FETCH_PLANNED) {
        prefetcher->statistics.planned_bytes += range_bytes(request);
        fetch->range.start = request.end;
        remove_empty(prefetcher);
    }
    return request;
}
