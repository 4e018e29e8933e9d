// Refuses a graph that needs more of f64 than the target has.
#include "passes/simplify/simplify.h"

static bool is_missing(const Target *target, const Expr *expr) {
    bool is_function =
        expr->op == OP_FMA || (opcode_is(expr->op, APPROXIMATE) && expr->op != OP_RSQRT);
    return expr->type == TYPE_F64 && (!target->has_f64 || is_function);
}

static const Expr *find_missing(Context *context, const Node *node) {
    Map seen = {0};
    ExprList exprs = {0};
    expr_collect(context->ir->arena, node->value, &seen, &exprs);
    if (node->element) {
        expr_collect(context->ir->arena, node->element, &seen, &exprs);
    }
    FOR_EACH (expr, exprs) {
        if (is_missing(context->target, *expr)) {
            return *expr;
        }
    }
    return NULL;
}

void refuse_missing_types(Context *context) {
    const Target *target = context->target;
    if (target->has_f64_functions) {
        return;
    }
    Block nodes = graph_all_nodes(context->ir, context->graph);
    FOR_EACH (node, nodes) {
        const Expr *missing = (*node)->value ? find_missing(context, *node) : NULL;
        if (missing) {
            diagnose_error(context->diagnostics, (*node)->origin,
                           "'%s' is computed with %s%sf64, which %s does not have",
                           (*node)->result->name,
                           target->has_f64 ? opcode_facts(missing->op)->spelling : "",
                           target->has_f64 ? " of " : "", target->name);
            diagnose_note(context->diagnostics, (Location){0}, "use f32, or another target");
            return;
        }
    }
}
