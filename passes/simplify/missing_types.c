// Refuses a graph that computes in a type which the target does not have.
#include "passes/simplify/simplify.h"

static bool uses_f64(Ir *ir, const Node *node) {
    Map seen = {0};
    ExprList exprs = {0};
    expr_collect(ir->arena, node->value, &seen, &exprs);
    if (node->element) {
        expr_collect(ir->arena, node->element, &seen, &exprs);
    }
    FOR_EACH (expr, exprs) {
        if ((*expr)->type == TYPE_F64) {
            return true;
        }
    }
    return false;
}

void refuse_missing_types(Context *context) {
    if (context->target->has_f64) {
        return;
    }
    Block nodes = graph_all_nodes(context->ir, context->graph);
    FOR_EACH (node, nodes) {
        if ((*node)->value && uses_f64(context->ir, *node)) {
            diagnose_error(context->diagnostics, (*node)->origin,
                           "'%s' is computed with f64, which %s does not have",
                           (*node)->result->name, context->target->name);
            diagnose_note(context->diagnostics, (Location){0}, "use f32, or another target");
            return;
        }
    }
}
