// Deciding that a run must stop.
#include "runtime/watch.h"

dcg_status dcgrt_check_watch(Watch *watch) {
    if (!watch || watch->verdict != DCG_OK) {
        return verdict_of(watch);
    }
    int64_t now = watch->clock->read(watch->clock->state);
    atomic_store_explicit(&watch->latest, now, memory_order_relaxed);
    if (watch->is_cancelled && *watch->is_cancelled) {
        watch->verdict = DCG_ERROR_CANCELLED;
    } else if (watch->timeout_ns > 0 && now - watch->start >= watch->timeout_ns) {
        watch->verdict = DCG_ERROR_TIMEOUT;
    }
    return watch->verdict;
}
