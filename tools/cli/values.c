// The VALUE of `--in NAME=VALUE`: a number or an array file, in the parameter's element type.
#include "tools/cli/values.h"

#include "tools/cli/console.h"
#include "tools/cli/tensors.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool parse_truth(const char *text, long double *number) {
    *number = strcasecmp(text, "true") == 0;
    return *number != 0 || strcasecmp(text, "false") == 0;
}

// Parses straight to the element's precision, so that the number is rounded only once.
static bool parse_number(const char *text, Element element, long double *number) {
    char *end = NULL;
    *number = element == ELEMENT_F32   ? strtof(text, &end)
              : element == ELEMENT_F64 ? strtod(text, &end)
                                       : strtold(text, &end);
    return *end == '\0';
}

// Plain digits are read again as an integer, since `number` may have lost the last of them.
static bool store_integer(Element element, void *place, const char *text, long double number) {
    if (number != truncl(number) || fabsl(number) > 0x1p64) {
        return false;
    }
    char *end = NULL;
    errno = 0;
    Integer digits =
        number < 0 ? (Integer)strtoll(text, &end, 10) : (Integer)strtoull(text, &end, 10);
    Integer value = *end == '\0' ? digits : (Integer)number;
    element_store_integer(element, place, 0, value);
    return errno == 0 && element_holds(element, value);
}

static bool store_float(Element element, void *place, const char *text, long double number) {
    element_store(element, place, 0, number);
    // What is merely too large is read as an infinity too, but is not spelt with an n as inf is.
    return !isinf(element_load(element, place, 0)) || strpbrk(text, "nN");
}

static dcg_tensor make_scalar(Arena *arena, const dcg_parameter_info *parameter, const char *text,
                              long double number) {
    Element element = element_of(parameter->type);
    bool is_float = element_kind(element) == KIND_FLOAT;
    if (parameter->rank > 0) {
        fail("input '%s' is %s, but %s is a scalar; give an array file, or random", parameter->name,
             parameter->type_text, text);
    }
    dcg_tensor tensor = {.type = parameter->type};
    allocate_tensor(arena, parameter->name, &tensor);
    if (!(is_float ? store_float : store_integer)(element, tensor.data, text, number)) {
        fail("input '%s' is %s, which cannot hold %s", parameter->name, parameter->type_text, text);
    }
    return tensor;
}

// With no name given, takes the tensor named like the parameter, or else the only one.
static const char *read_named_or_only(Arena *arena, const char *path, const char *parameter_name,
                                      StoredArray *array) {
    const char *problem = read_safetensors(arena, path, parameter_name, array);
    return problem && read_safetensors(arena, path, NULL, array) ? problem : NULL;
}

static StoredArray read_array(Arena *arena, const char *name, const char *path,
                              const char *tensor_name) {
    StoredArray array;
    const char *problem = NULL;
    if (tensor_name) {
        problem = read_safetensors(arena, path, tensor_name, &array);
    } else if (has_safetensors_extension(path)) {
        problem = read_named_or_only(arena, path, name, &array);
    } else {
        problem = read_npy(arena, path, &array);
    }
    if (problem) {
        fail("input '%s': %s", name, problem);
    }
    return array;
}

static bool are_convertible(Element from, Element to) {
    return element_kind(from) == element_kind(to) ||
           (element_is_integer(from) && element_is_integer(to));
}

static void convert_elements(Arena *arena, const dcg_parameter_info *parameter, const char *value,
                             const StoredArray *array, void *converted) {
    Element element = element_of(parameter->type);
    size_t count = stored_array_count(array);
    for (size_t i = 0; i < count; i++) {
        if (element_kind(element) == KIND_FLOAT) {
            element_store(element, converted, i, element_load(array->element, array->data, i));
            continue;
        }
        Integer number = element_load_integer(array->element, array->data, i);
        if (!element_holds(element, number)) {
            fail("input '%s' is %s, but '%s' holds %s, and its element %zu, %s, does not fit",
                 parameter->name, parameter->type_text, value, element_name(array->element), i,
                 element_text(arena, array, i));
        }
        element_store_integer(element, converted, i, number);
    }
}

static dcg_tensor adopt_array(Arena *arena, const dcg_parameter_info *parameter, const char *value,
                              const StoredArray *array) {
    Element element = element_of(parameter->type);
    if (!are_convertible(array->element, element)) {
        fail("input '%s' is %s, but '%s' holds %s, and %s does not convert to %s", parameter->name,
             parameter->type_text, value, stored_array_type(arena, array),
             element_name(array->element), element_name(element));
    }
    if (array->rank != parameter->rank) {
        fail("input '%s' is %s, of rank %d, but '%s' holds %s, of rank %d", parameter->name,
             parameter->type_text, parameter->rank, value, stored_array_type(arena, array),
             array->rank);
    }
    dcg_tensor tensor = dcg_tensor_of(parameter->type, NULL, array->rank, array->shape);
    allocate_tensor(arena, parameter->name, &tensor);
    if (array->element == element) {
        memcpy(tensor.data, array->data, stored_array_bytes(array));
    } else {
        convert_elements(arena, parameter, value, array, tensor.data);
    }
    return tensor;
}

dcg_tensor read_value(Arena *arena, const dcg_parameter_info *parameter, const char *value,
                      Words *files) {
    Element element = element_of(parameter->type);
    long double number = 0;
    if (parse_number(value, element, &number) ||
        (element == ELEMENT_BOOL && parse_truth(value, &number))) {
        return make_scalar(arena, parameter, value, number);
    }
    const char *extension = strstr(value, ".safetensors:");
    const char *colon = extension ? strchr(extension, ':') : NULL;
    PUSH(arena, *files, colon ? arena_string(arena, value, (size_t)(colon - value)) : value);

    if (parameter->rank == 0 && access(LAST(*files), F_OK) != 0) {
        fail("input '%s' is %s, but '%s' is neither %s nor a file", parameter->name,
             parameter->type_text, value, element == ELEMENT_BOOL ? "true, false" : "a number");
    }

    // The file's own copy of the elements is dropped at once, because it may be huge.
    Arena file_arena = {.on_exhaustion = arena->on_exhaustion};
    StoredArray array =
        read_array(&file_arena, parameter->name, LAST(*files), colon ? colon + 1 : NULL);
    dcg_tensor tensor = adopt_array(arena, parameter, value, &array);
    arena_release(&file_arena);
    return tensor;
}
