// What follows from an array's type and shape.
#include "formats/stored_array.h"

#include "support/text.h"

#include <inttypes.h>

size_t stored_array_count(const StoredArray *array) {
    size_t count = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        count *= (size_t)array->shape[axis];
    }
    return count;
}

size_t stored_array_bytes(const StoredArray *array) {
    return stored_array_count(array) * element_bytes(array->element);
}

bool stored_array_is_addressable(const StoredArray *array) {
    ptrdiff_t bytes = (ptrdiff_t)element_bytes(array->element);
    bool overflows = false;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->shape[axis] == 0) {
            return true;
        }
        overflows |= __builtin_mul_overflow(bytes, array->shape[axis], &bytes);
    }
    return !overflows;
}

const char *stored_array_type(Arena *arena, const StoredArray *array) {
    Text text = {.arena = arena};
    text_append(&text, element_name(array->element));
    for (int axis = 0; axis < array->rank; axis++) {
        text_format(&text, "%s%" PRId64, axis ? ", " : "[", array->shape[axis]);
    }
    text_append(&text, array->rank ? "]" : "");
    return text_string(&text);
}
