// The prefetcher, as the rest of the runtime sees it. Nothing that it does can change a result.
#pragma once

#include "runtime/drivers/driver.h"

typedef struct Prefetcher Prefetcher;
struct Binding;

// With "prefetch.preset" off the context is left with none. Gives false if memory runs out.
bool dcgrt_create_prefetcher(dcg_context *context);
void dcgrt_destroy_prefetcher(Prefetcher *prefetcher); // may be null

// A run is about to start, and its parameters' regions are where the caller has them.
void dcgrt_prefetch_run(Prefetcher *prefetcher, struct Binding *binding);

// Some managed memory is about to be released. On return no request for it is queued or in flight.
void dcgrt_forget_memory(Prefetcher *prefetcher, Device *device, const Memory *memory);
