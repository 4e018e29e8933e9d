// Which nodes and tensors matter: a walk back from the results and the host calls.
#include "ir/graph.h"

typedef struct {
    Ir *ir;
    Map definer;   // of each tensor
    Map carrier;   // the Carried of each `current` and `final` tensor
    Map enclosing; // the repeat around each node
    Map live;
    TensorList pending;
    Block hosts;
} Liveness;

static void index_block(Liveness *liveness, const Block *block, const Node *enclosing) {
    Arena *arena = liveness->ir->arena;
    FOR_EACH (place, *block) {
        Node *node = *place;
        map_put(arena, &liveness->enclosing, node, enclosing);
        TensorList outputs = node_outputs(liveness->ir, node);
        FOR_EACH (output, outputs) {
            map_put(arena, &liveness->definer, *output, node);
        }
        if (node->kind == NODE_HOST) {
            PUSH(arena, liveness->hosts, node);
        } else if (node->kind == NODE_REPEAT) {
            FOR_EACH (carried, node->repeat->carried) {
                map_put(arena, &liveness->carrier, carried->current, carried);
                map_put(arena, &liveness->carrier, carried->final, carried);
            }
            index_block(liveness, &node->repeat->body, node);
        }
    }
}

static void need_tensor(Liveness *liveness, const Tensor *tensor) {
    if (tensor && !map_get(&liveness->live, tensor)) {
        map_put(liveness->ir->arena, &liveness->live, tensor, tensor);
        PUSH(liveness->ir->arena, liveness->pending, tensor);
    }
}

static void need_node(Liveness *liveness, const Node *node) {
    if (!node || map_get(&liveness->live, node)) {
        return;
    }
    map_put(liveness->ir->arena, &liveness->live, node, node);
    need_node(liveness, map_get(&liveness->enclosing, node));
    // A repeat needs only those of its carried tensors that something else needs.
    if (node->kind == NODE_REPEAT) {
        need_tensor(liveness, node->repeat->until);
        return;
    }
    TensorList inputs = node_inputs(liveness->ir, node);
    FOR_EACH (input, inputs) {
        need_tensor(liveness, *input);
    }
}

static void follow(Liveness *liveness, const Tensor *tensor) {
    need_node(liveness, map_get(&liveness->definer, tensor));
    const Carried *carried = map_get(&liveness->carrier, tensor);
    if (carried) {
        need_tensor(liveness, carried->initial);
        need_tensor(liveness, carried->current);
        need_tensor(liveness, carried->next);
    }
}

Map graph_live_nodes(Ir *ir, const Graph *graph) {
    Liveness liveness = {.ir = ir};
    index_block(&liveness, &graph->body, NULL);
    FOR_EACH (parameter, graph->parameters) {
        need_tensor(&liveness, parameter->after);
    }
    FOR_EACH (host, liveness.hosts) {
        need_node(&liveness, *host);
    }
    while (liveness.pending.count > 0) {
        follow(&liveness, liveness.pending.items[--liveness.pending.count]);
    }
    return liveness.live;
}
