// Computes `rsqrt` from the machine's estimate where the argument cannot be 0 or subnormal, as a
// softened distance cannot. Elsewhere, mending those cases costs more than the estimate saves.
// This is settled before any tensor is inlined, so that all readers of an element see the same
// bits.
#include "passes/simplify/simplify.h"

#include <float.h>

// What is known of an f32 that is not NaN.
typedef enum { ANY_VALUE, NOT_NEGATIVE, POSITIVE_NORMAL } Lowest;

typedef struct {
    Context *context;
    Map lowest; // by expression or tensor
} Roots;

static Lowest lowest_of(const Roots *roots, const void *key) {
    const Lowest *lowest = map_get(&roots->lowest, key);
    return lowest ? *lowest : ANY_VALUE;
}

static Lowest lowest_of_product(const Roots *roots, const Expr *a, const Expr *b) {
    return a == b || (lowest_of(roots, a) && lowest_of(roots, b)) ? NOT_NEGATIVE : ANY_VALUE;
}

static Lowest higher(Lowest a, Lowest b) {
    return a > b ? a : b;
}

static Lowest lowest_of_sum(Lowest a, Lowest b) {
    return a && b ? higher(a, b) : ANY_VALUE;
}

static Lowest derive_lowest(const Roots *roots, const Expr *expr) {
    const Expr *const *operands = expr->operands;
    switch (expr->op) {
    case OP_CONSTANT: {
        double value = bits_to_real(TYPE_F32, expr->bits);
        return value >= FLT_MIN ? POSITIVE_NORMAL : value >= 0 ? NOT_NEGATIVE : ANY_VALUE;
    }
    case OP_READ:
        return lowest_of(roots, expr->tensor);
    case OP_ABS:
        return NOT_NEGATIVE;
    case OP_MULTIPLY:
        return lowest_of_product(roots, operands[0], operands[1]);
    case OP_ADD:
        return lowest_of_sum(lowest_of(roots, operands[0]), lowest_of(roots, operands[1]));
    case OP_MAX:
        return higher(lowest_of(roots, operands[0]), lowest_of(roots, operands[1]));
    case OP_REDUCE:
        return expr->reducer == REDUCER_SUM && lowest_of(roots, operands[1]) ? NOT_NEGATIVE
                                                                             : ANY_VALUE;
    default:
        return ANY_VALUE;
    }
}

// With h = x y^2 - 1, the root is y (1 - h / 2 + 3 h^2 / 8 - ...). Stopping at h / 2, as a Newton
// step does, could leave more than 4 ULP. The estimate for infinity is 0, and has to stay so.
static const Expr *refined_estimate(Ir *ir, const Expr *x) {
    const Expr *largest = expr_real(ir, TYPE_F32, FLT_MAX);
    const Expr *y = expr_unary(ir, OP_RSQRT_ESTIMATE, x);
    const Expr *root = expr_binary(ir, OP_MULTIPLY, expr_binary(ir, OP_MIN, x, largest), y);
    const Expr *h = expr_fma(ir, root, y, expr_real(ir, TYPE_F32, -1));
    const Expr *series =
        expr_fma(ir, h, expr_real(ir, TYPE_F32, 3.0 / 8), expr_real(ir, TYPE_F32, -0.5));
    return expr_fma(ir, expr_binary(ir, OP_MULTIPLY, y, h), series, y);
}

static const Expr *visit(void *opaque, const Expr *expr) {
    Roots *roots = opaque;
    Ir *ir = roots->context->ir;
    if (expr->op == OP_RSQRT && lowest_of(roots, expr->operands[0]) == POSITIVE_NORMAL) {
        roots->context->counts[DID_ESTIMATED]++;
        return refined_estimate(ir, expr->operands[0]);
    }
    Lowest lowest = expr->type == TYPE_F32 ? derive_lowest(roots, expr) : ANY_VALUE;
    if (lowest != ANY_VALUE) {
        map_put(ir->arena, &roots->lowest, expr, arena_copy(ir->arena, &lowest, sizeof lowest));
    }
    return expr;
}

void estimate_reciprocal_roots(Context *context) {
    if (!context->target->has_rsqrt_estimate) {
        return;
    }
    Roots roots = {.context = context};
    Rewriter rewriter = {.ir = context->ir, .rule = visit, .context = &roots};
    Block nodes = graph_all_nodes(context->ir, context->graph);
    FOR_EACH (node, nodes) {
        rewrite_node(&rewriter, *node);
        if ((*node)->kind == NODE_DEFINE) {
            map_put(context->ir->arena, &roots.lowest, (*node)->result,
                    map_get(&roots.lowest, (*node)->value));
        }
    }
}
