// Splits a long reducer with few results into partial results, which all cores can work on, and a
// short reducer over those. The chunks are fixed here, so the bits do not depend on the threads.
#include "passes/cost/cost.h"
#include "passes/simplify/simplify.h"

#include <math.h>

enum {
    // A node with this many elements for each core keeps them all busy as it is.
    AMPLE_ELEMENTS_PER_CORE = 16,
    // Operations in one chunk: a few microseconds, so that combining the chunks costs next to
    // nothing.
    CHUNK_OPERATIONS = 1 << 15,
    FEWEST_CHUNKS = 4,
};

typedef struct {
    Context *context;
    const Node *node;
    Block *output;
    Map done;
} Splitting;

// The terms in one chunk, or 0 if the reducer is better left whole.
static int64_t chunk_length(Ir *ir, const Expr *reducer) {
    const Poly *count = reducer->binders[0]->extent;
    bool gives_index = reducer->reducer == REDUCER_ARGMIN || reducer->reducer == REDUCER_ARGMAX;
    if (gives_index || !count || !poly_is_size(count)) {
        return 0;
    }
    double for_each_term = 1 + count_operations(ir, reducer->operands[1]);
    int64_t length = INT64_C(1) << ilogb(fmax(CHUNK_OPERATIONS / for_each_term, 1));
    return poly_estimate(count) >= (double)(FEWEST_CHUNKS * length) ? length : 0;
}

static const Expr *reduce_chunk(Ir *ir, const Expr *reducer, const Symbol *chunk, int64_t length) {
    const Symbol *whole = reducer->binders[0];
    const Poly *start = poly_scale(ir, poly_symbol(ir, chunk), length);
    const Poly *count =
        poly_apply(ir, OP_MIN, poly_constant(ir, length), poly_subtract(ir, whole->extent, start));
    const Symbol *index = symbol_index(ir, whole->name, count);
    const Expr *position = expr_poly(ir, poly_add(ir, start, poly_symbol(ir, index)));
    return expr_reduce(ir, reducer->reducer, index, expr_poly(ir, count),
                       expr_replace(ir, reducer->operands[1], whole, position));
}

static const Expr *split_reducer(Splitting *splitting, const Expr *reducer, int64_t length) {
    Ir *ir = splitting->context->ir;
    const Poly *chunk_count = poly_divide_up(ir, reducer->binders[0]->extent, length);
    // A reducer's count may be negative, and a shape may not.
    chunk_count = poly_apply(ir, OP_MAX, chunk_count, poly_constant(ir, 0));
    const Symbol *chunk = symbol_index(ir, "chunk", chunk_count);
    SymbolList indices = {0};
    PUSH(ir->arena, indices, chunk);
    FOR_EACH (index, splitting->node->indices) {
        PUSH(ir->arena, indices, *index);
    }
    const Node *partial = outline(ir, splitting->node, "partial", &indices,
                                  reduce_chunk(ir, reducer, chunk, length), splitting->output);
    splitting->context->counts[DID_SPLIT]++;
    return expr_reduce(ir, reducer->reducer, chunk, expr_poly(ir, chunk_count),
                       expr_element(ir, partial->result, indices.items));
}

static const Expr *split_outermost(void *opaque, const Expr *expr) {
    Splitting *splitting = opaque;
    const Expr *result = expr->has_loop ? map_get(&splitting->done, expr) : expr;
    if (result) {
        return result;
    }
    Ir *ir = splitting->context->ir;
    if (expr->binder_count > 0) {
        int64_t length = expr->op == OP_REDUCE ? chunk_length(ir, expr) : 0;
        result = length ? split_reducer(splitting, expr, length) : expr;
    } else {
        result = expr_map_operands(ir, expr, split_outermost, splitting, NULL);
    }
    map_put(ir->arena, &splitting->done, expr, result);
    return result;
}

static void split_in_node(Context *context, Node *node, Block *output) {
    if (node->kind == NODE_DEFINE && node->result->rank < MAX_RANK &&
        poly_estimate(tensor_element_count(context->ir, node->result)) <
            AMPLE_ELEMENTS_PER_CORE * context->target->cores) {
        Splitting splitting = {context, node, output, {0}};
        node->value = split_outermost(&splitting, node->value);
    }
    PUSH(context->ir->arena, *output, node);
}

void split_long_reducers(Context *context) {
    expand_nodes(context, split_in_node);
}
