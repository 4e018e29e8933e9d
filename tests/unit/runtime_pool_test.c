// The thread pool does each task once, whatever its threads are up to, and quotas limit its size.
#include "runtime/drivers/cpu/machine.h"
#include "runtime/drivers/cpu/pool.h"

#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

enum { THREADS = 4, TASKS = 1009 };

typedef struct {
    int visits[TASKS];
    _Atomic(bool) is_inside[THREADS];
    _Atomic(int) clashes;
    _Atomic(int) arrivals;
    _Atomic(int64_t) done;
} Tally;

static bool count_visits(const void *work, int thread, int64_t first, int64_t end) {
    Tally *tally = (Tally *)work;
    tally->clashes += atomic_exchange(&tally->is_inside[thread], true);
    for (int64_t task = first; task < end; task++) {
        tally->visits[task]++;
    }
    tally->done += end - first;
    tally->is_inside[thread] = false;
    return true;
}

static bool does_each_task_once(Pool *pool, Job job) {
    Tally tally = {0};
    job.work = &tally;
    dcgrt_run_job(pool, &job);
    bool is_right = tally.clashes == 0;
    for (int task = 0; task < TASKS; task++) {
        is_right &= tally.visits[task] == (task < job.task_count);
    }
    return is_right;
}

// Gives the pool if all went well.
static void *run_many_jobs(void *pool) {
    for (int i = 0; i < 400; i++) {
        Job job = {count_visits, NULL, i * 37 % (TASKS + 1), 1 + i % 7, 1 + i % THREADS,
                   i % 5,        i % 3};
        if (!does_each_task_once(pool, job)) {
            return NULL;
        }
    }
    return pool;
}

static void callers_may_share_a_pool(void **state) {
    pthread_t callers[3];
    for (int i = 0; i < 3; i++) {
        assert_int_equal(pthread_create(&callers[i], NULL, run_many_jobs, *state), 0);
    }
    for (int i = 0; i < 3; i++) {
        void *result = NULL;
        pthread_join(callers[i], &result);
        assert_non_null(result);
    }
}

static bool wait_for_all_threads(const void *work, int thread, int64_t first, int64_t end) {
    Tally *tally = (Tally *)work;
    tally->arrivals++;
    while (tally->arrivals < THREADS) {
        sched_yield();
    }
    return count_visits(work, thread, first, end);
}

// The pause only makes it likely that the workers are asleep; the test holds either way.
static void sleeping_workers_wake(void **state) {
    for (int i = 0; i < 5; i++) {
        assert_true(does_each_task_once(
            *state, (Job){wait_for_all_threads, NULL, TASKS, 1, THREADS, 0, SPIN_BRIEFLY}));
        usleep(5000);
    }
}

static bool stall_first_chunk(const void *work, int thread, int64_t first, int64_t end) {
    Tally *tally = (Tally *)work;
    while (first == 0 && tally->done < TASKS - end) {
        sched_yield();
    }
    return count_visits(work, thread, first, end);
}

static void others_finish_the_share_of_a_stalled_thread(void **state) {
    assert_true(does_each_task_once(
        *state, (Job){stall_first_chunk, NULL, TASKS, 1, THREADS, 0, SPIN_BRIEFLY}));
}

static bool give_up(const void *work, int thread, int64_t first, int64_t end) {
    ((Tally *)work)->arrivals++;
    return !count_visits(work, thread, first, end);
}

static void a_failure_abandons_the_job(void **state) {
    Tally tally = {0};
    dcgrt_run_job(*state, &(Job){give_up, &tally, TASKS, 1, THREADS, 0, SPIN_BRIEFLY});
    assert_in_range(tally.arrivals, 1, THREADS);
    assert_in_range(tally.done, 1, TASKS / 4);
    assert_true(
        does_each_task_once(*state, (Job){count_visits, NULL, TASKS, 1, THREADS, 0, SPIN_BRIEFLY}));
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    bool is_written = file && fputs(text, file) >= 0;
    assert_true(file && fclose(file) == 0 && is_written);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void the_tightest_quota_counts(void **state) {
    (void)state;
    char folder[] = "/tmp/dcg-quota-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    assert_int_equal(mkdir("cpu", 0700) | mkdir("a", 0700) | mkdir("a/b", 0700), 0);
    assert_int_equal(dcgrt_quota_cores("groups", "."), INT_MAX);

    write_file("groups", "0::/a/b\n");
    write_file("a/b/cpu.max", "max 100000\n");
    assert_int_equal(dcgrt_quota_cores("groups", "."), INT_MAX);
    write_file("a/cpu.max", "250000 100000\n");
    assert_int_equal(dcgrt_quota_cores("groups", "."), 2);
    write_file("a/b/cpu.max", "50000 100000\n");
    assert_int_equal(dcgrt_quota_cores("groups", "."), 1);

    write_file("groups", "5:cpuset:/a\n4:cpuacct,cpu:/outside/the/container\n");
    write_file("cpu/cpu.cfs_period_us", "50000\n");
    write_file("cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(dcgrt_quota_cores("groups", "."), INT_MAX);
    write_file("cpu/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(dcgrt_quota_cores("groups", "."), 4);
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

static void affinity_limits_the_cores(void **state) {
    (void)state;
#ifdef __linux__
    cpu_set_t before;
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(dcgrt_usable_cores(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
#else
    skip();
#endif
}

static int create_pool(void **state) {
    *state = dcgrt_create_pool(NULL, THREADS);
    return *state ? 0 : -1;
}

static int destroy_pool(void **state) {
    dcgrt_destroy_pool(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callers_may_share_a_pool),
        cmocka_unit_test(sleeping_workers_wake),
        cmocka_unit_test(others_finish_the_share_of_a_stalled_thread),
        cmocka_unit_test(a_failure_abandons_the_job),
        cmocka_unit_test(the_tightest_quota_counts),
        cmocka_unit_test(affinity_limits_the_cores),
    };
    return cmocka_run_group_tests(tests, create_pool, destroy_pool);
}
