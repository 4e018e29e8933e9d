// Cuts a long scan with few rows into chunks that run side by side. A first pass sums up what each
// chunk does to the state, a short scan over those finds the state at each chunk's start, and then
// the chunks are scanned from there.
#include "passes/cost/cost.h"
#include "passes/lower/reduction.h"
#include "passes/parallel/chunks.h"
#include "passes/parallel/parallel.h"
#include "passes/parallel/steps.h"

enum {
    // On a GPU: the fewest steps in a chunk, and the most chunks of a row for each multiprocessor.
    // Both keep the scan over the chunks, which is serial, about as short as one of them.
    SHORTEST_GPU_CHUNK = 256,
    GPU_CHUNKS_PER_CORE = 32,
};

typedef struct {
    Context *context;
    const Node *node;
    const Expr *scan;
    int axis;
    Block *output;
    Chunks chunks;
    // Over all chunks but the last, which are whole; and the node's indices with it for the scan's.
    const Symbol *chunk;
    SymbolList indices;
} Splitting;

// A read of a new tensor that holds this value for each whole chunk.
static const Expr *summary(const Splitting *splitting, const char *role, const Expr *value) {
    Ir *ir = splitting->context->ir;
    const Node *node =
        outline(ir, splitting->node, role, &splitting->indices, value, splitting->output);
    keep_parallel(splitting->context, node, "it sums up each chunk of a scan with few rows");
    return expr_element(ir, node->result, splitting->indices.items);
}

static const Expr *within_chunk(const Splitting *splitting, const Expr *expr, const Symbol *step) {
    Ir *ir = splitting->context->ir;
    const Poly *start = chunk_start(ir, splitting->chunks, splitting->chunk);
    return expr_replace(ir, expr, splitting->scan->symbol,
                        expr_poly(ir, poly_add(ir, start, poly_symbol(ir, step))));
}

static const Expr *reduce_over_chunk(const Splitting *splitting, Reducer reducer,
                                     const Expr *term) {
    Ir *ir = splitting->context->ir;
    const Symbol *step = symbol_index(ir, splitting->scan->symbol->name, splitting->chunks.length);
    return expr_reduce(ir, reducer, step, expr_poly(ir, step->extent),
                       within_chunk(splitting, term, step));
}

// The state after the first `count` steps of the chunk.
static const Expr *run_chunk(const Splitting *splitting, const Expr *initial, const Expr *count) {
    Ir *ir = splitting->context->ir;
    States states = expr_states(splitting->scan);
    const Symbol *state = symbol_state(ir, states.symbols[0]->name, splitting->scan->type);
    const Symbol *pass = symbol_index(ir, splitting->scan->symbol->name, count->poly);
    const Expr *step = expr_replace(ir, within_chunk(splitting, states.steps[0], pass),
                                    states.symbols[0], expr_symbol(ir, state));
    const Expr *loop =
        expr_loop(ir, pass, count, (States){1, &state, &initial, &step}, expr_bool(ir, false));
    return expr_loop_result(ir, loop, 0);
}

// Whether a float is this zero, and not the other.
static const Expr *is_zero_of_sign(Ir *ir, const Expr *value, double zero) {
    Type bits = type_for((Range){-1, 0}, type_bytes(value->type));
    return expr_binary(ir, OP_EQUAL, expr_cast(ir, OP_BITCAST, bits, value),
                       expr_cast(ir, OP_BITCAST, bits, expr_real(ir, value->type, zero)));
}

// A reducer's sum is never -0, but a state of -0 stays so for as long as the terms are.
static const Expr *with_sign_of_zero(const Splitting *splitting, const Expr *sum) {
    Ir *ir = splitting->context->ir;
    const Expr *negative_zero = expr_real(ir, sum->type, -0.0);
    const Expr *initial = expr_states(splitting->scan).initial[0];
    if (initial->op == OP_CONSTANT && initial != negative_zero) {
        return sum;
    }
    const Expr *stays = reduce_over_chunk(
        splitting, REDUCER_ALL, is_zero_of_sign(ir, scan_term(ir, splitting->scan), -0.0));
    return expr_select(ir, is_zero_of_sign(ir, sum, 0.0),
                       expr_select(ir, stays, negative_zero, sum), sum);
}

static const Expr *after_combining_chunk(const Splitting *splitting, const Expr *state) {
    Ir *ir = splitting->context->ir;
    Opcode op = scan_combining_op(splitting->scan);
    bool has_reducer = op != OP_XOR && (state->type == TYPE_BOOL || !opcode_is(op, ON_BOOLS));
    const Expr *total =
        has_reducer ? reduce_over_chunk(splitting, reducer_for(op), scan_term(ir, splitting->scan))
                    : run_chunk(splitting, identity_of(ir, op, state->type),
                                expr_poly(ir, splitting->chunks.length));
    if (op == OP_ADD && type_is_float(state->type)) {
        total = with_sign_of_zero(splitting, total);
    }
    return expr_binary(ir, op, state, summary(splitting, "total", total));
}

// Integers wrap alike in any grouping. In floats, a factor above 1 could magnify a rounding error
// or overflow where the steps themselves cancel, and one that has shrunk to 0 would turn an
// infinite state into NaN. So a chunk with the first, or with no finite result, is run step by
// step. So is one that ends at zero, whose sign the sum would lose, unless it began at +0 as its
// total did.
static const Expr *after_linear_chunk(const Splitting *splitting, const Expr *state) {
    Ir *ir = splitting->context->ir;
    Type type = state->type;
    const Expr *length = expr_poly(ir, splitting->chunks.length);
    const Expr *factor = scan_factor(ir, splitting->scan);
    if (type_is_float(type)) {
        const Expr *grows =
            expr_binary(ir, OP_LESS, expr_integer(ir, type, 1), expr_unary(ir, OP_ABS, factor));
        factor = expr_select(ir, grows, expr_real(ir, type, __builtin_nan("")), factor);
    }
    const Expr *gain =
        summary(splitting, "gain", reduce_over_chunk(splitting, REDUCER_PROD, factor));
    const Expr *total =
        summary(splitting, "total", run_chunk(splitting, expr_integer(ir, type, 0), length));
    const Expr *after = expr_binary(ir, OP_ADD, expr_binary(ir, OP_MULTIPLY, gain, state), total);
    if (!type_is_float(type)) {
        return after;
    }
    const Expr *is_unsafe =
        expr_binary(ir, OP_OR, expr_unary(ir, OP_ISNAN, after), expr_unary(ir, OP_ISINF, after));
    is_unsafe = expr_binary(ir, OP_OR, is_unsafe,
                            expr_binary(ir, OP_EQUAL, after, expr_integer(ir, type, 0)));
    const Expr *is_total = is_zero_of_sign(ir, state, 0.0);
    is_unsafe = expr_binary(ir, OP_AND, is_unsafe, expr_unary(ir, OP_NOT, is_total));
    after = expr_select(ir, is_total, total, after);
    return run_chunk(splitting, expr_select(ir, is_unsafe, state, after),
                     expr_select(ir, is_unsafe, length, expr_integer(ir, TYPE_I64, 0)));
}

// The state at the end of each whole chunk.
static const Tensor *scan_over_chunks(const Splitting *splitting) {
    Ir *ir = splitting->context->ir;
    States states = expr_states(splitting->scan);
    const Symbol *symbol = symbol_state(ir, states.symbols[0]->name, splitting->scan->type);
    const Expr *state = expr_symbol(ir, symbol);
    const Expr *step = scan_combining_op(splitting->scan) == OP_NONE
                           ? after_linear_chunk(splitting, state)
                           : after_combining_chunk(splitting, state);
    const Expr *scan = expr_scan(ir, splitting->chunk, (States){1, &symbol, states.initial, &step});
    Node *node =
        outline(ir, splitting->node, "carry", &splitting->indices, scan, splitting->output);
    node->kind = NODE_SCAN;
    return node->result;
}

static const Expr *state_at_start(const Splitting *splitting, const Tensor *carries,
                                  const Symbol *chunk) {
    Ir *ir = splitting->context->ir;
    const Expr *ends = expr_element(ir, carries, splitting->indices.items);
    const Expr *before = expr_replace(ir, ends, splitting->chunk,
                                      expr_poly(ir, poly_offset(ir, poly_symbol(ir, chunk), -1)));
    const Expr *follows =
        expr_binary(ir, OP_LESS, expr_integer(ir, TYPE_I64, 0), expr_symbol(ir, chunk));
    return expr_select(ir, follows,
                       expr_read(ir, carries, read_subscripts(before), follows, EDGE_NONE, NULL),
                       expr_states(splitting->scan).initial[0]);
}

static const Expr *converted_like(Ir *ir, const Expr *value, const Expr *scan) {
    return value->op == OP_CONVERT
               ? expr_convert(ir, value->type, converted_like(ir, value->operands[0], scan))
               : scan;
}

// Steps past the end repeat the last one's reads, and store nothing.
static void scan_each_chunk(const Splitting *splitting, const Tensor *carries, Node *node) {
    Ir *ir = splitting->context->ir;
    Chunks chunks = splitting->chunks;
    const Symbol *along = splitting->scan->symbol;
    const Symbol *chunk = symbol_index(ir, "chunk", chunks.count);
    const Symbol *step =
        symbol_index(ir, along->name, poly_apply(ir, OP_MIN, chunks.length, chunks.total));
    const Poly *position = poly_add(ir, chunk_start(ir, chunks, chunk), poly_symbol(ir, step));
    const Poly *inside = poly_apply(ir, OP_MIN, position, poly_offset(ir, chunks.total, -1));
    const Expr *is_inside = inside == position ? expr_bool(ir, true)
                                               : expr_binary(ir, OP_LESS, expr_poly(ir, position),
                                                             expr_poly(ir, chunks.total));

    States states = expr_states(splitting->scan);
    const Expr *initial = state_at_start(splitting, carries, chunk);
    const Expr *next = expr_replace(ir, states.steps[0], along, expr_poly(ir, inside));
    const Expr *element = expr_replace(ir, expr_element(ir, node->result, node->indices.items),
                                       along, expr_poly(ir, position));
    node->value = converted_like(ir, node->value,
                                 expr_scan(ir, step, (States){1, states.symbols, &initial, &next}));
    node->element =
        expr_read(ir, node->result, read_subscripts(element), is_inside, EDGE_NONE, NULL);
    node->chunk = chunk;
    node->indices = with_index(ir->arena, &node->indices, splitting->axis, chunk);
    node->indices.items[splitting->axis + 1] = step;
}

// The rows, or chunks of rows, that fill the target.
static int64_t ample_rows(const Splitting *splitting) {
    const Target *target = splitting->context->target;
    if (!target_has_groups(target)) {
        return AMPLE_TASKS_PER_CORE * target->cores / 2;
    }
    bool takes_subgroup = splitting->axis == splitting->node->indices.count - 1 &&
                          scan_combining_op(splitting->scan) != OP_NONE;
    return ample_threads(target) / (takes_subgroup ? target->subgroup_threads : 1);
}

// A GPU takes no hint of a short scan on trust, as one thread is so much slower than all of them.
static bool choose_chunks(Splitting *splitting) {
    Ir *ir = splitting->context->ir;
    const Target *target = splitting->context->target;
    SymbolList across = {0};
    FOR_EACH (index, splitting->node->indices) {
        if (*index != splitting->scan->symbol) {
            PUSH(ir->arena, across, *index);
        }
    }
    const Poly *total = splitting->scan->symbol->extent;
    const Poly *most = poly_apply(ir, OP_DIVIDE, poly_constant(ir, ample_rows(splitting)),
                                  indices_point_count(ir, &across));
    if (target_has_groups(target)) {
        int64_t limit = (int64_t)GPU_CHUNKS_PER_CORE * target->cores;
        splitting->chunks = chunks_between(ir, total, SHORTEST_GPU_CHUNK, at_most(ir, most, limit));
        return total->range.high >= INT64_C(2) * SHORTEST_GPU_CHUNK &&
               (poly_estimate(most) > 1 || most->lacks_hint);
    }
    double each_step = 1 + count_operations(ir, expr_states(splitting->scan).steps[0]);
    splitting->chunks = chunks_between(ir, total, steps_for(CHUNK_OPERATIONS, each_step), most);
    return poly_estimate(most) > 1 &&
           (poly_estimate(splitting->chunks.count) > 1 || total->lacks_hint);
}

static void split_scan(Splitting *splitting, Node *node) {
    Ir *ir = splitting->context->ir;
    const Poly *count = splitting->chunks.count;
    // Written so that it is not expected to be 0, which would leave the cost model no guidance.
    const Poly *whole_chunks =
        poly_multiply(ir, at_least(ir, poly_offset(ir, count, -1), 1), exceeds(ir, count, 1));
    splitting->chunk = symbol_index(ir, "chunk", whole_chunks);
    FOR_EACH (index, node->indices) {
        PUSH(ir->arena, splitting->indices,
             *index == splitting->scan->symbol ? splitting->chunk : *index);
    }
    scan_each_chunk(splitting, scan_over_chunks(splitting), node);
    keep_parallel(splitting->context, node, "it has few rows, so their chunks are scanned apart");
    splitting->context->counts[DID_SCAN_SPLIT]++;
}

static void split_if_long(Context *context, Node *node, Block *output) {
    const Expr *scan = node->kind == NODE_SCAN ? scan_of(node->value) : NULL;
    if (scan && (scan_combining_op(scan) != OP_NONE || scan_factor(context->ir, scan))) {
        Splitting splitting = {.context = context, .node = node, .scan = scan, .output = output};
        while (node->indices.items[splitting.axis] != scan->symbol) {
            splitting.axis++;
        }
        if (choose_chunks(&splitting)) {
            split_scan(&splitting, node);
        }
    }
    PUSH(context->ir->arena, *output, node);
}

void split_long_scans(Context *context) {
    expand_nodes(context, split_if_long);
}
