// Objective-C objects, as the stand-in's classes see them. Methods run under one lock.
//
// Nothing here comes from the driver's headers, so that a wrong selector, type or number in one of
// the two does not go unnoticed.
#pragma once

#include "tests/stand_ins/fibers/engine.h"

#include <stdarg.h>

typedef struct Class Class;

// Every object begins with this. It is never freed, so that a use after release can be named.
typedef struct Object {
    const Class *class;
    long references;
    bool is_permanent; // it outlives its last reference
    struct Object *older;
} Object;

// A result of any type that fits in a register.
typedef uintptr_t Word;

// A method takes its arguments with their true types, so they must have been passed as those.
typedef Word Implementation(void *self, va_list *arguments);
#define METHOD(name, Self)                                                                         \
    static Word name##_of(Self *self, va_list *arguments);                                         \
    static Word name(void *self, va_list *arguments) {                                             \
        return name##_of(self, arguments);                                                         \
    }                                                                                              \
    static Word name##_of(__attribute__((unused)) Self *self,                                      \
                          __attribute__((unused)) va_list *arguments)
#define NEXT(Type) va_arg(*arguments, Type)
// The next argument, which must be a live object of the class.
#define NEXT_OBJECT(class) object_of(NEXT(void *), &(class))

typedef struct {
    const char *selector;
    Implementation *implementation;
    size_t field; // with no implementation, the offset of the Word that is the result
    int since;    // the first version of macOS that has it
} Method;

struct Class {
    const char *name;
    const Method *methods; // ended by one with no selector
    void (*destroy)(void *self);
};

// MTLSize.
typedef struct {
    uint64_t width;
    uint64_t height;
    uint64_t depth;
} Size;

int macos_version(void);

// These are for the functions that are called with no message.
void lock_objects(void);
void unlock_objects(void);

// Zeroed, and with one reference.
void *new_object(const Class *class, size_t bytes);
void *object_of(void *object, const Class *class);
void *retain(void *object);
void release(void *object); // takes null too
void *autorelease(void *object);

// ---- What the runtime exports, besides objc_msgSend

typedef struct Selector Selector;

Selector *sel_registerName(const char *name);
Object *objc_getClass(const char *name);
void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *pool);

// ---- Foundation

typedef struct {
    Object object;
    char *text;
} String;

extern const Class STRING_CLASS;
extern const Class STRING_METACLASS;

String *new_string(const char *text);
Object *new_array(void *const *items, size_t count);
Object *new_error(long code, const char *description);
