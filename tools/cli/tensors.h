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

// One line: a few elements in full, or the range and mean of many.
void print_summary(Arena *arena, FILE *stream, const char *name, const dcg_tensor *tensor);

// One element as a summary shows it. An integer has all of its digits.
const char *element_text(Arena *arena, const StoredArray *array, size_t position);
