// Keeps fusion, which goes by estimates, from giving up tasks that larger sizes would need.
#include "passes/parallel/parallel.h"

static bool has_lost_its_tasks(const Context *context, const Node *node, const Nest *joined) {
    return map_get(&context->kept_parallel, node->result) &&
           joined->grid.count < node->indices.count;
}

bool undoes_parallelism(const Context *context, const Node *node, const Nest *nest,
                        const Nest *joined) {
    if (has_lost_its_tasks(context, node, joined)) {
        return true;
    }
    FOR_EACH (member, nest->nodes) {
        if (has_lost_its_tasks(context, *member, joined)) {
            return true;
        }
    }
    const Poly *tasks = indices_point_count(context->ir, &joined->grid);
    return !tasks->lacks_hint && poly_estimate(tasks) < context->target->cores &&
           (indices_point_count(context->ir, &nest->grid)->lacks_hint ||
            indices_point_count(context->ir, &node->indices)->lacks_hint);
}
