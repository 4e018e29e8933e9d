// Puts several passes of a stencil's `repeat` into one, so that placement can fuse them and make
// one trip through memory for all. The passes that are left over get a repeat of their own.
#include "passes/simplify/simplify.h"

#include <math.h>

enum {
    // How far from its own place an element may read and still count as a stencil's.
    LONGEST_REACH = 4,
    // The halo of all the passes together, along one or two axes and along more. Tiles recompute
    // their halos, which beyond this costs more than the memory traffic that is saved.
    WIDEST_HALO = 10,
    WIDEST_SOLID_HALO = 3,
    MOST_NODES = 30, // in the new body, for the sake of compile time
};

typedef struct {
    double reach; // of one whole pass
    int axes;     // the most along which one node reaches
} Stencil;

// How far a subscript usually is from the index of its axis; infinite if it follows another.
static double reach_of(Ir *ir, const Node *node, const Expr *read, int axis) {
    const Poly *subscript = read_subscripts(read)[axis]->poly;
    if (subscript && poly_is_size(subscript)) {
        return 0;
    }
    if (!subscript || read->tensor->rank != node->indices.count ||
        subscript->symbols != symbols_only(ir, node->indices.items[axis])) {
        return INFINITY;
    }
    const Poly *own = poly_symbol(ir, node->indices.items[axis]);
    return fabs(poly_estimate(subscript) - poly_estimate(own));
}

static bool add_node(Ir *ir, const Node *node, const Map *changing, Stencil *stencil) {
    if (node->kind != NODE_DEFINE || node->value->has_loop) {
        return false;
    }
    double reach = 0;
    unsigned axes = 0;
    ExprList exprs = expr_subexpressions(ir->arena, node->value);
    FOR_EACH (expr, exprs) {
        const Tensor *tensor = (*expr)->tensor;
        for (int axis = 0; tensor && map_get(changing, tensor) && axis < tensor->rank; axis++) {
            double distance = reach_of(ir, node, *expr, axis);
            reach = fmax(reach, distance);
            axes |= (unsigned)(distance > 0) << axis;
        }
    }
    stencil->reach += reach;
    stencil->axes = (int)fmax(stencil->axes, __builtin_popcount(axes));
    return reach <= LONGEST_REACH;
}

// The most passes that are worth putting together.
static int64_t most_passes(Context *context, const Repeat *repeat) {
    Ir *ir = context->ir;
    Map changing = {0};
    double bytes = 0;
    FOR_EACH (carried, repeat->carried) {
        map_put(ir->arena, &changing, carried->current, carried);
        bytes += 2 * poly_estimate(tensor_bytes(ir, carried->current));
    }
    const Target *target = context->target;
    if (repeat->until || repeat->body.count == 0 ||
        bytes <= (double)(target->cores * target->cache_bytes)) {
        return 1;
    }
    Stencil stencil = {0};
    FOR_EACH (node, repeat->body) {
        if (!add_node(ir, *node, &changing, &stencil)) {
            return 1;
        }
        map_put(ir->arena, &changing, (*node)->result, *node);
    }
    double halo = stencil.axes > 2 ? WIDEST_SOLID_HALO : WIDEST_HALO;
    return (int64_t)fmin(halo / fmax(stencil.reach, 1), (double)MOST_NODES / repeat->body.count);
}

// A number that leaves no passes over is better, unless it is much smaller.
static int64_t passes_together(Context *context, const Repeat *repeat) {
    const Poly *count = repeat->counter->extent;
    int64_t most = (int64_t)fmin((double)most_passes(context, repeat), poly_estimate(count));
    int64_t fixed = 0;
    for (int64_t passes = most;
         poly_is_constant(count, &fixed) && 3 * passes > 2 * most && passes > 1; passes--) {
        if (fixed % passes == 0) {
            return passes;
        }
    }
    return most;
}

typedef struct {
    Context *context;
    Map tensors; // what stands for each tensor of the original body, in the pass being copied
} Copier;

static const Tensor *copy_of(const Copier *copier, const Tensor *tensor) {
    const Tensor *copy = map_get(&copier->tensors, tensor);
    return copy ? copy : tensor;
}

static const Tensor *tensor_like(Context *context, const Tensor *tensor) {
    return tensor_in_place_of(context, tensor, tensor->type);
}

static const Expr *read_copy(void *opaque, const Expr *read) {
    const Copier *copier = opaque;
    if (read->op != OP_READ) {
        return read;
    }
    return expr_read(copier->context->ir, copy_of(copier, read->tensor), read_subscripts(read),
                     read_guard(read), read->edge, read->site);
}

// Adds a pass to `copy`, which starts from the `next` values that it has so far.
static void copy_pass(Context *context, const Repeat *repeat, const Poly *counter, Repeat *copy) {
    Ir *ir = context->ir;
    Copier copier = {.context = context};
    for (int i = 0; i < repeat->carried.count; i++) {
        map_put(ir->arena, &copier.tensors, repeat->carried.items[i].current,
                copy->carried.items[i].next);
    }
    Rewriter rewriter = {.ir = ir, .rule = read_copy, .context = &copier};
    FOR_EACH (place, repeat->body) {
        const Node *original = *place;
        Node *node =
            node_create(ir, NODE_DEFINE, original->origin, tensor_like(context, original->result));
        Substitution renaming = {.ir = ir};
        substitution_bind(&renaming, repeat->counter, expr_poly(ir, counter));
        FOR_EACH (index, original->indices) {
            PUSH(ir->arena, node->indices, symbol_index(ir, (*index)->name, (*index)->extent));
            substitution_bind(&renaming, *index, expr_symbol(ir, LAST(node->indices)));
        }
        node->value = expr_rewrite(&rewriter, expr_substitute(&renaming, original->value));
        map_put(ir->arena, &copier.tensors, original->result, node->result);
        PUSH(ir->arena, copy->body, node);
    }
    for (int i = 0; i < repeat->carried.count; i++) {
        copy->carried.items[i].next = copy_of(&copier, repeat->carried.items[i].next);
    }
}

// Does `count` times `passes` of the original's passes, from number `first`.
static Node *copy_repeat(Context *context, const Node *original, const Poly *first,
                         const Poly *count, int64_t passes) {
    Ir *ir = context->ir;
    const Repeat *repeat = original->repeat;
    Node *node = node_create(ir, NODE_REPEAT, original->origin, NULL);
    node->repeat = NEW(ir->arena, Repeat);
    node->repeat->counter = symbol_counter(ir, repeat->counter->name, count);
    FOR_EACH (carried, repeat->carried) {
        const Tensor *current = tensor_like(context, carried->current);
        PUSH(ir->arena, node->repeat->carried,
             (Carried){carried->initial, current, current, carried->final});
    }
    first = poly_add(ir, first, poly_scale(ir, poly_symbol(ir, node->repeat->counter), passes));
    for (int64_t pass = 0; pass < passes; pass++) {
        copy_pass(context, repeat, poly_offset(ir, first, pass), node->repeat);
    }
    return node;
}

static void unroll_repeat(Context *context, const Node *node, int64_t passes, Block *output) {
    Ir *ir = context->ir;
    const Poly *count = node->repeat->counter->extent;
    const Poly *rounds = poly_apply(ir, OP_DIVIDE, count, poly_constant(ir, passes));
    const Poly *left = poly_apply(ir, OP_MODULO, count, poly_constant(ir, passes));
    Node *unrolled = copy_repeat(context, node, poly_constant(ir, 0), rounds, passes);
    PUSH(ir->arena, *output, unrolled);
    context->counts[DID_STEPS_JOINED]++;
    if (poly_equals(left, 0)) {
        return;
    }
    Node *rest = copy_repeat(context, node, poly_scale(ir, rounds, passes), left, 1);
    for (int i = 0; i < rest->repeat->carried.count; i++) {
        Carried *carried = &rest->repeat->carried.items[i];
        carried->initial = tensor_like(context, carried->final);
        unrolled->repeat->carried.items[i].final = carried->initial;
    }
    PUSH(ir->arena, *output, rest);
}

static void unroll_in_block(Context *context, Block *block) {
    Block output = {0};
    FOR_EACH (place, *block) {
        Node *node = *place;
        int64_t passes = 1;
        if (node->kind == NODE_REPEAT) {
            unroll_in_block(context, &node->repeat->body);
            passes = passes_together(context, node->repeat);
        }
        if (passes > 1) {
            unroll_repeat(context, node, passes, &output);
        } else {
            PUSH(context->ir->arena, output, node);
        }
    }
    *block = output;
}

void unroll_repeats(Context *context) {
    if (!target_has_groups(context->target)) {
        unroll_in_block(context, &context->graph->body);
    }
}
