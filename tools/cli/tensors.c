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
#ifdef MADV_HUGEPAGE
    if (is_large) {
        madvise(tensor->data, bytes, MADV_HUGEPAGE); // only advice, which the system may refuse
    }
#endif
}

void fill_randomly(const dcg_tensor *tensor, size_t seed) {
    StoredArray array = as_stored_array(tensor);
    size_t count = stored_array_count(&array);
    bool is_float = element_kind(array.element) == KIND_FLOAT;
    int choices = array.element == ELEMENT_BOOL ? 2 : RANDOM_INTEGERS;
    unsigned short state[3] = {(unsigned short)seed, (unsigned short)(seed + 1), 1};
    for (size_t i = 0; i < count; i++) {
        double value = erand48(state);
        if (is_float) {
            element_store(array.element, array.data, i, value);
        } else {
            element_store_integer(array.element, array.data, i, (int)(value * choices));
        }
    }
}

static const char *real_text(Arena *arena, Element element, double value) {
    return isnan(value) ? "nan"
                        : arena_format(arena, "%.*g", element == ELEMENT_F64 ? 15 : 7, value);
}

const char *element_text(Arena *arena, const StoredArray *array, size_t position) {
    if (element_kind(array->element) == KIND_FLOAT) {
        return real_text(arena, array->element,
                         element_load(array->element, array->data, position));
    }
    Integer value = element_load_integer(array->element, array->data, position);
    if (array->element == ELEMENT_BOOL) {
        return value ? "true" : "false";
    }
    return arena_format(arena, "%s%llu", value < 0 ? "-" : "",
                        (unsigned long long)(value < 0 ? -value : value));
}

static void print_elements(Arena *arena, FILE *stream, const StoredArray *array, size_t count) {
    fputs(array->rank > 0 ? " = [" : " = ", stream);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%s%s", i ? ", " : "", element_text(arena, array, i));
    }
    fputs(array->rank > 0 ? "]" : "", stream);
}

static bool is_less(const StoredArray *array, size_t first, size_t second) {
    if (element_kind(array->element) == KIND_FLOAT) {
        return element_load(array->element, array->data, first) <
               element_load(array->element, array->data, second);
    }
    return element_load_integer(array->element, array->data, first) <
           element_load_integer(array->element, array->data, second);
}

static void print_statistics(Arena *arena, FILE *stream, const StoredArray *array, size_t count) {
    size_t least = 0;
    size_t greatest = 0;
    long double sum = 0;
    size_t numbers = 0;
    for (size_t i = 0; i < count; i++) {
        double value = element_load(array->element, array->data, i);
        if (!isnan(value)) {
            least = numbers == 0 || is_less(array, i, least) ? i : least;
            greatest = numbers == 0 || is_less(array, greatest, i) ? i : greatest;
            sum += value;
            numbers++;
        }
    }
    if (array->element == ELEMENT_BOOL) {
        fprintf(stream, "  %.0Lf true", sum);
    } else if (numbers > 0) {
        fprintf(stream, "  min %s  max %s  mean %s", element_text(arena, array, least),
                element_text(arena, array, greatest),
                real_text(arena, ELEMENT_F32, (double)(sum / (long double)numbers)));
    }
    if (numbers < count) {
        fprintf(stream, "  %zu NaN", count - numbers);
    }
}

void print_summary(Arena *arena, FILE *stream, const char *name, const dcg_tensor *tensor) {
    StoredArray array = as_stored_array(tensor);
    size_t count = stored_array_count(&array);
    fprintf(stream, "%s: %s", name, stored_array_type(arena, &array));
    if (count <= MAX_ELEMENTS_SHOWN) {
        print_elements(arena, stream, &array, count);
    } else {
        print_statistics(arena, stream, &array, count);
    }
    fputc('\n', stream);
}
