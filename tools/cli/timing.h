// Benchmarks: the time of whole, blocking calls of dcg_run.
#pragma once

#include "tools/cli/arguments.h"

double now_ms(void); // on a clock that never falls

// Prints the times, as text or with --json as JSON. Each run starts from the inouts that the one
// before it left.
void time_graph(const Invocation *invocation, const dcg_context *context, const dcg_module *module,
                const dcg_graph *graph, const Arguments *arguments);
