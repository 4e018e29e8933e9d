// The memory of arguments, and what the tools put in it or say of it.
#include "tools/cli/tensors.h"

#include "tools/cli/console.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CACHE_LINE_BYTES = 64, // so that no vector straddles two lines
    HUGE_PAGE_BYTES = 2 << 20,
    RANDOM_INTEGERS = 128, // every integer type holds them
    MAX_ELEMENTS_SHOWN = 8,
};

_Static_assert(DCG_F64 - DCG_BOOL == ELEMENT_F64, "both lists of types are in one order");
_Static_assert(DCG_MAX_RANK == MAX_STORED_RANK, "a shape is copied whole");

Element element_of(dcg_type type) {
    return (Element)(type - DCG_BOOL);
}

StoredArray as_stored_array(const dcg_tensor *tensor) {
    StoredArray array = {element_of(tensor->type), tensor->rank, .data = tensor->data};
    memcpy(array.shape, tensor->shape, sizeof array.shape);
    return array;
}

const char *tensor_type_text(Arena *arena, const dcg_tensor *tensor) {
    StoredArray array = as_stored_array(tensor);
    return stored_array_type(arena, &array);
}

void allocate_tensor(Arena *arena, const char *name, dcg_tensor *tensor) {
    StoredArray array = as_stored_array(tensor);
    size_t bytes = stored_array_bytes(&array);
    bool is_large = bytes >= HUGE_PAGE_BYTES;
    if (!stored_array_is_addressable(&array) ||
        posix_memalign(&tensor->data, is_large ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES, bytes) != 0) {
        fail("out of memory for '%s', which is %s", name, stored_array_type(arena, &array));
    }
    arena_defer(arena, free, tensor->data);
    tensor->storage = DCG_STORAGE_HOST;
    if (is_large) {
        madvise(tensor->data, bytes, MADV_HUGEPAGE); // only advice, which the system may refuse
    }
}

void fill_randomly(const dcg_tensor *tensor, size_t seed) {
    StoredArray array = as_stored_array(tensor);
    size_t count = stored_array_count(&array);
    bool is_float = element_kind(array.element) == KIND_FLOAT;
    int choices = array.element == ELEMENT_BOOL ? 2 : RANDOM_INTEGERS;
    unsigned short state[3] = {(unsigned short)seed, (unsigned short)(seed + 1), 1};
    for (size_t i = 0; i < count; i++) {
        double value = erand48(state);
        element_store(array.element, array.data, i, is_float ? value : floor(value * choices));
    }
}

static void print_value(FILE *stream, const char *before, Element element, long double value) {
    fputs(before, stream);
    if (element == ELEMENT_BOOL) {
        fputs(value != 0 ? "true" : "false", stream);
    } else if (element_is_integer(element)) {
        fprintf(stream, "%.0Lf", value);
    } else if (isnan(value)) {
        fputs("nan", stream);
    } else {
        fprintf(stream, "%.*Lg", element == ELEMENT_F64 ? 15 : 7, value);
    }
}

static void print_elements(FILE *stream, const StoredArray *array, size_t count) {
    fputs(array->rank > 0 ? " = [" : " = ", stream);
    for (size_t i = 0; i < count; i++) {
        print_value(stream, i ? ", " : "", array->element,
                    element_load(array->element, array->data, i));
    }
    fputs(array->rank > 0 ? "]" : "", stream);
}

static void print_statistics(FILE *stream, const StoredArray *array, size_t count) {
    long double least = INFINITY;
    long double greatest = -INFINITY;
    long double sum = 0;
    size_t nans = 0;
    for (size_t i = 0; i < count; i++) {
        long double value = element_load(array->element, array->data, i);
        if (isnan(value)) {
            nans++;
            continue;
        }
        least = value < least ? value : least;
        greatest = value > greatest ? value : greatest;
        sum += value;
    }
    if (array->element == ELEMENT_BOOL) {
        fprintf(stream, "  %.0Lf true", sum);
    } else if (nans < count) {
        print_value(stream, "  min ", array->element, least);
        print_value(stream, "  max ", array->element, greatest);
        print_value(stream, "  mean ", ELEMENT_F32, sum / (long double)(count - nans));
    }
    if (nans > 0) {
        fprintf(stream, "  %zu NaN", nans);
    }
}

void print_summary(Arena *arena, FILE *stream, const char *name, const dcg_tensor *tensor) {
    StoredArray array = as_stored_array(tensor);
    size_t count = stored_array_count(&array);
    fprintf(stream, "%s: %s", name, stored_array_type(arena, &array));
    if (count <= MAX_ELEMENTS_SHOWN) {
        print_elements(stream, &array, count);
    } else {
        print_statistics(stream, &array, count);
    }
    fputc('\n', stream);
}
