// What the stand-in for libcuda tells a test about the prefetches that it was asked for.
#pragma once

#include <cuda.h>
#include <stdbool.h>

typedef struct {
    CUdeviceptr start;
    size_t bytes;
    CUstream stream;
    int in_flight; // with it, when it was asked for
} SimulatedPrefetch;

// They count from 0, in the order of the calls. Gives false past the last.
bool simulated_prefetch_at(size_t index, SimulatedPrefetch *prefetch);
