// The memory of arguments, and what the tools put in it or say of it.
#pragma once

#include "formats/stored_array.h"

#include <dcg/runtime.h>

Element element_of(dcg_type type);

// The same elements, described for formats/.
StoredArray as_stored_array(const dcg_tensor *tensor);

const char *tensor_type_text(Arena *arena, const dcg_tensor *tensor); // such as "f32[2, 3]"

// Gives the tensor memory for its type and shape. `name` is for the message if there is none.
void allocate_tensor(Arena *arena, const char *name, dcg_tensor *tensor);

// Floats from 0 to 1, integers from 0 to 127, or bools; the same ones for the same seed.
void fill_randomly(const dcg_tensor *tensor, size_t seed);

enum { MAX_ELEMENTS_SHOWN = 8, MAX_ELEMENT_BYTES = 8 };

// Of the parts of an array that have been added. Start from zeros.
typedef struct {
    long double sum;
    size_t count;
    size_t numbers; // which are not NaN
    _Alignas(MAX_ELEMENT_BYTES) char first[MAX_ELEMENTS_SHOWN * MAX_ELEMENT_BYTES];
    _Alignas(MAX_ELEMENT_BYTES) char least[MAX_ELEMENT_BYTES];
    _Alignas(MAX_ELEMENT_BYTES) char greatest[MAX_ELEMENT_BYTES];
} Summary;

void add_to_summary(Summary *summary, const StoredArray *part);

// One line: a few elements in full, or the range and mean of many. `whole` need have no data.
void print_summary(Arena *arena, FILE *stream, const char *name, const StoredArray *whole,
                   Summary *summary);

// One element as a summary shows it. An integer has all of its digits.
const char *element_text(Arena *arena, const StoredArray *array, size_t position);
