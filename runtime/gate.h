// A device's gate lets only so many runs be in flight, and none start while the device is still
// busy for one that was stopped.
#pragma once

#include "runtime/watch.h"

#include <pthread.h>

// A thread that is in a host function. It lives on that thread's stack.
typedef struct HostCaller {
    struct HostCaller *next;
    pthread_t thread;
} HostCaller;

typedef struct {
    int limit;
    _Atomic(int) running;
    _Atomic(int) waiting;
    _Atomic(int) overdue_count; // those listed, and those that a thread has taken to wait for

    pthread_mutex_t lock;
    pthread_cond_t has_room;
    HostCaller *host_callers;
    struct Binding *overdue;
} Gate;

void dcgrt_create_gate(Gate *gate, int limit);
void dcgrt_destroy_gate(Gate *gate);

// The first fails only with the watch's verdict. If it succeeds, the second must follow.
dcg_status dcgrt_enter_gate(Gate *gate, Watch *watch);
void dcgrt_leave_gate(Gate *gate);

// Between these two, a run that the thread starts does not wait for room: the room that it would
// wait for may be its own caller's.
void dcgrt_begin_host_call(Gate *gate, HostCaller *caller);
void dcgrt_end_host_call(Gate *gate, const HostCaller *caller);

// Keeps a stopped run's binding, whose batch is still in flight, from being used or freed.
void dcgrt_hold_overdue(Gate *gate, struct Binding *binding);
// Waits for all such batches, which may yet write to any buffer. The watch may be null.
dcg_status dcgrt_await_overdue(Gate *gate, Watch *watch);
