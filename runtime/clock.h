// Telling the time.
#pragma once

#include <stdint.h>
#include <time.h>

// A context has the system's. A test may put its own there, before it loads a module.
typedef struct {
    int64_t (*read)(void *state); // in nanoseconds; any thread may call it
    void *state;
} Clock;

static inline int64_t dcgrt_system_time(void *state) {
    (void)state;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * INT64_C(1000000000)) + now.tv_nsec;
}
