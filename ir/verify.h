// Checks that an IR keeps the rules in its header. Each gives the first fault in words, or null.
#pragma once

#include "ir/plan.h"

const char *verify_graph(Ir *ir, const Graph *graph);
const char *verify_kernel(Ir *ir, const Kernel *kernel, const Target *target);
const char *verify_plan(Ir *ir, const Plan *plan); // its kernels too
