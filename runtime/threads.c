// Starting threads, and sleeping.
#include "runtime/threads.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

bool dcgrt_start_thread(pthread_t *thread, void *(*function)(void *), void *argument) {
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGILL);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    bool is_started = pthread_create(thread, NULL, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return is_started;
}

void dcgrt_notice_fork(_Atomic(pid_t) *process, void (*forget)(void *subject), void *subject) {
    enum { BEING_FORGOTTEN = -1 };
    for (pid_t noted = *process; noted != 0 && noted != getpid(); noted = *process) {
        if (noted != BEING_FORGOTTEN &&
            atomic_compare_exchange_strong(process, &noted, BEING_FORGOTTEN)) {
            forget(subject);
            *process = 0;
        }
    }
}

static struct timespec as_timespec(int64_t nanoseconds) {
    return (struct timespec){nanoseconds / NS_PER_SECOND, nanoseconds % NS_PER_SECOND};
}

void dcgrt_nap(int64_t nanoseconds) {
    if (nanoseconds > 0) {
        struct timespec duration = as_timespec(nanoseconds);
        nanosleep(&duration, NULL);
    }
}

// On macOS a condition can go by no other clock than the calendar's.
void dcgrt_wait_at_most(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t nanoseconds) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec end = as_timespec(now.tv_nsec + (nanoseconds > 0 ? nanoseconds : 0));
    end.tv_sec += now.tv_sec;
    pthread_cond_timedwait(condition, lock, &end);
}
