// --window and --step: which dimension is cut into windows, and where they lie.
#pragma once

#include "tools/cli/values.h"

#include <dcg/compiler.h>

typedef struct {
    const char *dimension; // null without --window
    size_t index;          // among the signature's dimensions
    int64_t length;        // of each but perhaps the last
    int64_t step;
    int64_t total; // the dimension's size in the files
    int64_t count; // at least 1
} Windows;

// Exits if the graph's parameters cannot be cut or joined along that dimension.
Windows read_windows(const Invocation *invocation, const dcg_signature_info *signature);

// Sets the total and the count, once the inputs have been read.
void measure_windows(Windows *windows, const dcg_signature_info *signature,
                     const ArrayInput *inputs);

// Whether its first size, or its value as a `dim`, depends on the dimension.
bool follows_windows(const Windows *windows, const dcg_parameter_info *parameter);

int64_t window_length(const Windows *windows, int64_t number);
