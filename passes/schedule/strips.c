// Finds the accesses that can be wide, and the condition on sizes under which all are aligned.
#include "passes/schedule/strips.h"

#include "passes/cost/cost.h"
#include "passes/schedule/access.h"

#include <math.h>

enum {
    LONGEST_STRIP = 4,
    // In expressions. A strip repeats the body's code, and a longer one is not waiting for memory.
    LONGEST_BODY = 300,
};

// Strips leave fewer groups to share out. The cost model sees only that, and not that a core with
// few groups waits less when each thread has more to do, so they may add this much to its estimate.
static const double TOLERATED_SLOWING = 1.25;

int widest_access(Type type) {
    int elements = MAX_ACCESS_BYTES / type_bytes(type);
    return elements < LONGEST_STRIP ? elements : LONGEST_STRIP;
}

// With a symbol of its own for each subscript that data choose. Null if one varies within a strip.
static const Poly *flat_offset(Ir *ir, const Expr *access, const Symbol *index) {
    const Poly *offset = poly_constant(ir, 0);
    for (int axis = 0; axis < access->tensor->rank; axis++) {
        const Expr *subscript = read_subscripts(access)[axis];
        const Poly *extent = access->tensor->shape[axis];
        if (!subscript->poly && expr_uses(subscript, index)) {
            return NULL;
        }
        const Poly *place =
            subscript->poly ? subscript->poly : poly_symbol(ir, symbol_index(ir, "chosen", extent));
        offset = poly_add(ir, poly_multiply(ir, offset, extent), place);
    }
    return offset;
}

static bool is_consecutive(Ir *ir, const Expr *access, const Symbol *index) {
    const Poly *offset = flat_offset(ir, access, index);
    const Poly *step = offset ? poly_coefficient(ir, offset, index) : NULL;
    return step && poly_equals(step, 1) && !expr_uses(read_guard(access), index);
}

// A gather is no worse for strips. Any other narrow read would lose its neighbours in other
// threads.
static bool is_gather(Ir *ir, const Expr *read, const Symbol *index) {
    bool follows_index = false;
    for (int axis = 0; axis < read->tensor->rank; axis++) {
        const Expr *subscript = read_subscripts(read)[axis];
        follows_index |= subscript->poly && expr_uses(subscript, index);
    }
    return !follows_index && !flat_offset(ir, read, index);
}

static bool find_wide_reads(Ir *ir, const Sweep *sweep, const ExprList *exprs, ExprList *reads) {
    const Symbol *index = LAST(sweep->indices);
    FOR_EACH (item, *exprs) {
        const Expr *expr = *item;
        if (expr->has_loop) {
            return false;
        }
        if (expr->op != OP_READ || !expr_uses(expr, index) || sweep_computes(sweep, expr->tensor)) {
            continue;
        }
        if (is_consecutive(ir, expr, index)) {
            PUSH(ir->arena, *reads, expr);
        } else if (!is_gather(ir, expr, index)) {
            return false;
        }
    }
    return true;
}

static void require_multiple(Ir *ir, Strips *strips, const Poly *size) {
    const Poly *rest = poly_apply(ir, OP_MODULO, size, poly_constant(ir, strips->length));
    const Poly *is_multiple = poly_apply(ir, OP_EQUAL, rest, poly_constant(ir, 0));
    strips->is_aligned = poly_apply(ir, OP_MIN, strips->is_aligned, is_multiple);
}

// The product of a term's factors that are sizes, with its coefficient; or of the others.
static const Poly *part_of_term(Ir *ir, Term term, bool of_sizes) {
    const Poly *part = poly_constant(ir, of_sizes ? term.coefficient : 1);
    for (int i = 0; i < term.monomial->degree; i++) {
        const Atom *atom = term.monomial->factors[i];
        if ((atom->symbols->count == 0) == of_sizes) {
            part = poly_multiply(ir, part, atom->alone);
        }
    }
    return part;
}

// A row's start is a sum of strides, each times something that varies.
static void require_aligned(Ir *ir, Strips *strips, const Poly *start) {
    for (int i = 0; i < start->term_count; i++) {
        const Poly *varying = part_of_term(ir, start->terms[i], false);
        const Poly *stride = poly_constant(ir, 0);
        for (int j = 0; j < start->term_count; j++) {
            if (part_of_term(ir, start->terms[j], false) == varying) {
                stride = poly_add(ir, stride, part_of_term(ir, start->terms[j], true));
            }
        }
        require_multiple(ir, strips, stride);
    }
}

static int64_t hint_of(const void *context, const Symbol *dimension) {
    (void)context;
    return dimension->hint;
}

// Whether strips of this length are allowed, and aligned at the usual sizes.
static bool align_strips(Ir *ir, const Sweep *sweep, const ExprList *accesses, Strips *strips) {
    const Symbol *index = LAST(sweep->indices);
    strips->is_aligned = poly_constant(ir, 1);
    if (sweep->indices.count > 1) {
        require_multiple(ir, strips, index->extent);
    }
    FOR_EACH (access, *accesses) {
        if (strips->length > widest_access((*access)->type) ||
            !is_consecutive(ir, *access, index)) {
            return false;
        }
        const Poly *offset = flat_offset(ir, *access, index);
        require_aligned(ir, strips, poly_subtract(ir, offset, poly_symbol(ir, index)));
    }
    int64_t is_usually = 0;
    return poly_evaluate(strips->is_aligned, hint_of, NULL, &is_usually) && is_usually;
}

static bool leaves_enough_tasks(const Target *target, const Nest *nest, int length) {
    Work work = nest->work;
    work.tasks = ceil(work.tasks / length);
    return dispatch_ns(target, work) <= TOLERATED_SLOWING * dispatch_ns(target, nest->work);
}

void choose_strips(Context *context, Nest *nest) {
    Ir *ir = context->ir;
    if (!target_has_groups(context->target) || !nest_is_pointwise(nest) || !nest->spread_index) {
        return;
    }
    const Sweep *sweep = nest->sweeps.items[0];
    ExprList exprs = sweep_exprs(ir->arena, sweep);
    Strips strips = {0};
    if (exprs.count > LONGEST_BODY || !find_wide_reads(ir, sweep, &exprs, &strips.reads)) {
        return;
    }
    ExprList accesses = {0};
    FOR_EACH (read, strips.reads) {
        PUSH(ir->arena, accesses, *read);
    }
    FOR_EACH (stage, sweep->stages) {
        if (!stage->in_scratch) {
            PUSH(ir->arena, accesses, stage->element);
        }
    }
    for (strips.length = LONGEST_STRIP; strips.length > 1 && !nest->strips; strips.length /= 2) {
        if (poly_estimate(LAST(sweep->indices)->extent) >= strips.length &&
            leaves_enough_tasks(context->target, nest, strips.length) &&
            align_strips(ir, sweep, &accesses, &strips)) {
            nest->strips = arena_copy(ir->arena, &strips, sizeof strips);
            context->counts[DID_WIDENED]++;
        }
    }
}
