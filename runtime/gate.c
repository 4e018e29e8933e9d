// Admitting runs to a device. While there is room and nothing is overdue, it takes no lock.
#include "runtime/gate.h"

#include "runtime/binding.h"
#include "runtime/error.h"
#include "runtime/threads.h"

void dcgrt_create_gate(Gate *gate, int limit) {
    gate->limit = limit;
    pthread_mutex_init(&gate->lock, NULL);
    pthread_cond_init(&gate->has_room, NULL);
}

void dcgrt_destroy_gate(Gate *gate) {
    pthread_cond_destroy(&gate->has_room);
    pthread_mutex_destroy(&gate->lock);
}

// ---- Runs that were stopped

static void list_overdue(Gate *gate, Binding *binding) {
    pthread_mutex_lock(&gate->lock);
    binding->next_idle = gate->overdue;
    gate->overdue = binding;
    pthread_mutex_unlock(&gate->lock);
}

static Binding *take_overdue(Gate *gate) {
    pthread_mutex_lock(&gate->lock);
    Binding *binding = gate->overdue;
    gate->overdue = binding ? binding->next_idle : NULL;
    pthread_mutex_unlock(&gate->lock);
    return binding;
}

void dcgrt_hold_overdue(Gate *gate, Binding *binding) {
    gate->overdue_count++;
    list_overdue(gate, binding);
}

dcg_status dcgrt_await_overdue(Gate *gate, Watch *watch) {
    while (gate->overdue_count > 0) {
        TRY(dcgrt_check_watch(watch));
        Binding *binding = take_overdue(gate);
        if (!binding) {
            dcgrt_nap(WATCH_PERIOD_NS);
        } else if (dcgrt_drain(binding->queue, watch)) {
            dcgrt_return_binding(binding);
            gate->overdue_count--;
        } else {
            list_overdue(gate, binding);
        }
    }
    return DCG_OK;
}

// ---- Host functions

void dcgrt_begin_host_call(Gate *gate, HostCaller *caller) {
    pthread_mutex_lock(&gate->lock);
    *caller = (HostCaller){gate->host_callers, pthread_self()};
    gate->host_callers = caller;
    pthread_mutex_unlock(&gate->lock);
}

void dcgrt_end_host_call(Gate *gate, const HostCaller *caller) {
    pthread_mutex_lock(&gate->lock);
    HostCaller **link = &gate->host_callers;
    while (*link != caller) {
        link = &(*link)->next;
    }
    *link = caller->next;
    pthread_mutex_unlock(&gate->lock);
}

static bool is_in_host_call(const Gate *gate) {
    const HostCaller *caller = gate->host_callers;
    while (caller && !pthread_equal(caller->thread, pthread_self())) {
        caller = caller->next;
    }
    return caller != NULL;
}

// ---- Room

static bool take_room(Gate *gate, int limit) {
    int running = atomic_load_explicit(&gate->running, memory_order_relaxed);
    while (running < limit) {
        if (atomic_compare_exchange_weak(&gate->running, &running, running + 1)) {
            return true;
        }
    }
    return false;
}

static dcg_status wait_for_room(Gate *gate, Watch *watch) {
    pthread_mutex_lock(&gate->lock);
    gate->waiting++;
    int limit = is_in_host_call(gate) ? INT32_MAX : gate->limit;
    while (dcgrt_check_watch(watch) == DCG_OK && !take_room(gate, limit)) {
        dcgrt_wait_at_most(&gate->has_room, &gate->lock, WATCH_PERIOD_NS);
    }
    gate->waiting--;
    pthread_mutex_unlock(&gate->lock);
    return watch->verdict;
}

dcg_status dcgrt_enter_gate(Gate *gate, Watch *watch) {
    TRY(take_room(gate, gate->limit) ? DCG_OK : wait_for_room(gate, watch));
    dcg_status status = dcgrt_await_overdue(gate, watch);
    if (status != DCG_OK) {
        dcgrt_leave_gate(gate);
    }
    return status;
}

void dcgrt_leave_gate(Gate *gate) {
    gate->running--;
    if (gate->waiting > 0) {
        pthread_mutex_lock(&gate->lock);
        pthread_cond_signal(&gate->has_room);
        pthread_mutex_unlock(&gate->lock);
    }
}
