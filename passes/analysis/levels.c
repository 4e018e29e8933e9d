// The same count for a graph's nodes and for a schedule's dispatches. A repeat's body counts once.
#include "passes/analysis/levels.h"

typedef struct {
    Ir *ir;
    Map ready_at; // for each tensor, an int: the level of the node that defines it
    int last_host_call;
    Levels levels;
} Counter;

static int level_of(const Counter *counter, const Tensor *tensor) {
    const int *level = map_get(&counter->ready_at, tensor);
    return level ? *level : 0;
}

static void set_level(Counter *counter, const Tensor *tensor, int level) {
    Arena *arena = counter->ir->arena;
    map_put(arena, &counter->ready_at, tensor, arena_copy(arena, &level, sizeof level));
}

static void pass_on(Counter *counter, const Tensor *from, const Tensor *to) {
    set_level(counter, to, level_of(counter, from));
}

// Host calls keep their order, so each also waits for the one before.
static void add_node(Counter *counter, TensorList inputs, TensorList outputs, bool is_host_call) {
    int level = 1 + (is_host_call ? counter->last_host_call : 0);
    FOR_EACH (input, inputs) {
        level = level_of(counter, *input) >= level ? level_of(counter, *input) + 1 : level;
    }
    FOR_EACH (output, outputs) {
        set_level(counter, *output, level);
    }
    counter->last_host_call = is_host_call ? level : counter->last_host_call;
    counter->levels.node_count++;
    counter->levels.depth = level > counter->levels.depth ? level : counter->levels.depth;
    // No level up to the highest is empty.
    counter->levels.side_by_side = counter->levels.node_count - counter->levels.depth;
}

static void leave_repeat(Counter *counter, const Repeat *repeat) {
    FOR_EACH (carried, repeat->carried) {
        pass_on(counter, carried->next, carried->final);
    }
}

static void count_nodes(Counter *counter, const Block *block) {
    FOR_EACH (place, *block) {
        const Node *node = *place;
        if (node->kind == NODE_RESHAPE) {
            pass_on(counter, node->source, node->result);
        } else if (node->kind == NODE_REPEAT) {
            FOR_EACH (carried, node->repeat->carried) {
                pass_on(counter, carried->initial, carried->current);
            }
            count_nodes(counter, &node->repeat->body);
            leave_repeat(counter, node->repeat);
        } else {
            add_node(counter, node_inputs(counter->ir, node), node_outputs(counter->ir, node),
                     node->kind == NODE_HOST);
        }
    }
}

static TensorList only(Counter *counter, const Tensor *tensor) {
    TensorList list = {0};
    PUSH(counter->ir->arena, list, tensor);
    return list;
}

static void count_nest(Counter *counter, const Nest *nest) {
    TensorList outputs = {0};
    FOR_EACH (sweep, nest->sweeps) {
        FOR_EACH (stage, (*sweep)->stages) {
            PUSH(counter->ir->arena, outputs, stage->node->result);
        }
    }
    add_node(counter, nest_inputs(counter->ir, nest), outputs, false);
}

// An inout argument reaches the call through a copy into the tensor that the call then changes.
static void count_host_call(Counter *counter, const Node *node) {
    TensorList inputs = node_inputs(counter->ir, node);
    TensorList outputs = node_outputs(counter->ir, node);
    FOR_EACH (output, outputs) {
        PUSH(counter->ir->arena, inputs, *output);
    }
    add_node(counter, inputs, outputs, true);
}

static void count_actions(Counter *counter, const ActionList *actions) {
    FOR_EACH (place, *actions) {
        const Action *action = *place;
        switch (action->kind) {
        case ACTION_NEST:
            count_nest(counter, action->nest);
            break;
        case ACTION_HOST:
            count_host_call(counter, action->node);
            break;
        case ACTION_REPEAT:
            count_actions(counter, &action->body);
            leave_repeat(counter, action->node->repeat);
            break;
        case ACTION_COPY:
            add_node(counter, only(counter, action->from), only(counter, action->to), false);
            break;
        case ACTION_RENAME:
            pass_on(counter, action->from, action->to);
            break;
        }
    }
}

Levels levels_of_graph(Ir *ir, const Graph *graph) {
    Counter counter = {.ir = ir};
    count_nodes(&counter, &graph->body);
    return counter.levels;
}

Levels levels_of_actions(Ir *ir, const ActionList *actions) {
    Counter counter = {.ir = ir};
    count_actions(&counter, actions);
    return counter.levels;
}
