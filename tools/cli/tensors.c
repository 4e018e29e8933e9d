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

static bool is_less(Element element, const void *first, const void *second) {
    if (element_kind(element) == KIND_FLOAT) {
        return element_load(element, first, 0) < element_load(element, second, 0);
    }
    return element_load_integer(element, first, 0) < element_load_integer(element, second, 0);
}

void add_to_summary(Summary *summary, const StoredArray *part) {
    size_t width = element_bytes(part->element);
    for (size_t i = 0, count = stored_array_count(part); i < count; i++, summary->count++) {
        const char *place = (const char *)part->data + i * width;
        if (summary->count < MAX_ELEMENTS_SHOWN) {
            memcpy(summary->first + summary->count * width, place, width);
        }
        double value = element_load(part->element, place, 0);
        if (isnan(value)) {
            continue;
        }
        if (summary->numbers == 0 || is_less(part->element, place, summary->least)) {
            memcpy(summary->least, place, width);
        }
        if (summary->numbers == 0 || is_less(part->element, summary->greatest, place)) {
            memcpy(summary->greatest, place, width);
        }
        summary->sum += value;
        summary->numbers++;
    }
}

static void print_statistics(Arena *arena, FILE *stream, Element element, Summary *summary) {
    if (element == ELEMENT_BOOL) {
        fprintf(stream, "  %.0Lf true", summary->sum);
    } else if (summary->numbers > 0) {
        fprintf(
            stream, "  min %s  max %s  mean %s",
            element_text(arena, &(StoredArray){element, .data = summary->least}, 0),
            element_text(arena, &(StoredArray){element, .data = summary->greatest}, 0),
            real_text(arena, ELEMENT_F32, (double)(summary->sum / (long double)summary->numbers)));
    }
    if (summary->numbers < summary->count) {
        fprintf(stream, "  %zu NaN", summary->count - summary->numbers);
    }
}

void print_summary(Arena *arena, FILE *stream, const char *name, const StoredArray *whole,
                   Summary *summary) {
    fprintf(stream, "%s: %s", name, stored_array_type(arena, whole));
    if (summary->count <= MAX_ELEMENTS_SHOWN) {
        StoredArray first = {whole->element, whole->rank, .data = summary->first};
        print_elements(arena, stream, &first, summary->count);
    } else {
        print_statistics(arena, stream, whole->element, summary);
    }
    fputc('\n', stream);
}
