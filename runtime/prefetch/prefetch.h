// The prefetcher, as the rest of the runtime sees it. Nothing that it does can change a result.
#pragma once

#include "runtime/context.h"

typedef struct Prefetcher Prefetcher;
struct Binding;

// With "prefetch.preset" off the context is left with none. Gives false if memory runs out.
bool dcgrt_create_prefetcher(dcg_context *context);
void dcgrt_destroy_prefetcher(Prefetcher *prefetcher); // may be null

// A run is about to start, and its parameters' regions are where the caller has them.
void dcgrt_prefetch_run(Prefetcher *prefetcher, struct Binding *binding);

// Some memory is about to be released or pooled. On return no request for it is queued or in
// flight.
void dcgrt_forget_memory(const DeviceState *state, const Memory *memory);
