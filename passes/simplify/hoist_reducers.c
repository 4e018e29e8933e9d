// Gives a node of its own to each reducer that would otherwise be computed again for every value
// of an index that it does not use, as the sum is in `y[r, c] = x[r, c] / sum[k](x[r, k])`. Costly
// arithmetic that every row would repeat, such as a resampling's positions, becomes a table
// likewise.
#include "passes/cost/measures.h"
#include "passes/simplify/simplify.h"

enum {
    // A table has to serve this many rows, and to save a division or more for each element.
    FEWEST_TABLE_USES = 16,
    FEWEST_TABLE_OPERATIONS = 8,
};

// One loop nest of a node: its own indices, and then those of the reducers entered so far.
typedef struct {
    Context *context;
    const Node *node;
    Block *output;
    // The read that stands for a reducer, in any of the node's nests that reach it alike.
    Table *hoisted;
    SymbolList indices;
    Map done;
} Nesting;

static const Expr *hoist_from_term(Nesting *nesting, const Expr *reducer);
static ExprTransform hoist;

static bool has_extent(const SymbolList *indices, const Poly *extent) {
    FOR_EACH (index, *indices) {
        if ((*index)->extent == extent) {
            return true;
        }
    }
    return false;
}

// 1 if the loops that an expression leaves would have reached it, and 0 if one of them is empty.
static const Poly *reached_count(Nesting *nesting, const Expr *expr, const SymbolList *kept) {
    Ir *ir = nesting->context->ir;
    const Poly *own_count = expr->op == OP_REDUCE ? expr->operands[0]->poly : NULL;
    const Poly *reached = poly_constant(ir, 1);
    FOR_EACH (index, nesting->indices) {
        const Poly *extent = (*index)->extent;
        if (extent != own_count && !has_extent(kept, extent)) {
            const Poly *is_entered = range_contains((Range){0, 1}, extent->range)
                                         ? extent
                                         : poly_apply(ir, OP_LESS, poly_constant(ir, 0), extent);
            reached = poly_apply(ir, OP_MIN, reached, is_entered);
        }
    }
    return reached;
}

// Finds the indices that an expression uses. False if it uses anything else that varies.
static bool find_used_indices(Nesting *nesting, const Expr *expr, SymbolList *used) {
    int unmatched = 0;
    for (int i = 0; i < expr->symbols->count; i++) {
        unmatched += expr->symbols->items[i]->kind != SYMBOL_COUNTER;
    }
    FOR_EACH (index, nesting->indices) {
        if (expr_uses(expr, *index)) {
            PUSH(nesting->context->ir->arena, *used, *index);
            unmatched--;
        }
    }
    return unmatched == 0;
}

static Nesting nesting_over(const Nesting *outer, SymbolList indices) {
    return (Nesting){outer->context, outer->node, outer->output, outer->hoisted, indices, {0}};
}

// Its reads are only known to be inside if it is reached, so it gets an axis that is empty if not.
static const Expr *give_node(Nesting *nesting, const Expr *expr, SymbolList kept,
                             const Poly *reached) {
    Ir *ir = nesting->context->ir;
    const Symbol *once = symbol_index(ir, "once", reached);
    if (!poly_equals(reached, 1)) {
        PUSH(ir->arena, kept, once);
    }
    Nesting own = nesting_over(nesting, kept);
    bool is_reducer = expr->op == OP_REDUCE;
    const Node *node =
        outline(ir, nesting->node, is_reducer ? reducer_name(expr->reducer) : "table", &kept,
                is_reducer ? hoist_from_term(&own, expr) : expr, nesting->output);
    nesting->context->counts[is_reducer ? DID_HOISTED : DID_TABULATED]++;
    return expr_replace(ir, expr_element(ir, node->result, kept.items), once,
                        expr_integer(ir, TYPE_I64, 0));
}

// Gives null if the reducer has to stay.
static const Expr *hoist_reducer(Nesting *nesting, const Expr *reducer) {
    SymbolList kept = {0};
    if (!find_used_indices(nesting, reducer, &kept) || kept.count == nesting->indices.count ||
        kept.count >= MAX_RANK) {
        return NULL;
    }
    const Poly *reached = reached_count(nesting, reducer, &kept);
    const void *key[] = {reducer, reached};
    const Expr *read = table_get(nesting->hoisted, (const void *)key, sizeof key);
    if (!read) {
        read = give_node(nesting, reducer, kept, reached);
        table_put(nesting->context->ir->arena, nesting->hoisted, (const void *)key, sizeof key,
                  read);
    }
    return read;
}

static const Expr *hoist_from_term(Nesting *nesting, const Expr *reducer) {
    Ir *ir = nesting->context->ir;
    const Poly *extent = reducer->binders[0]->extent;
    if (!extent || !poly_is_size(extent) || extent->range.low < 0) {
        return reducer;
    }
    Nesting inner = nesting_over(nesting, (SymbolList){0});
    FOR_EACH (index, nesting->indices) {
        PUSH(ir->arena, inner.indices, *index);
    }
    PUSH(ir->arena, inner.indices, reducer->binders[0]);
    const Expr *operands[] = {reducer->operands[0], hoist(&inner, reducer->operands[1])};
    return expr_rebuild(ir, reducer, operands, NULL);
}

static const Expr *hoist(void *opaque, const Expr *expr) {
    Nesting *nesting = opaque;
    // Whether the body of a LOOP is ever reached cannot be said in sizes.
    if (!expr->has_loop || expr->op == OP_LOOP) {
        return expr;
    }
    const Expr *result = map_get(&nesting->done, expr);
    if (!result && expr->op == OP_REDUCE) {
        result = hoist_reducer(nesting, expr);
        result = result ? result : hoist_from_term(nesting, expr);
    } else if (!result) {
        result = expr_map_operands(nesting->context->ir, expr, hoist, nesting, NULL);
    }
    map_put(nesting->context->ir->arena, &nesting->done, expr, result);
    return result;
}

static void hoist_from_node(Context *context, Node *node, Block *output) {
    if (node->value) {
        Table hoisted = {0};
        Nesting nesting = {context, node, output, &hoisted, node->indices, {0}};
        node->value = hoist(&nesting, node->value);
        if (node->element) {
            node->element = expr_map_operands(context->ir, node->element, hoist, &nesting, NULL);
        }
    }
    PUSH(context->ir->arena, *output, node);
}

void hoist_reducers(Context *context) {
    expand_nodes(context, hoist_from_node);
}

// What only inner loops would repeat, the back end moves out of them by itself. A polynomial stays,
// as subscripts have to remain transparent.
static bool is_worth_a_table(Nesting *nesting, const Expr *expr, SymbolList *kept) {
    if (expr->has_loop || expr->has_check || expr->poly || expr->op == OP_READ ||
        !find_used_indices(nesting, expr, kept) || kept->count == 0) {
        return false;
    }
    double uses = 1;
    for (const Symbol **index = nesting->indices.items; *index != LAST(*kept); index++) {
        uses *= expr_uses(expr, *index) ? 1 : expected_count(*index);
    }
    return uses >= FEWEST_TABLE_USES &&
           count_operations(nesting->context->ir, expr) >= FEWEST_TABLE_OPERATIONS;
}

static const Expr *tabulate(void *opaque, const Expr *expr) {
    Nesting *nesting = opaque;
    const Expr *result = expr->binder_count > 0 ? expr : map_get(&nesting->done, expr);
    if (!result) {
        SymbolList kept = {0};
        result = is_worth_a_table(nesting, expr, &kept)
                     ? give_node(nesting, expr, kept, reached_count(nesting, expr, &kept))
                     : expr_map_operands(nesting->context->ir, expr, tabulate, nesting, NULL);
        map_put(nesting->context->ir->arena, &nesting->done, expr, result);
    }
    return result;
}

static void tabulate_in_node(Context *context, Node *node, Block *output) {
    if (node->kind == NODE_DEFINE && node->indices.count > 1) {
        Nesting nesting = {context, node, output, .indices = node->indices};
        node->value = tabulate(&nesting, node->value);
    }
    PUSH(context->ir->arena, *output, node);
}

// On a GPU, a table would cost a dispatch to save arithmetic that memory hides.
void tabulate_invariants(Context *context) {
    if (!target_has_groups(context->target)) {
        expand_nodes(context, tabulate_in_node);
    }
}
