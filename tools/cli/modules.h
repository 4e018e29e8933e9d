// Running and timing the graphs of a compiled module: all that dcg-run does, and half of `dcg run`.
#pragma once

#include "tools/cli/arguments.h"

typedef enum { MODE_RUN, MODE_BENCH } Mode;

// Destroys the module with the arena.
void keep_module(Arena *arena, dcg_module *module);

// The invocation's file. Without a context it can only be inspected.
dcg_module *load_module(const Invocation *invocation, dcg_context *context);

const dcg_signature_info *graph_signature(Arena *arena, const dcg_graph *graph);

// The module's graph may have fixed some of the dimensions that the arguments were read with.
void run_graph(const Invocation *invocation, dcg_context *context, const dcg_module *module,
               const Arguments *arguments, Mode mode);

void run_module_file(const Invocation *invocation, Mode mode);
