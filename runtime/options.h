// The values of the options.
#pragma once

#include "runtime/include/dcg/runtime.h"

// A documented limit. It only keeps a slip of the keyboard from exhausting the system.
enum { MAX_THREADS = 4096 };

typedef struct {
    const char *backend; // null for the best that a module has code for
    int index;           // among that back end's devices
} DeviceChoice;

struct dcg_options {
    DeviceChoice accelerator;
    int threads; // 0 for the cores that the process may use
};

dcg_options dcgrt_default_options(void);
