// The CUDA C behind each image, PTX or cubin, that NVRTC has made under the stand-in.
//
// An image is left as NVRTC made it, so a module that was simulated is one that a real GPU can run.
// Its source is kept in a file named for its content, where any later process finds it.
#pragma once

#include <stdbool.h>

bool is_cubin(const void *image);

void remember_source(const void *image, const char *source);

// For `free`; or null.
char *recall_source(const void *image);
