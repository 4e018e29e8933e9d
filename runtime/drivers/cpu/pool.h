// The thread pool: shares out a range of tasks between the caller and some workers.
#pragma once

#include "runtime/allocator.h"
#include "runtime/threads.h"

typedef struct Pool Pool;

typedef struct {
    // Does the tasks from `first` to below `end`, and gives false to have the job abandoned.
    // `thread` is below `threads`, and no two calls with the same one overlap in time.
    bool (*run)(const void *work, int thread, int64_t first, int64_t end);
    const void *work;
    int64_t task_count;
    int64_t least_chunk; // the fewest tasks that are worth a call
    int threads;         // at most the pool's
    int64_t most_chunk;  // the most tasks in a call, or 0 for any number
    Spin spin;           // of those that wait, from now until the next job
} Job;

// `threads` counts the caller. Workers start when a job first needs them, in the floating-point
// mode of the thread that brings it. Gives null if memory runs out.
Pool *dcgrt_create_pool(const Allocator *allocator, int threads);
void dcgrt_destroy_pool(Pool *pool);

// Between these two, threads that wait stay awake much longer: for another's last task, and through
// what the caller does alone between its jobs. Any number of threads may be between them at once.
// In the child of a fork, the first must come before any job.
void dcgrt_begin_jobs(Pool *pool);
void dcgrt_end_jobs(Pool *pool);

// Returns when every call of `run` has. Any number of threads may call this at once.
void dcgrt_run_job(Pool *pool, const Job *job);
