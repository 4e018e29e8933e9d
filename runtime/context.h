// What a context holds.
#pragma once

#include "runtime/drivers/driver.h"

#include <pthread.h>

enum { DRIVER_COUNT = 1 };

typedef struct {
    dcg_host_function *function;
    void *user_data;
} HostFunction;

struct dcg_context {
    Device *devices[DRIVER_COUNT]; // best first
    Device *chosen_device;         // null leaves the choice to each module

    pthread_mutex_t registry_lock;
    struct Registration *registry;
};

// Gives false if nothing is registered under the name.
bool dcgrt_find_host_function(dcg_context *context, const char *name, HostFunction *found);
