// Each thread owns a contiguous share of a job's tasks and takes chunks from the front of it. When
// that is empty it takes from the others' shares. So a job never waits for a worker that is asleep,
// descheduled or could not be started: at most for a chunk that one has begun.
#include "runtime/drivers/cpu/pool.h"

#include "runtime/clock.h"
#include "runtime/drivers/cpu/machine.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    // Cores fetch cache lines in pairs, so data this far apart are never contended together.
    APART_BYTES = 128,
    // Longer than the gaps between runs in a loop, and than waking a thread takes.
    SPIN_NS = 100000,
    // Giving way costs a system call, which would be felt in a shorter wait.
    YIELD_AFTER_NS = 20000,
    SPINS_PER_CLOCK_READING = 32,
    // Few enough for long streams through memory, and enough that a stalled core holds up little.
    CHUNKS_PER_SHARE = 8,
};

// The caller moves a worker from IDLE to INVITED or STOPPING, and may take an invitation back. The
// worker moves itself from INVITED to WORKING, and then to IDLE.
typedef enum { IDLE, INVITED, WORKING, STOPPING } State;

// Member 0 is whichever thread brought the job. It uses only its share.
typedef struct {
    _Alignas(APART_BYTES) _Atomic(State) state;
    _Atomic(int) sleepers;
    _Atomic(int64_t) next_task;
    int64_t end_task;

    Pool *pool;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Member;

struct Pool {
    const Allocator *allocator;
    size_t bytes;
    _Atomic(bool) is_busy;  // with a job, whose caller owns all that is not atomic
    int started;            // members, the first included
    _Atomic(pid_t) process; // that the workers are in; 0 until one starts
    _Alignas(APART_BYTES) _Atomic(int) promises; // see dcgrt_begin_jobs
    _Atomic(Spin) spin;
    _Alignas(APART_BYTES) Job job;
    int64_t most_chunk;
    _Atomic(bool) is_abandoned;
    Member members[];
};

// ---- Waiting

// A long wait gives way to any other thread that wants the core, which may be the one waited for.
static bool spin_while(Member *member, State state) {
    if (member->pool->spin == SPIN_NEVER) {
        return false;
    }
    int64_t start = 0;
    int64_t last_promised = 0;
    for (;;) {
        for (int i = 0; i < SPINS_PER_CLOCK_READING; i++) {
            if (member->state != state) {
                return true;
            }
            relax();
        }
        int64_t now = dcgrt_system_time(NULL);
        start = start ? start : now;
        bool is_patient = member->pool->promises > 0 || member->pool->spin == SPIN_LONG;
        last_promised = is_patient || !last_promised ? now : last_promised;
        if (now - last_promised > SPIN_NS || now - start > PATIENT_SPIN_NS) {
            return false;
        }
        if (now - start > YIELD_AFTER_NS) {
            sched_yield();
        }
    }
}

// A sleeper counts itself and then reads the state, and set_state does the reverse. Both are
// sequentially consistent, so at least one sees the other and no wake-up is lost.
static void wait_while(Member *member, State state) {
    if (spin_while(member, state)) {
        return;
    }
    pthread_mutex_lock(&member->lock);
    member->sleepers++;
    // Even if the invitation that wakes it is already taken back, a worker goes back to spinning:
    // it is then ready for the next of a series of short jobs.
    if (member->state == state) {
        pthread_cond_wait(&member->changed, &member->lock);
    }
    member->sleepers--;
    pthread_mutex_unlock(&member->lock);
}

static void set_state(Member *member, State state) {
    member->state = state;
    if (member->sleepers > 0) {
        pthread_mutex_lock(&member->lock);
        pthread_mutex_unlock(&member->lock);
        pthread_cond_broadcast(&member->changed);
    }
}

static bool change_state(Member *member, State from, State to) {
    return atomic_compare_exchange_strong(&member->state, &from, to);
}

// ---- Working

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    value = value > least ? value : least;
    return value < most ? value : most;
}

// Chunks shrink towards the end of a share, so that the threads finish together.
static bool claim_chunk(const Pool *pool, Member *owner, int64_t *first, int64_t *end) {
    *first = atomic_load_explicit(&owner->next_task, memory_order_relaxed);
    do {
        int64_t left = owner->end_task - *first;
        if (left == 0) {
            return false;
        }
        int64_t chunk = clamp(left / 2, pool->job.least_chunk, pool->most_chunk);
        *end = *first + (chunk < left ? chunk : left);
    } while (!atomic_compare_exchange_weak(&owner->next_task, first, *end));
    return true;
}

static void take_part(Pool *pool, int thread) {
    const Job *job = &pool->job;
    for (int i = 0; i < job->threads; i++) {
        Member *owner = &pool->members[(thread + i) % job->threads];
        int64_t first = 0;
        int64_t end = 0;
        while (!pool->is_abandoned && claim_chunk(pool, owner, &first, &end)) {
            if (!job->run(job->work, thread, first, end)) {
                pool->is_abandoned = true;
            }
        }
    }
}

static void *serve(void *argument) {
    Member *member = argument;
    while (member->state != STOPPING) {
        wait_while(member, IDLE);
        if (change_state(member, INVITED, WORKING)) {
            take_part(member->pool, (int)(member - member->pool->members));
            set_state(member, IDLE);
        }
    }
    return NULL;
}

// ---- Starting and stopping workers

static void start_workers(Pool *pool, int threads) {
    for (; pool->started < threads; pool->started++) {
        Member *member = &pool->members[pool->started];
        *member = (Member){.pool = pool};
        pool->process = getpid();
        pthread_mutex_init(&member->lock, NULL);
        pthread_cond_init(&member->changed, NULL);
        if (!dcgrt_start_thread(&member->thread, serve, member)) {
            pthread_cond_destroy(&member->changed);
            pthread_mutex_destroy(&member->lock);
            return;
        }
    }
}

static void forget_workers(void *pool) {
    ((Pool *)pool)->started = 1;
}

Pool *dcgrt_create_pool(const Allocator *allocator, int threads) {
    size_t bytes = sizeof(Pool) + ((size_t)threads * sizeof(Member));
    Pool *pool = dcgrt_allocate_aligned(allocator, bytes, APART_BYTES);
    if (pool) {
        memset(pool, 0, bytes);
        pool->allocator = allocator;
        pool->bytes = bytes;
        pool->started = 1;
    }
    return pool;
}

void dcgrt_destroy_pool(Pool *pool) {
    dcgrt_notice_fork(&pool->process, forget_workers, pool);
    for (int i = 1; i < pool->started; i++) {
        set_state(&pool->members[i], STOPPING);
    }
    for (int i = 1; i < pool->started; i++) {
        Member *member = &pool->members[i];
        pthread_join(member->thread, NULL);
        pthread_cond_destroy(&member->changed);
        pthread_mutex_destroy(&member->lock);
    }
    dcgrt_free_aligned(pool->allocator, pool, pool->bytes, APART_BYTES);
}

// ---- Running a job

void dcgrt_begin_jobs(Pool *pool) {
    dcgrt_notice_fork(&pool->process, forget_workers, pool);
    pool->promises++;
}

void dcgrt_end_jobs(Pool *pool) {
    pool->promises--;
}

static int64_t most_chunk(const Job *job) {
    return clamp(job->task_count / job->threads / CHUNKS_PER_SHARE, job->least_chunk,
                 job->most_chunk ? job->most_chunk : INT64_MAX);
}

// Equal jobs get equal shares, so a thread finds in its cache what it wrote in the job before.
static void deal_shares(Pool *pool, int64_t first) {
    int threads = pool->job.threads;
    int64_t count = pool->job.task_count - first;
    for (int i = 0; i < threads; i++) {
        Member *member = &pool->members[i];
        atomic_store_explicit(&member->next_task, first, memory_order_relaxed);
        first += (count / threads) + (i < count % threads);
        member->end_task = first;
    }
}

static void share_out(Pool *pool, const Job *job, int64_t first) {
    atomic_store_explicit(&pool->spin, job->spin, memory_order_relaxed);
    start_workers(pool, job->threads);
    int threads = job->threads < pool->started ? job->threads : pool->started;
    pool->job = *job;
    pool->job.threads = threads;
    pool->most_chunk = most_chunk(job);
    atomic_store_explicit(&pool->is_abandoned, false, memory_order_relaxed);
    deal_shares(pool, first);
    for (int i = 1; i < threads; i++) {
        set_state(&pool->members[i], INVITED);
    }
    take_part(pool, 0);
    for (int i = 1; i < threads; i++) {
        Member *member = &pool->members[i];
        change_state(member, INVITED, IDLE);
        while (member->state == WORKING) {
            wait_while(member, WORKING);
        }
    }
}

// While the workers are busy with another's job, the caller gets on with its own alone.
void dcgrt_run_job(Pool *pool, const Job *job) {
    for (int64_t first = 0; first < job->task_count;) {
        if (job->threads > 1 && !atomic_exchange(&pool->is_busy, true)) {
            share_out(pool, job, first);
            atomic_store_explicit(&pool->is_busy, false, memory_order_release);
            return;
        }
        int64_t end = first + clamp(most_chunk(job), 1, job->task_count - first);
        if (!job->run(job->work, 0, first, end)) {
            return;
        }
        first = end;
    }
}
