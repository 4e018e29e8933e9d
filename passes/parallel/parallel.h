// The passes from graph to graph that turn long serial work into chunks for all cores. Sizes and
// the target alone decide the chunks, so no result depends on the number of threads.
#pragma once

#include "passes/schedule/schedule.h"

void privatise_updates(Context *context);
void unorder_updates(Context *context);
void split_long_scans(Context *context);
void form_running_maxima(Context *context);
void split_long_reducers(Context *context);

// Whether joining a node to a nest would take back what those passes did, or leave to a few cores
// work that no hint says is small.
bool undoes_parallelism(const Context *context, const Node *node, const Nest *nest,
                        const Nest *joined);
