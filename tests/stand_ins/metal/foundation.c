// NSString, NSArray and NSError.
#include "objects.h"

#include <stdlib.h>

enum { NS_UTF8_STRING_ENCODING = 4 };

// ---- Strings

static void destroy_string(void *self) {
    free(((String *)self)->text);
}

const Class STRING_CLASS = {
    "NSString",
    (const Method[]){{"UTF8String", .field = offsetof(String, text)}, {0}},
    destroy_string,
};

String *new_string(const char *text) {
    String *string = new_object(&STRING_CLASS, sizeof *string);
    string->text = simulation_format("%s", text);
    return string;
}

METHOD(string_with_text, Object) {
    const char *text = NEXT(const char *);
    REQUIRE(text, "an NSString of a null pointer");
    REQUIRE(NEXT(uint64_t) == NS_UTF8_STRING_ENCODING, "an encoding that is not UTF-8");
    return (Word)autorelease(new_string(text));
}

const Class STRING_METACLASS = {
    .name = "NSString",
    .methods =
        (const Method[]){{"stringWithCString:encoding:", .implementation = string_with_text}, {0}},
};

// ---- Arrays

typedef struct {
    Object object;
    Word count;
    void *items[];
} Array;

METHOD(item_at, Array) {
    uint64_t index = NEXT(uint64_t);
    REQUIRE(index < self->count, "an index beyond the end of an NSArray");
    return (Word)self->items[index];
}

static void destroy_array(void *self) {
    const Array *array = self;
    for (size_t i = 0; i < array->count; i++) {
        release(array->items[i]);
    }
}

static const Method ARRAY_METHODS[] = {
    {"count", .field = offsetof(Array, count)},
    {"objectAtIndex:", .implementation = item_at},
    {0},
};

static const Class ARRAY_CLASS = {"NSArray", ARRAY_METHODS, destroy_array};

Object *new_array(void *const *items, size_t count) {
    Array *array = new_object(&ARRAY_CLASS, sizeof *array + (count * sizeof *items));
    array->count = count;
    for (size_t i = 0; i < count; i++) {
        array->items[i] = retain(items[i]);
    }
    return &array->object;
}

// ---- Errors

typedef struct {
    Object object;
    Word code;
    char *description;
} Error;

METHOD(describe_error, Error) {
    return (Word)autorelease(new_string(self->description));
}

static void destroy_error(void *self) {
    free(((Error *)self)->description);
}

static const Method ERROR_METHODS[] = {
    {"code", .field = offsetof(Error, code)},
    {"localizedDescription", .implementation = describe_error},
    {0},
};

static const Class ERROR_CLASS = {"NSError", ERROR_METHODS, destroy_error};

Object *new_error(long code, const char *description) {
    Error *error = new_object(&ERROR_CLASS, sizeof *error);
    error->code = (Word)code;
    error->description = simulation_format("%s", description);
    return &error->object;
}
