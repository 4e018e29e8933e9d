// Calling CUDA as an application would, for the test programs that have opened it as `library`.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

// The second step lets cuda.h choose the function's version.
#define QUOTED(name) #name
#define CUDA(name, ...)                                                                            \
    assert_int_equal(((__typeof__(&name))dlsym(library, QUOTED(name)))(__VA_ARGS__), CUDA_SUCCESS)
