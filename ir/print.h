// The text forms of the IRs, for `--emit`, tests and debugging.
#pragma once

#include "ir/plan.h"

void print_expr(Text *text, const Expr *expr);
void print_graph(Text *text, const Graph *graph);
void print_kernel(Text *text, const Kernel *kernel);
void print_plan(Text *text, const Plan *plan); // its buffers, its steps and its kernels
