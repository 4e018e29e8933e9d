// Starting the runtime's own threads, and sleeping. These durations are the system's, whatever a
// context's clock says: a sleeper asks that clock again when it wakes.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

// How long a thread stays awake when it has to wait.
typedef enum { SPIN_BRIEFLY, SPIN_LONG, SPIN_NEVER } Spin;

// For something that is sure to come. After a wait this long, a wake-up adds about a hundredth.
enum { PATIENT_SPIN_NS = 5000000 };

// The application's signals are for its own threads, so this one gets only those of a fault.
bool dcgrt_start_thread(pthread_t *thread, void *(*function)(void *), void *argument);

// Both may return sooner.
void dcgrt_nap(int64_t nanoseconds);
void dcgrt_wait_at_most(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t nanoseconds);
