// What the caller has asked of the compiler.
#pragma once

#include "frontend/frontend.h"
#include "passes/pipeline.h"

#include <dcg/compiler.h>

typedef struct {
    const char *name;
    dcg_host_function *function;
    void *user_data;
} HostFunction;

typedef ARRAY(const Target *) TargetList;

struct dcg_compiler_options {
    Arena arena;
    OptimizationLevel level;
    FrontendOptions frontend;
    bool in_colour;
    int threads;        // 0 for the cores that the process may use
    unsigned backends;  // a bit for each Backend added
    TargetList targets; // the CPUs and profiles added, in any order and with repeats
    ARRAY(HostFunction) host_functions;
};

extern const dcg_compiler_options DEFAULT_OPTIONS;
