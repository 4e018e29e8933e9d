// The VALUE of `--in NAME=VALUE`: a number or an array file, in the parameter's element type.
#pragma once

#include "formats/stored_array.h"
#include "tools/cli/command.h"

typedef struct {
    const dcg_parameter_info *parameter;
    const char *value;
    bool is_windowed;  // its elements are left in `array`, to be taken a part at a time
    StoredArray array; // as the file has it; zeros if there is none, or it has been copied
} ArrayInput;

// Fills in `array`, and adds the file that it reads, if any, to `files`. Of an input that is
// windowed, only the type and shape may be used.
dcg_tensor read_value(Arena *arena, ArrayInput *input, Words *files);

// Whether a run can be given the file's own pages.
bool is_usable_in_place(const ArrayInput *input);

// Fills the tensor with the array's elements from `first` on, converted.
void copy_elements(Arena *arena, const ArrayInput *input, size_t first, const dcg_tensor *tensor);
