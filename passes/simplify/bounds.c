// Turns edge modes and subscript checks into arithmetic on subscripts and guards, keeping only what
// cannot be proven. Afterwards every read is plain, and inside its tensor wherever its guard holds.
#include "passes/simplify/simplify.h"
#include "passes/simplify/subscripts.h"

static const Expr *bring_inside(Ir *ir, EdgeMode edge, const Expr *subscript, const Poly *extent) {
    const Poly *last = poly_offset(ir, extent, -1);
    if (edge == EDGE_CLAMP) {
        const Expr *raised = expr_binary(ir, OP_MAX, subscript, expr_integer(ir, TYPE_I64, 0));
        return expr_binary(ir, OP_MIN, raised, expr_poly(ir, last));
    }
    if (edge == EDGE_WRAP) {
        return expr_binary(ir, OP_MODULO, subscript, expr_poly(ir, extent));
    }
    // With one element the period is 0, and so is anything modulo that.
    const Expr *period = expr_poly(ir, poly_scale(ir, last, 2));
    const Expr *phase = expr_binary(ir, OP_MODULO, subscript, period);
    return expr_binary(ir, OP_MIN, phase, expr_binary(ir, OP_SUBTRACT, period, phase));
}

// Gives the condition for the read to be inside, and the subscripts that it is to use.
static const Expr *resolve_edges(Ir *ir, const Expr *read, const Facts *facts,
                                 const Expr **subscripts) {
    const Expr *inside = expr_bool(ir, true);
    bool redirects = read->edge != EDGE_NONE && read->edge != EDGE_ZERO;
    for (int axis = 0; axis < read->tensor->rank; axis++) {
        const Poly *extent = read->tensor->shape[axis];
        subscripts[axis] = read_subscripts(read)[axis];
        const Expr *condition = condition_inside(ir, subscripts[axis], extent, facts);
        if (redirects && !expr_is_true(condition)) {
            subscripts[axis] = bring_inside(ir, read->edge, subscripts[axis], extent);
            condition = condition_inside(ir, expr_integer(ir, TYPE_I64, 0), extent, facts);
        }
        inside = expr_binary(ir, OP_AND, inside, condition);
    }
    return inside;
}

static const Expr *read_when_guarded(Context *context, const Expr *read) {
    Ir *ir = context->ir;
    const Expr *guard = read_guard(read);
    const Expr *subscripts[MAX_RANK] = {0};
    Facts facts = facts_at_read(ir, read, guard);
    const Expr *inside = resolve_edges(ir, read, &facts, subscripts);
    if (read->site) {
        context->counts[DID_CHECK_PROVEN] += expr_is_true(inside);
        guard = expr_check(ir, guard, inside, read->site);
    } else if (read->edge == EDGE_ZERO) {
        guard = expr_binary(ir, OP_AND, guard, inside);
    }
    const Expr *plain = expr_read(ir, read->tensor, subscripts, guard, EDGE_NONE, NULL);
    return read->edge == EDGE_ZERO ? expr_select(ir, inside, plain, expr_integer(ir, read->type, 0))
                                   : plain;
}

// A read that is safe without its guard loses it, so it needs no mask and is shared with its twins.
static const Expr *make_read_explicit(void *opaque, const Expr *read) {
    Context *context = opaque;
    if (read->op != OP_READ || (expr_is_true(read_guard(read)) && !read->site && !read->edge)) {
        return read;
    }
    Ir *ir = context->ir;
    const Expr *always = expr_bool(ir, true);
    const Expr *subscripts[MAX_RANK] = {0};
    Facts facts = facts_at_read(ir, read, always);
    if (!expr_is_true(resolve_edges(ir, read, &facts, subscripts))) {
        return read_when_guarded(context, read);
    }
    context->counts[DID_CHECK_PROVEN] += read->site != NULL;
    return expr_read(ir, read->tensor, subscripts, always, EDGE_NONE, NULL);
}

void make_bounds_explicit(Context *context) {
    rewrite_graph(context, make_read_explicit);
    Block nodes = graph_all_nodes(context->ir, context->graph);
    FOR_EACH (node, nodes) {
        if ((*node)->element) {
            (*node)->element = read_when_guarded(context, (*node)->element);
        }
    }
}
