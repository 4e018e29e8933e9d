// Where both factors of an integer contraction fit in 16 bits, puts two steps of its depth into
// each element, for a target that multiplies and adds such pairs in one instruction. Sums wrap
// alike in any grouping, so the result is the same.
#include "passes/cost/measures.h"
#include "passes/schedule/contraction.h"
#include "passes/simplify/simplify.h"

enum {
    HALF_BITS = 16,
    // A factor that serves fewer results than this is not worth a pass to pair it.
    FEWEST_USES = 8,
};

// The read that gives a factor its value unchanged, if `depth` runs through one whole axis of it.
static const Expr *pairable_read(const Expr *factor, const Symbol *depth) {
    while (factor->op == OP_CONVERT && type_is_integer(factor->operands[0]->type) &&
           range_contains(range_of_type(factor->type), factor->operands[0]->range)) {
        factor = factor->operands[0];
    }
    if (factor->op != OP_READ || !expr_is_true(read_guard(factor)) ||
        !range_contains(range_of_type(TYPE_I16), factor->range)) {
        return NULL;
    }
    int own = read_axis_of(factor, depth);
    for (int axis = 0; axis < factor->tensor->rank; axis++) {
        if (axis != own && expr_uses(read_subscripts(factor)[axis], depth)) {
            return NULL;
        }
    }
    return own >= 0 && factor->tensor->shape[own] == depth->extent ? factor : NULL;
}

// Element 2 * pair + half along an axis, or 0 past its end.
static const Expr *half_of_pair(Ir *ir, const Tensor *tensor, const Symbol *const *indices,
                                int axis, int half) {
    const Symbol *pair = indices[axis];
    const Poly *place = poly_offset(ir, poly_scale(ir, poly_symbol(ir, pair), 2), half);
    const Poly *length = tensor->shape[axis];
    const Expr *element =
        expr_replace(ir, expr_element(ir, tensor, indices), pair, expr_poly(ir, place));
    if (half == 0 || poly_scale(ir, pair->extent, 2) == length) {
        return expr_convert(ir, TYPE_I32, element);
    }
    const Expr *exists = expr_binary(ir, OP_LESS, expr_poly(ir, place), expr_poly(ir, length));
    element = expr_read(ir, tensor, read_subscripts(element), exists, EDGE_NONE, NULL);
    return expr_select(ir, exists, expr_convert(ir, TYPE_I32, element),
                       expr_integer(ir, TYPE_I32, 0));
}

// Gives the same read of a new tensor of pairs, at `pair`.
static const Expr *read_of_pairs(Ir *ir, const Node *owner, const Expr *read, const Symbol *depth,
                                 const Symbol *pair, Block *output) {
    const Tensor *tensor = read->tensor;
    int own = read_axis_of(read, depth);
    SymbolList indices = {NEW_ARRAY(ir->arena, const Symbol *, tensor->rank), tensor->rank,
                          tensor->rank};
    for (int axis = 0; axis < tensor->rank; axis++) {
        indices.items[axis] = axis == own ? pair : symbol_index(ir, "i", tensor->shape[axis]);
    }
    const Expr *low = expr_binary(ir, OP_AND, half_of_pair(ir, tensor, indices.items, own, 0),
                                  expr_integer(ir, TYPE_I32, (1 << HALF_BITS) - 1));
    const Expr *high = expr_binary(ir, OP_MULTIPLY, half_of_pair(ir, tensor, indices.items, own, 1),
                                   expr_integer(ir, TYPE_I32, 1 << HALF_BITS));
    const Node *node =
        outline(ir, owner, "pairs", &indices, expr_binary(ir, OP_OR, low, high), output);
    const Expr *moved = expr_replace(ir, read, depth, expr_symbol(ir, pair));
    return expr_read(ir, node->result, read_subscripts(moved), read_guard(read), EDGE_NONE, NULL);
}

// Takes the innermost of a contraction's sums.
static const Expr *in_pairs(Context *context, const Node *owner, const Expr *sum, Block *output) {
    Ir *ir = context->ir;
    const Expr *term = sum->operands[1];
    if (term->op == OP_REDUCE) {
        const Expr *operands[] = {sum->operands[0], in_pairs(context, owner, term, output)};
        return expr_rebuild(ir, sum, operands, NULL);
    }
    const Symbol *depth = sum->binders[0];
    const Expr *a = pairable_read(term->operands[0], depth);
    const Expr *b = pairable_read(term->operands[1], depth);
    if (!a || !b) {
        return sum;
    }
    const Symbol *pair = symbol_index(ir, depth->name, poly_divide_up(ir, depth->extent, 2));
    a = read_of_pairs(ir, owner, a, depth, pair, output);
    b = read_of_pairs(ir, owner, b, depth, pair, output);
    context->counts[DID_PAIRED]++;
    return expr_reduce(ir, REDUCER_SUM, pair, expr_poly(ir, pair->extent),
                       expr_binary(ir, OP_PAIR_PRODUCT, a, b));
}

static void pair_in_node(Context *context, Node *node, Block *output) {
    Ir *ir = context->ir;
    ContractionList contractions = node_contractions(ir, node);
    FOR_EACH (contraction, contractions) {
        if (contraction->sum->type == TYPE_I32 &&
            expected_points(&contraction->sides[SIDE_ROWS]) >= FEWEST_USES &&
            expected_points(&contraction->sides[SIDE_COLUMNS]) >= FEWEST_USES) {
            Map sums = {0};
            map_put(ir->arena, &sums, contraction->sum,
                    in_pairs(context, node, contraction->sum, output));
            node->value = expr_replace_all(ir, node->value, &sums);
        }
    }
    PUSH(ir->arena, *output, node);
}

void pair_products(Context *context) {
    if (context->target->has_pair_products) {
        expand_nodes(context, pair_in_node);
    }
}
