// Contexts: opening the devices, and the registry of host functions.
#include "runtime/context.h"

#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct Registration {
    struct Registration *next;
    HostFunction host;
    char name[];
} Registration;

static const Driver *const drivers[DRIVER_COUNT] = {&dcgrt_cpu_driver};

static dcg_status choose_device(dcg_context *context, DeviceChoice choice, dcg_error *error) {
    int index = 0;
    for (int i = 0; i < DRIVER_COUNT; i++) {
        Device *device = context->devices[i];
        if (strcmp(device->info.backend, choice.backend) == 0 && index++ == choice.index) {
            context->chosen_device = device;
            return DCG_OK;
        }
    }
    if (index == 0) {
        return FAIL(error, DCG_ERROR_DEVICE, "this runtime has no driver for %s devices",
                    choice.backend);
    }
    return FAIL(error, DCG_ERROR_DEVICE, "there is no device %s:%d; the last is %s:%d",
                choice.backend, choice.index, choice.backend, index - 1);
}

static dcg_status open_devices(dcg_context *context, const dcg_options *options, dcg_error *error) {
    for (int i = 0; i < DRIVER_COUNT; i++) {
        TRY(drivers[i]->open(options, &context->devices[i], error));
    }
    return options->accelerator.backend ? choose_device(context, options->accelerator, error)
                                        : DCG_OK;
}

// The caller holds the registry's lock, for this and the next.
static Registration *find_registration(const dcg_context *context, const char *name) {
    Registration *entry = context->registry;
    while (entry && strcmp(entry->name, name) != 0) {
        entry = entry->next;
    }
    return entry;
}

static Registration *add_registration(dcg_context *context, const char *name) {
    size_t name_size = strlen(name) + 1;
    Registration *entry = malloc(sizeof *entry + name_size);
    if (entry) {
        memcpy(entry->name, name, name_size);
        entry->next = context->registry;
        context->registry = entry;
    }
    return entry;
}

bool dcgrt_find_host_function(dcg_context *context, const char *name, HostFunction *found) {
    pthread_mutex_lock(&context->registry_lock);
    const Registration *entry = find_registration(context, name);
    if (entry) {
        *found = entry->host;
    }
    pthread_mutex_unlock(&context->registry_lock);
    return entry != NULL;
}

const char *dcg_version(void) {
    return DCG_VERSION;
}

dcg_status dcg_context_create(const dcg_options *options, dcg_context **context, dcg_error *error) {
    if (!context) {
        return FAIL_FOR_NULL(error, "place for the context");
    }
    *context = calloc(1, sizeof **context);
    if (!*context) {
        return FAIL_FOR_MEMORY(error);
    }
    pthread_mutex_init(&(*context)->registry_lock, NULL);
    dcg_options defaults = dcgrt_default_options();
    dcg_status status = open_devices(*context, options ? options : &defaults, error);
    if (status != DCG_OK) {
        dcg_context_destroy(*context);
        *context = NULL;
    }
    return status;
}

void dcg_context_destroy(dcg_context *context) {
    if (!context) {
        return;
    }
    for (int i = 0; i < DRIVER_COUNT && context->devices[i]; i++) {
        drivers[i]->close(context->devices[i]);
    }
    while (context->registry) {
        Registration *entry = context->registry;
        context->registry = entry->next;
        free(entry);
    }
    pthread_mutex_destroy(&context->registry_lock);
    free(context);
}

const dcg_device_info *dcg_context_device_at(const dcg_context *context, size_t index) {
    return context && index < DRIVER_COUNT ? &context->devices[index]->info : NULL;
}

dcg_status dcg_context_register(dcg_context *context, const char *name, dcg_host_function *function,
                                void *user_data, dcg_error *error) {
    if (!context || !name || !function) {
        return FAIL_FOR_NULL(error, "context, name or function");
    }
    pthread_mutex_lock(&context->registry_lock);
    Registration *entry = find_registration(context, name);
    if (!entry) {
        entry = add_registration(context, name);
    }
    if (entry) {
        entry->host = (HostFunction){function, user_data};
    }
    pthread_mutex_unlock(&context->registry_lock);
    return entry ? DCG_OK : FAIL_FOR_MEMORY(error);
}
