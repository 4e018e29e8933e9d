// Whether a run may go on. Nothing interrupts a run: whatever takes long on its behalf asks here.
#pragma once

#include "runtime/clock.h"
#include "runtime/include/dcg/runtime.h"

#include <stdatomic.h>

// A sleeper asks this often, so that nothing has to find and wake it.
enum { WATCH_PERIOD_NS = 2000000 };

typedef struct {
    const Clock *clock;
    int64_t timeout_ns; // 0 for none
    int64_t start;
    const _Atomic(bool) *is_cancelled; // may be null
    _Atomic(int64_t) latest;           // of the clock's readings
    _Atomic(dcg_status) verdict;       // DCG_OK until the run has been told to stop
} Watch;

// Any thread may ask. Once it gives DCG_ERROR_TIMEOUT or DCG_ERROR_CANCELLED, it always does. With
// a null watch it never does.
dcg_status dcgrt_check_watch(Watch *watch);

static inline dcg_status verdict_of(const Watch *watch) {
    return watch ? watch->verdict : DCG_OK;
}
