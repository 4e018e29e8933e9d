// Starting the runtime's own threads, and sleeping. These durations are the system's, whatever a
// context's clock says: a sleeper asks that clock again when it wakes.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// How long a thread stays awake when it has to wait.
typedef enum { SPIN_BRIEFLY, SPIN_LONG, SPIN_NEVER } Spin;

// For something that is sure to come. After a wait this long, a wake-up adds about a hundredth.
enum { PATIENT_SPIN_NS = 5000000 };

// The application's signals are for its own threads, so this one gets only those of a fault.
bool dcgrt_start_thread(pthread_t *thread, void *(*function)(void *), void *argument);

// The child of a fork has none of its parent's threads, though they may have held locks, and
// conditions still count them as waiters. So whatever starts threads notes its process, and calls
// this before it takes a lock that they use. In a child, one caller then has `forget` put the
// subject back as it was before it had any, and the process is 0 again.
void dcgrt_notice_fork(_Atomic(pid_t) *process, void (*forget)(void *subject), void *subject);

// Both may return sooner.
void dcgrt_nap(int64_t nanoseconds);
void dcgrt_wait_at_most(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t nanoseconds);
