// The Objective-C runtime: messages, counts of references, and autorelease pools.
#include "metal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Object *newest;

void lock_objects(void) {
    pthread_mutex_lock(&lock);
}

void unlock_objects(void) {
    pthread_mutex_unlock(&lock);
}

int macos_version(void) {
    return (int)simulation_setting("SIMULATION_MACOS", 15);
}

// ---- Lives

static void require_alive(const Object *object) {
    REQUIRE(object->references > 0 || object->is_permanent, "a use of an %s after its release",
            object->class->name);
}

void *new_object(const Class *class, size_t bytes) {
    Object *object = simulation_allocate(bytes);
    *object = (Object){.class = class, .references = 1, .older = newest};
    newest = object;
    simulation_count(class->name, 1);
    return object;
}

void *object_of(void *object, const Class *class) {
    REQUIRE(object, "nil where an %s is needed", class->name);
    require_alive(object);
    const Class *found = ((Object *)object)->class;
    REQUIRE(found == class, "an %s where an %s is needed", found->name, class->name);
    return object;
}

void *retain(void *object) {
    Object *header = object;
    require_alive(header);
    header->references++;
    simulation_count(header->class->name, 1);
    return object;
}

void release(void *object) {
    Object *header = object;
    if (!header) {
        return;
    }
    REQUIRE(header->references > 0, "an %s is released too often", header->class->name);
    simulation_count(header->class->name, -1);
    if (--header->references == 0 && header->class->destroy) {
        header->class->destroy(object);
    }
}

// ---- Pools

// A thread's autoreleased objects, newest first. An entry with no object is where a pool begins.
typedef struct Entry {
    Object *object;
    struct Entry *below;
} Entry;

static _Thread_local Entry *pool_top;

static Entry *push_entry(Object *object) {
    Entry *entry = simulation_allocate(sizeof *entry);
    *entry = (Entry){object, pool_top};
    return pool_top = entry;
}

void *autorelease(void *object) {
    REQUIRE(pool_top, "an %s is autoreleased with no pool in place",
            ((Object *)object)->class->name);
    push_entry(object);
    return object;
}

void *objc_autoreleasePoolPush(void) {
    lock_objects();
    simulation_count("autorelease pool", 1);
    unlock_objects();
    return push_entry(NULL);
}

void objc_autoreleasePoolPop(void *pool) {
    lock_objects();
    for (bool is_done = false; !is_done;) {
        Entry *entry = pool_top;
        REQUIRE(entry, "the end of an autorelease pool that this thread does not have");
        pool_top = entry->below;
        is_done = entry == pool;
        release(entry->object);
        simulation_count("autorelease pool", entry->object ? 0 : -1);
        free(entry);
    }
    unlock_objects();
}

// ---- Classes and selectors

struct Selector {
    const struct Selector *itself; // which tells a selector from a string
    char *name;
    struct Selector *next;
};

// It has an address that assembly code can know.
__attribute__((visibility("hidden"))) Selector size_selector = {&size_selector,
                                                                "maxThreadsPerThreadgroup", NULL};

Selector *sel_registerName(const char *name) {
    static Selector *selectors = &size_selector;
    lock_objects();
    Selector *selector = selectors;
    while (selector && strcmp(selector->name, name) != 0) {
        selector = selector->next;
    }
    if (!selector) {
        selector = simulation_allocate(sizeof *selector);
        *selector = (Selector){selector, simulation_format("%s", name), selectors};
        selectors = selector;
    }
    unlock_objects();
    return selector;
}

Object *objc_getClass(const char *name) {
    static Object classes[] = {
        {.class = &STRING_METACLASS, .is_permanent = true},
        {.class = &OPTIONS_METACLASS, .is_permanent = true},
    };
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        if (strcmp(classes[i].class->name, name) == 0) {
            return &classes[i];
        }
    }
    return NULL;
}

// ---- Messages

static const Method *find_method(const Object *object, const Selector *selector);

METHOD(retain_object, Object) {
    return (Word)retain(self);
}

METHOD(release_object, Object) {
    release(self);
    return 0;
}

METHOD(responds_to, Object) {
    return find_method(self, NEXT(Selector *)) != NULL;
}

static const Method COMMON_METHODS[] = {
    {"retain", .implementation = retain_object},
    {"release", .implementation = release_object},
    {"respondsToSelector:", .implementation = responds_to},
    {0},
};

static const Method *find_among(const Method *method, const char *name) {
    while (method->selector && strcmp(method->selector, name) != 0) {
        method++;
    }
    return method->selector && (!method->since || method->since <= macos_version()) ? method : NULL;
}

static const Method *find_method(const Object *object, const Selector *selector) {
    REQUIRE(selector && selector->itself == selector, "a selector that was never registered");
    const Method *method = find_among(object->class->methods, selector->name);
    return method ? method : find_among(COMMON_METHODS, selector->name);
}

__attribute__((visibility("hidden"))) Word send_for_word(Object *object, Selector *selector, ...);
__attribute__((visibility("hidden"))) Size send_for_size(Object *object, Selector *selector);

// On Linux, unlike on Apple's arm64, a variadic function finds its arguments where any other does.
Word send_for_word(Object *object, Selector *selector, ...) {
    if (!object) {
        return 0;
    }
    lock_objects();
    REQUIRE(selector != &size_selector, "%s needs objc_msgSend_stret", selector->name);
    require_alive(object);
    const Method *method = find_method(object, selector);
    REQUIRE(method, "unrecognized selector %s sent to an %s", selector->name, object->class->name);
    va_list arguments;
    va_start(arguments, selector);
    Word result = method->implementation ? method->implementation(object, &arguments)
                                         : *(Word *)((char *)object + method->field);
    va_end(arguments);
    unlock_objects();
    return result;
}

Size send_for_size(Object *object, Selector *selector) {
    REQUIRE(selector == &size_selector, "objc_msgSend_stret for a result that is not a structure");
    lock_objects();
    Size size = ((Device *)object_of(object, &DEVICE_CLASS))->max_threads;
    unlock_objects();
    return size;
}

#ifdef __x86_64__
void objc_msgSend(void) __attribute__((alias("send_for_word")));
void objc_msgSend_stret(void) __attribute__((alias("send_for_size")));
#else
__asm__(".text; .balign 4; .globl objc_msgSend; .type objc_msgSend, %function; objc_msgSend:\n"
        "adrp x16, size_selector; add x16, x16, :lo12:size_selector; cmp x1, x16\n"
        "b.eq send_for_size; b send_for_word");
#endif
