// Making the ledger's requests, and the life of the thread that does. It starts with the first.
#include "runtime/allocator.h"
#include "runtime/observe/events.h"
#include "runtime/prefetch/prefetcher.h"

#include <unistd.h>

static void make_locks(Prefetcher *prefetcher) {
    pthread_mutex_init(&prefetcher->mover_lock, NULL);
    pthread_mutex_init(&prefetcher->lock, NULL);
    pthread_cond_init(&prefetcher->has_work, NULL);
}

// It may have been in the middle of changing the ledger.
static void forget_thread(void *subject) {
    Prefetcher *prefetcher = subject;
    make_locks(prefetcher);
    prefetcher->fetch_count = 0;
}

void dcgrt_lock_prefetcher(Prefetcher *prefetcher) {
    dcgrt_notice_fork(&prefetcher->thread_process, forget_thread, prefetcher);
    pthread_mutex_lock(&prefetcher->lock);
}

// ---- Requests. The caller holds the mover's lock.

static Range *place_in_flight(Prefetcher *prefetcher, int64_t number) {
    return &prefetcher->in_flight[number % MAX_CONCURRENT_PREFETCHES];
}

// A driver waits for all of its requests at once, so its later ones need no waiting for.
static void await_oldest(Prefetcher *prefetcher) {
    Range oldest = *place_in_flight(prefetcher, prefetcher->arrived_count++);
    if (!oldest.device) {
        dcgrt_await_pages(oldest);
        return;
    }
    oldest.device->driver->finish_prefetches(oldest.device);
    while (prefetcher->arrived_count < prefetcher->request_count &&
           place_in_flight(prefetcher, prefetcher->arrived_count)->device == oldest.device) {
        prefetcher->arrived_count++;
    }
}

static void make_request(Prefetcher *prefetcher, Range request, bool is_long) {
    const PrefetchOptions *options = prefetcher->options;
    if (prefetcher->request_count - prefetcher->arrived_count == options->concurrency) {
        await_oldest(prefetcher);
    }
    dcg_event_info event = {.kind = DCG_EVENT_PREFETCH,
                            .name = request.device ? "to the device" : "from a file",
                            .start_ns = dcgrt_begin_event(prefetcher->context, DCG_EVENT_PREFETCH),
                            .bytes = range_bytes(request)};
    if (request.device) {
        request.device->driver->prefetch(request.device, request.start, range_bytes(request));
    } else {
        dcgrt_request_pages(request, is_long);
    }
    *place_in_flight(prefetcher, prefetcher->request_count++) = request;
    if (options->is_synchronous) {
        await_oldest(prefetcher);
    }
    dcgrt_end_event(prefetcher->context, &event);
}

// The caller holds no lock.
static void make_all_requests(Prefetcher *prefetcher) {
    for (bool is_done = false; !is_done;) {
        pthread_mutex_lock(&prefetcher->mover_lock);
        pthread_mutex_lock(&prefetcher->lock);
        Fetch *fetch = prefetcher->is_stopping ? NULL : dcgrt_next_fetch(prefetcher);
        is_done = !fetch;
        bool is_long = fetch && fetch->is_long;
        Range request = fetch ? dcgrt_take_request(prefetcher, fetch) : (Range){0};
        pthread_mutex_unlock(&prefetcher->lock);
        if (!is_done) {
            make_request(prefetcher, request, is_long);
        }
        pthread_mutex_unlock(&prefetcher->mover_lock);
    }
}

void dcgrt_forget_memory(const DeviceState *state, const Memory *memory) {
    if (!memory->is_managed || !state->device->can_prefetch || !state->context->prefetcher) {
        return;
    }
    Prefetcher *prefetcher = state->context->prefetcher;
    Device *device = state->device;
    dcgrt_lock_prefetcher(prefetcher);
    dcgrt_give_up_range(prefetcher,
                        (Range){device, memory->address, memory->address + memory->bytes});
    pthread_mutex_unlock(&prefetcher->lock);
    pthread_mutex_lock(&prefetcher->mover_lock);
    device->driver->finish_prefetches(device);
    pthread_mutex_unlock(&prefetcher->mover_lock);
}

// ---- The thread

static void *serve(void *subject) {
    Prefetcher *prefetcher = subject;
    pthread_mutex_lock(&prefetcher->lock);
    while (!prefetcher->is_stopping) {
        if (!dcgrt_next_fetch(prefetcher)) {
            pthread_cond_wait(&prefetcher->has_work, &prefetcher->lock);
            continue;
        }
        pthread_mutex_unlock(&prefetcher->lock);
        make_all_requests(prefetcher);
        pthread_mutex_lock(&prefetcher->lock);
    }
    pthread_mutex_unlock(&prefetcher->lock);
    return NULL;
}

// If no thread can be had, the caller makes the requests.
void dcgrt_unlock_and_fetch(Prefetcher *prefetcher) {
    bool has_work = dcgrt_next_fetch(prefetcher) != NULL;
    if (has_work && !prefetcher->thread_process && !prefetcher->options->is_synchronous &&
        dcgrt_start_thread(&prefetcher->thread, serve, prefetcher)) {
        prefetcher->thread_process = getpid();
    }
    bool has_thread = prefetcher->thread_process != 0;
    pthread_mutex_unlock(&prefetcher->lock);
    if (has_work && has_thread) {
        pthread_cond_signal(&prefetcher->has_work);
    } else if (has_work) {
        make_all_requests(prefetcher);
    }
}

bool dcgrt_create_prefetcher(dcg_context *context) {
    const PrefetchOptions *options = &context->options.prefetch;
    if (options->preset == PREFETCH_OFF) {
        return true;
    }
    size_t ring_bytes = (size_t)remembered_steps(options) * sizeof(int64_t);
    Prefetcher *prefetcher = dcgrt_allocate(&context->options.allocator, 1,
                                            sizeof *prefetcher + (MAX_PATTERNS * ring_bytes));
    if (!prefetcher) {
        return false;
    }
    prefetcher->context = context;
    prefetcher->options = options;
    make_locks(prefetcher);
    context->prefetcher = prefetcher;
    return true;
}

void dcgrt_destroy_prefetcher(Prefetcher *prefetcher) {
    if (!prefetcher) {
        return;
    }
    dcgrt_lock_prefetcher(prefetcher);
    prefetcher->is_stopping = true;
    pthread_mutex_unlock(&prefetcher->lock);
    if (prefetcher->thread_process) {
        pthread_cond_signal(&prefetcher->has_work);
        pthread_join(prefetcher->thread, NULL);
    }
    pthread_cond_destroy(&prefetcher->has_work);
    pthread_mutex_destroy(&prefetcher->lock);
    pthread_mutex_destroy(&prefetcher->mover_lock);
    dcgrt_free(prefetcher);
}
