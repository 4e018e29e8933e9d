// The shape of a graph of dependencies. A node's level is one more than the highest among the nodes
// that it waits for.
#pragma once

#include "passes/schedule/schedule.h"

typedef struct {
    int node_count;
    int depth;        // the highest level
    int side_by_side; // over the levels, the nodes beyond the first
} Levels;

Levels levels_of_graph(Ir *ir, const Graph *graph);
Levels levels_of_actions(Ir *ir, const ActionList *actions);
