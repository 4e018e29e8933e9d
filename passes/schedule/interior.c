// Each condition is settled by itself: if it usually holds for nearly all of the range, the
// interior gives up the rest. Hints decide which conditions those are, and never whether the result
// is right.
#include "passes/schedule/interior.h"

#include "ir/prove.h"

#include <math.h>

// Edges are computed point by point. One may have this many points, or this share of a long range.
enum { EDGE_POINTS = 8, RANGE_PER_EDGE_POINT = 64 };

static bool is_narrow_edge(const Interior *interior, const Poly *points) {
    double count = poly_estimate(interior->index->extent);
    return poly_estimate(points) <=
           fmin(count / 4, fmax(EDGE_POINTS, count / RANGE_PER_EDGE_POINT));
}

// Shrinks the interior to where `margin` is not negative, whatever the other indices are. Gives
// false, and does nothing, if that would lose too much.
static bool assume_nonnegative(Interior *interior, const Poly *margin) {
    Ir *ir = interior->ir;
    const Poly *slope = poly_coefficient(ir, margin, interior->index);
    int64_t step = 0;
    if (!slope || !poly_is_constant(slope, &step) || step == 0 ||
        !range_is_bounded(margin->range)) {
        return false;
    }
    const Poly *least = NULL;
    const Poly *greatest = NULL;
    const Poly *rest = poly_replace(ir, margin, interior->index, poly_constant(ir, 0));
    if (!affine_extremes(ir, rest, &least, &greatest) || !range_is_bounded(least->range)) {
        return false;
    }
    const Poly *steps = poly_apply(ir, OP_DIVIDE, least, poly_scale(ir, slope, step > 0 ? 1 : -1));
    const Poly *bound = step > 0 ? poly_scale(ir, steps, -1) : poly_offset(ir, steps, 1);
    if (!is_narrow_edge(interior,
                        step > 0 ? bound : poly_subtract(ir, interior->index->extent, bound))) {
        return false;
    }
    if (step > 0) {
        interior->begin = poly_apply(ir, OP_MAX, interior->begin, bound);
    } else {
        interior->end = poly_apply(ir, OP_MIN, interior->end, bound);
    }
    return true;
}

static bool assume_at_most(Interior *interior, const Poly *a, const Poly *b) {
    return assume_nonnegative(interior, poly_subtract(interior->ir, b, a));
}

static bool assume_less(Interior *interior, const Poly *a, const Poly *b) {
    return assume_at_most(interior, poly_offset(interior->ir, a, 1), b);
}

static bool assume_below_modulus(Interior *interior, const Poly *a, const Poly *modulus) {
    Interior trial = *interior;
    if (!assume_nonnegative(&trial, a) || !assume_less(&trial, a, modulus)) {
        return false;
    }
    *interior = trial;
    return true;
}

// What an operation on polynomials comes to in the interior, or null.
static const Poly *settle(Interior *interior, Opcode op, const Poly *a, const Poly *b) {
    Ir *ir = interior->ir;
    if (!range_is_bounded(a->range) || !range_is_bounded(b->range)) {
        return NULL;
    }
    switch (op) {
    case OP_MIN:
    case OP_MAX:
        if (assume_at_most(interior, a, b)) {
            return op == OP_MIN ? a : b;
        }
        return assume_at_most(interior, b, a) ? (op == OP_MIN ? b : a) : NULL;
    case OP_MODULO:
        return assume_below_modulus(interior, a, b) ? a : NULL;
    case OP_LESS_EQUAL:
        return settle(interior, OP_LESS, a, poly_offset(ir, b, 1));
    case OP_LESS:
        if (assume_less(interior, a, b)) {
            return poly_constant(ir, 1);
        }
        return assume_at_most(interior, b, a) ? poly_constant(ir, 0) : NULL;
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        return assume_less(interior, a, b) || assume_less(interior, b, a)
                   ? poly_constant(ir, op == OP_NOT_EQUAL)
                   : NULL;
    default:
        return NULL;
    }
}

static const Poly *poly_in_interior(Interior *interior, const Poly *poly);

static const Poly *atom_in_interior(Interior *interior, const Atom *atom) {
    if (atom->symbol || !symbols_have(atom->symbols, interior->index)) {
        return atom->alone;
    }
    const Poly *result = map_get(&interior->done, atom);
    if (!result) {
        const Poly *a = poly_in_interior(interior, atom->left);
        const Poly *b = poly_in_interior(interior, atom->right);
        result = settle(interior, atom->op, a, b);
        result = result ? result : poly_opaque(interior->ir, atom->op, a, b);
        map_put(interior->arena, &interior->done, atom, result);
    }
    return result;
}

static const Poly *poly_in_interior(Interior *interior, const Poly *poly) {
    Ir *ir = interior->ir;
    const Poly *sum = poly_constant(ir, 0);
    for (int i = 0; i < poly->term_count; i++) {
        Term term = poly->terms[i];
        const Poly *product = poly_constant(ir, term.coefficient);
        for (int j = 0; j < term.monomial->degree; j++) {
            product =
                poly_multiply(ir, product, atom_in_interior(interior, term.monomial->factors[j]));
        }
        sum = poly_add(ir, sum, product);
    }
    return sum;
}

static const Expr *rewrite(void *opaque, const Expr *expr) {
    Interior *interior = opaque;
    Ir *ir = interior->ir;
    if (!expr_uses(expr, interior->index)) {
        return expr;
    }
    const Expr *result = map_get(&interior->done, expr);
    if (result) {
        return result;
    }
    result = expr->poly ? expr_poly(ir, poly_in_interior(interior, expr->poly))
                        : expr_map_operands(ir, expr, rewrite, interior, NULL);
    if (opcode_is(result->op, GIVES_BOOL) && result->operands[0]->poly &&
        result->operands[1]->poly) {
        const Poly *holds =
            settle(interior, result->op, result->operands[0]->poly, result->operands[1]->poly);
        result = holds ? expr_bool(ir, poly_equals(holds, 1)) : result;
    }
    map_put(interior->arena, &interior->done, expr, result);
    return result;
}

Interior interior_of(Ir *ir, Arena *arena, const Symbol *index) {
    return (Interior){ir, arena, index, poly_constant(ir, 0), index->extent, {0}};
}

const Expr *in_interior(Interior *interior, const Expr *expr) {
    return rewrite(interior, expr);
}

bool interior_has_edges(const Interior *interior) {
    return !poly_equals(interior->begin, 0) || interior->end != interior->index->extent;
}

const Symbol *merge_indices(Substitution *substitution, const Symbol *outer, const Symbol *inner) {
    Ir *ir = substitution->ir;
    const char *name = arena_format(ir->arena, "%s_%s", outer->name, inner->name);
    const Symbol *merged = symbol_index(ir, name, poly_multiply(ir, outer->extent, inner->extent));
    SymbolList pair = {(const Symbol *[]){outer, inner}, 2, 2};
    substitution_bind_point(substitution, &pair, poly_symbol(ir, merged));
    return merged;
}
