// Gives a node of its own to each factor of a contraction that is more than a read. A register
// block takes one of its factors an element at a time, so any arithmetic in that one would be
// scalar, and done again for each panel. Where both factors are read down their columns, one gets a
// node that transposes it. Placement inlines a node again wherever that is cheaper.
#include "ir/prove.h"
#include "passes/cost/measures.h"
#include "passes/schedule/contraction.h"
#include "passes/simplify/simplify.h"

enum {
    // A factor that serves fewer results than this is not worth a pass over memory.
    FEWEST_USES = 16,
    // The longest step of a window's subscript, which leaves out the elements in between.
    LONGEST_STRIDE = 16,
};

// The factor as a function of a few subscripts, each of which becomes an axis of its tensor. They
// are its indices, or better, whole sums such as y + i - 1: a window then costs nothing extra.
typedef struct {
    Ir *ir;
    const Symbol *last; // the index of the subscript that is to come last, or null
    SymbolList axes;
    ARRAY(const Expr *) places; // along each axis, in the contraction's indices
    Map replacements;           // for each subscript
} Factor;

static bool uses_an_index(const Expr *expr) {
    bool uses = false;
    for (int i = 0; i < expr->symbols->count; i++) {
        uses |= expr->symbols->items[i]->kind == SYMBOL_INDEX;
    }
    return uses;
}

// An axis has every value between its subscript's extremes. Whatever the sizes turn out to be, that
// must not be many more than the loops would have met.
static bool is_dense(Ir *ir, const Poly *subscript, const Poly *extent) {
    const Poly *points = poly_constant(ir, 1);
    bool has_short_strides = true;
    for (int i = 0; i < subscript->symbols->count; i++) {
        const Symbol *index = subscript->symbols->items[i];
        points = poly_multiply(ir, points, index->extent);
        has_short_strides &= range_contains((Range){-LONGEST_STRIDE, LONGEST_STRIDE},
                                            poly_coefficient(ir, subscript, index)->range);
    }
    return has_short_strides || prove_nonnegative(ir, poly_subtract(ir, points, extent));
}

static bool add_axis(Factor *factor, const Expr *subscript, const Poly *reached) {
    Ir *ir = factor->ir;
    const Poly *least = NULL;
    const Poly *greatest = NULL;
    if (!affine_extremes(ir, subscript->poly, &least, &greatest) ||
        !range_is_bounded(subscript->poly->range)) {
        return false;
    }
    const Poly *extent = poly_offset(ir, poly_subtract(ir, greatest, least), 1);
    if (!is_dense(ir, subscript->poly, extent)) {
        return false;
    }
    if (factor->axes.count == 0) {
        extent = poly_multiply(ir, extent, reached);
    }
    extent = poly_apply(ir, OP_MAX, extent, poly_constant(ir, 0));
    const Symbol *axis = symbol_index(ir, subscript->symbols->items[0]->name, extent);
    PUSH(ir->arena, factor->axes, axis);
    PUSH(ir->arena, factor->places, expr_poly(ir, poly_subtract(ir, subscript->poly, least)));
    map_put(ir->arena, &factor->replacements, subscript,
            expr_poly(ir, poly_add(ir, poly_symbol(ir, axis), least)));
    return true;
}

// In the order of the largest read's axes, so that the new tensor is written as that is read.
static ExprList subscripts_of(Arena *arena, const Expr *value) {
    ExprList exprs = expr_subexpressions(arena, value);
    const Expr *largest = NULL;
    FOR_EACH (expr, exprs) {
        if ((*expr)->op == OP_READ && (!largest || (*expr)->tensor->rank > largest->tensor->rank)) {
            largest = *expr;
        }
    }
    Map seen = {0};
    ExprList ordered = {0};
    for (int axis = 0; largest && axis < largest->tensor->rank; axis++) {
        expr_collect(arena, read_subscripts(largest)[axis], &seen, &ordered);
    }
    expr_collect(arena, value, &seen, &ordered);
    ExprList subscripts = {0};
    FOR_EACH (expr, ordered) {
        if ((*expr)->op == OP_POLY && uses_an_index(*expr)) {
            PUSH(arena, subscripts, *expr);
        }
    }
    return subscripts;
}

// Every point of the box of subscripts lies between points that are reached only if no two of them
// have an index in common.
static bool add_axes(Factor *factor, const Expr *value, const Poly *reached) {
    const SymbolSet *taken = symbols_none();
    ExprList subscripts = subscripts_of(factor->ir->arena, value);
    for (int i = 0; factor->last && i < subscripts.count - 1; i++) {
        const Expr *subscript = subscripts.items[i];
        if (expr_uses(subscript, factor->last)) {
            subscripts.items[i] = subscripts.items[i + 1];
            subscripts.items[i + 1] = subscript;
        }
    }
    FOR_EACH (subscript, subscripts) {
        const SymbolSet *wider = symbols_union(factor->ir, taken, (*subscript)->symbols);
        if (wider->count != taken->count + (*subscript)->symbols->count ||
            !add_axis(factor, *subscript, reached)) {
            return false;
        }
        taken = wider;
    }
    return factor->axes.count > 0 && factor->axes.count <= MAX_RANK;
}

// Reads are only known to be inside where they are reached, so the tensor is empty if a loop is.
static const Poly *reached_count(Ir *ir, const Node *node, const Contraction *contraction) {
    const Poly *reached = poly_constant(ir, 1);
    const SymbolList *lists[] = {&node->indices, &contraction->depth};
    for (int i = 0; i < COUNT_OF(lists); i++) {
        FOR_EACH (index, *lists[i]) {
            if (!poly_is_size((*index)->extent)) {
                return NULL;
            }
            const Poly *is_entered =
                poly_apply(ir, OP_LESS, poly_constant(ir, 0), (*index)->extent);
            reached = poly_apply(ir, OP_MIN, reached, is_entered);
        }
    }
    return reached;
}

// The read that stands for a factor, or the factor if it stays.
static const Expr *name_factor(Context *context, const Node *owner, const Expr *value,
                               const Poly *reached, const Symbol *last, Block *output) {
    Ir *ir = context->ir;
    Factor factor = {.ir = ir, .last = last};
    if ((value->op == OP_READ && !last) || value->has_check || !add_axes(&factor, value, reached)) {
        return value;
    }
    const Node *node = outline(ir, owner, "factor", &factor.axes,
                               expr_replace_all(ir, value, &factor.replacements), output);
    context->counts[DID_FACTOR_NAMED]++;
    return expr_read(ir, node->result, factor.places.items, expr_bool(ir, true), EDGE_NONE, NULL);
}

static bool runs_down_columns(Ir *ir, const Expr *value, const Contraction *contraction) {
    return value->op == OP_READ && contraction->depth.count == 1 &&
           bytes_per_step(ir, value, contraction->depth.items[0]) >= CACHE_LINE_BYTES;
}

// A block would take a cache line for each of its rows' elements. The smaller side makes the rows.
static bool needs_transposing(Ir *ir, const Contraction *contraction, Side side) {
    bool has_fewer_rows = expected_points(&contraction->sides[SIDE_ROWS]) <=
                          expected_points(&contraction->sides[SIDE_COLUMNS]);
    return side == (has_fewer_rows ? SIDE_ROWS : SIDE_COLUMNS) &&
           runs_down_columns(ir, contraction->factors[SIDE_ROWS], contraction) &&
           runs_down_columns(ir, contraction->factors[SIDE_COLUMNS], contraction);
}

static const Expr *with_factors(Ir *ir, const Expr *expr, const Contraction *contraction,
                                const Expr *const *reads) {
    if (expr->op == OP_REDUCE) {
        const Expr *term = with_factors(ir, expr->operands[1], contraction, reads);
        return expr_rebuild(ir, expr, (const Expr *[]){expr->operands[0], term}, NULL);
    }
    Side first = expr->operands[0] == contraction->factors[SIDE_ROWS] ? SIDE_ROWS : SIDE_COLUMNS;
    const Expr *operands[] = {reads[first], reads[SIDE_COUNT - 1 - first],
                              contraction->is_fused ? expr->operands[2] : NULL};
    return expr_rebuild(ir, expr, operands, NULL);
}

static void name_factors_of(Context *context, Node *node, Block *output) {
    Ir *ir = context->ir;
    ContractionList contractions = node_contractions(ir, node);
    Map sums = {0};
    FOR_EACH (contraction, contractions) {
        const Poly *reached = reached_count(ir, node, contraction);
        const Expr *reads[SIDE_COUNT];
        for (Side side = 0; side < SIDE_COUNT; side++) {
            const Expr *value = contraction->factors[side];
            double uses = expected_points(&contraction->sides[SIDE_COUNT - 1 - side]);
            const Symbol *last =
                needs_transposing(ir, contraction, side) ? contraction->depth.items[0] : NULL;
            reads[side] = reached && uses >= FEWEST_USES
                              ? name_factor(context, node, value, reached, last, output)
                              : value;
        }
        map_put(ir->arena, &sums, contraction->sum,
                with_factors(ir, contraction->sum, contraction, reads));
    }
    if (contractions.count > 0) {
        node->value = expr_replace_all(ir, node->value, &sums);
    }
    PUSH(ir->arena, *output, node);
}

void name_factors(Context *context) {
    if (!target_has_groups(context->target)) {
        expand_nodes(context, name_factors_of);
    }
}
