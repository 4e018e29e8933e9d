// A context's submitted runs, and its runners: the threads that take them in turn. A runner starts
// when a run is ready and none is idle, and lasts as long as the context.
#pragma once

#include "runtime/drivers/driver.h"
#include "runtime/include/dcg/submit.h"
#include "runtime/pools.h"

#include <sys/types.h>

// A place in a ring, whose own Link stands between its last member and its first.
typedef struct Link {
    struct Link *previous;
    struct Link *next;
} Link;

typedef struct {
    dcg_context *context;
    pthread_mutex_t lock; // for all of this, and all that changes in a submission
    pthread_cond_t has_work;
    pthread_cond_t has_progress;

    Link waiting;
    Link running;     // in the order in which they started
    Link undelivered; // ended, with their functions still to call
    Link spare;       // the pool of events, oldest first
    int64_t spare_count;

    _Atomic(pid_t) process; // that the runners are in; 0 until one starts
    struct Runner *runners;
    int idle_runners;
    bool is_stopping;

    int pipe[2];      // -1 unless it is event driven
    bool is_readable; // the pipe holds a byte
} Scheduler;

// The memory of one argument.
typedef struct {
    Region region;
    bool is_written;
    bool is_in_buffer;
} Use;

struct dcg_submission {
    Link link;
    Scheduler *scheduler;
    const dcg_graph *graph;
    // Runs take turns with others of the same lane. It is their device, or null for those that were
    // cancelled before they started, which so need not wait for any device.
    const struct DeviceState *lane;
    dcg_completion_function *function;
    void *user_data;

    int holders; // the caller and the scheduler, until each is done with it
    bool is_waiting;
    _Atomic(bool) is_cancelled;
    _Atomic(bool) has_ended;
    int64_t idle_since;
    dcg_status status;
    dcg_error error;

    size_t count;
    size_t capacity; // of the arguments, and of the uses that follow them
    Use *uses;
    dcg_tensor arguments[];
};

static inline void link_before(Link *place, Link *link) {
    *link = (Link){place->previous, place};
    place->previous->next = link;
    place->previous = link;
}

static inline void remove_link(Link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

// Null if the ring is empty.
static inline dcg_submission *first_of(const Link *ring) {
    return ring->next == ring ? NULL : (dcg_submission *)ring->next;
}

// ---- scheduler.c

// It must be destroyed even if this fails.
dcg_status dcgrt_create_scheduler(dcg_context *context, dcg_error *error);
void dcgrt_destroy_scheduler(Scheduler *scheduler);

// The way to take the lock, for a thread that may not be a runner.
void dcgrt_lock_scheduler(Scheduler *scheduler);

// Fails only if there is no runner and none can be started.
bool dcgrt_keep_a_runner(dcg_context *context);

// Puts a run before that place in the waiting ring. The caller holds the lock.
void dcgrt_schedule(dcg_submission *submission, Link *place);

// Whether a run does its upload and only then waits for those before it, which the second does.
bool dcgrt_is_pipelined(const dcg_submission *submission);
dcg_status dcgrt_await_turn(const dcg_submission *submission, Watch *watch);

void dcgrt_await_submissions(Scheduler *scheduler, const dcg_module *module);

// ---- submission.c

// The first does the run. The second comes after it, with the lock held, and may free it.
void dcgrt_perform(dcg_submission *submission);
void dcgrt_end_submission(dcg_submission *submission);

void dcgrt_sweep_submissions(Scheduler *scheduler, Sweep *sweep);

// ---- run.c

// dcg_run, for a graph that can run and the right number of arguments. `submission` may be null.
dcg_status dcgrt_run(const dcg_graph *graph, const dcg_tensor *arguments,
                     const dcg_submission *submission, dcg_error *error);
dcg_status dcgrt_check_runnable(const dcg_graph *graph, const dcg_tensor *arguments, size_t count,
                                dcg_error *error);
