// The lock around every call, and the life of every handle.
#include "stand_in.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *running_function;
static Object *objects;

int enter_api(const char *function) {
    pthread_mutex_lock(&lock);
    running_function = function;
    CHECK(is_initialised(), "cuInit has not succeeded");
    return 0;
}

void leave_api(const int *entered) {
    (void)entered;
    pthread_mutex_unlock(&lock);
}

const char *api_function(void) {
    return running_function;
}

void *create_object(size_t bytes, const char *kind, CUcontext context) {
    Object *object = simulation_allocate(bytes);
    *object = (Object){.kind = kind, .context = context, .is_live = true, .next = objects};
    objects = object;
    simulation_count(kind, 1);
    return object;
}

void destroy_object(void *handle) {
    Object *object = handle;
    object->is_live = false;
    simulation_count(object->kind, -1);
}

void *use_object(void *handle, const char *kind) {
    const Object *object = handle;
    CHECK(object && strcmp(object->kind, kind) == 0, "the handle is no %s", kind);
    CHECK(object->is_live, "a use of a %s after its release", kind);
    return handle;
}

Object *first_object(void) {
    return objects;
}
