// Prefetches of managed memory. They move nothing here, but are checked, and kept for tests to see.
#include "tests/stand_ins/cuda/prefetches.h"

#include "stand_in.h"

#include <stdlib.h>

typedef struct {
    SimulatedPrefetch seen;
    WorkId work;
} Prefetch;

static Prefetch *prefetches;
static size_t prefetch_count;

int prefetches_in_flight(CUdeviceptr start, size_t bytes) {
    int count = 0;
    for (size_t i = 0; i < prefetch_count; i++) {
        count += prefetches[i].seen.start - start < bytes && !is_work_done(prefetches[i].work);
    }
    return count;
}

CUresult cuMemPrefetchAsync(CUdeviceptr start, size_t bytes, CUmemLocation location, unsigned flags,
                            CUstream handle) {
    ENTER_API;
    CUcontext context = current_context();
    CUstream stream = use_stream(handle);
    CHECK(bytes > 0 && flags == 0, "a prefetch of no bytes, or with flags");
    check_range(context, start, bytes);
    CHECK(is_managed_memory(start), "%#llx is not managed memory", start);
    CHECK(location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id == context->device,
          "a prefetch to other than the context's device is not simulated");
    CHECK(device_attribute(context->device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS),
          "the device has no concurrent access to managed memory");
    CHECK(stream != &context->default_stream && !stream->is_blocking,
          "a prefetch on a stream that takes turns with others would hold up their work");
    prefetches = reallocarray(prefetches, prefetch_count + 1, sizeof *prefetches);
    REQUIRE(prefetches, "the host is out of memory");
    SimulatedPrefetch seen = {start, bytes, stream, prefetches_in_flight(0, SIZE_MAX) + 1};
    prefetches[prefetch_count++] = (Prefetch){seen, submit_to_stream(stream, (Task){0})};
    return CUDA_SUCCESS;
}

bool simulated_prefetch_at(size_t index, SimulatedPrefetch *prefetch) {
    ENTER_API;
    if (index < prefetch_count) {
        *prefetch = prefetches[index].seen;
    }
    return index < prefetch_count;
}
