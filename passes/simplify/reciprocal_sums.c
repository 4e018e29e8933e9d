// Where a whole row is divided by a sum, as in a softmax, multiplies it by the reciprocal instead.
// The language allows that of any division, but only a sum's last bit is unsure to begin with.
#include "passes/cost/measures.h"
#include "passes/simplify/simplify.h"

// A shorter row does not earn back the work on its sum.
enum { SHORTEST_ROW = 64 };

// The reciprocal of a sum past this, or under its inverse, could leave the normal numbers. So the
// sum and the row are first scaled by it, which is exact wherever the quotient is a normal number.
static const double EXTREME = 0x1p64;

typedef struct {
    Context *context;
    Map sums;            // the tensors that are nothing but a sum of f32
    const Symbol *along; // the index of the rows of the node at hand
} Inverting;

static const Expr *scale_for(Ir *ir, const Expr *sum) {
    const Expr *size = expr_unary(ir, OP_ABS, sum);
    const Expr *large = expr_real(ir, TYPE_F32, EXTREME);
    const Expr *small = expr_real(ir, TYPE_F32, 1 / EXTREME);
    return expr_select(
        ir, expr_binary(ir, OP_LESS, size, small), large,
        expr_select(ir, expr_binary(ir, OP_LESS, large, size), small, expr_real(ir, TYPE_F32, 1)));
}

// All but the two products is the same along the row, and so leaves its loop.
static const Expr *invert(void *opaque, const Expr *expr) {
    Inverting *inverting = opaque;
    Ir *ir = inverting->context->ir;
    const Expr *sum = expr->op == OP_DIVIDE ? expr->operands[1] : NULL;
    if (!sum || sum->op != OP_READ || !map_get(&inverting->sums, sum->tensor) ||
        expr_uses(sum, inverting->along) || !expr_uses(expr, inverting->along)) {
        return expr;
    }
    const Expr *scale = scale_for(ir, sum);
    const Expr *inverse = expr_binary(ir, OP_DIVIDE, expr_real(ir, TYPE_F32, 1),
                                      expr_binary(ir, OP_MULTIPLY, sum, scale));
    inverting->context->counts[DID_INVERTED]++;
    return expr_binary(ir, OP_MULTIPLY, expr_binary(ir, OP_MULTIPLY, expr->operands[0], scale),
                       inverse);
}

static void invert_in_node(Inverting *inverting, Node *node) {
    Ir *ir = inverting->context->ir;
    const Expr *value = node->value;
    if (value->op == OP_REDUCE && value->reducer == REDUCER_SUM && value->type == TYPE_F32) {
        map_put(ir->arena, &inverting->sums, node->result, node);
    }
    if (!value->has_loop && node->indices.count > 0 &&
        expected_count(LAST(node->indices)) >= SHORTEST_ROW) {
        inverting->along = LAST(node->indices);
        node->value = expr_rewrite(&(Rewriter){ir, invert, inverting, {0}}, value);
    }
}

// A GPU's kernels wait for memory, and not for its divisions.
void invert_sums(Context *context) {
    Inverting inverting = {.context = context};
    Block nodes = graph_all_nodes(context->ir, context->graph);
    FOR_EACH (node, nodes) {
        if ((*node)->kind == NODE_DEFINE && !target_has_groups(context->target)) {
            invert_in_node(&inverting, *node);
        }
    }
}
