// Proves a polynomial not negative by replacing its atoms, newest first, with their bounds. An
// atom's bounds hold only older atoms, so this ends in numbers, and `N - 1 - i` cancels on the way.
#include "ir/prove.h"

// Steps that one proof may take. Each min or max can double the work, so there has to be an end.
enum { PROOF_STEPS = 200 };

typedef struct {
    Ir *ir;
    const Facts *facts;
    int steps_left;
} Prover;

// The claim that `factor * atom + rest` is not negative.
typedef struct {
    const Poly *factor;
    const Poly *rest;
    bool needs_lower_bound; // the factor is not negative; otherwise it is not positive
} Claim;

static bool by_bounds(Prover *prover, const Poly *poly);

static bool by_bounds_or_fact(Prover *prover, const Poly *poly) {
    if (by_bounds(prover, poly)) {
        return true;
    }
    FOR_EACH (fact, *prover->facts) {
        if (by_bounds(prover, poly_subtract(prover->ir, poly, *fact))) {
            return true;
        }
    }
    return false;
}

static bool holds_at(Prover *prover, Claim claim, const Poly *bound) {
    Ir *ir = prover->ir;
    return by_bounds(prover, poly_add(ir, poly_multiply(ir, claim.factor, bound), claim.rest));
}

static bool holds_for_extreme(Prover *prover, Claim claim, const Atom *atom) {
    // A maximum is above each operand, but below a number only if both of them are.
    bool either_will_do = claim.needs_lower_bound == (atom->op == OP_MAX);
    if (either_will_do) {
        return holds_at(prover, claim, atom->left) || holds_at(prover, claim, atom->right);
    }
    return holds_at(prover, claim, atom->left) && holds_at(prover, claim, atom->right);
}

// For q = a / d with d positive, a - (d - 1) <= d * q <= a.
static bool holds_for_quotient(Prover *prover, Claim claim, const Atom *atom) {
    Ir *ir = prover->ir;
    const Poly *slack = poly_offset(ir, atom->right, -1);
    if (by_bounds_or_fact(prover, slack)) {
        // A whole number is not negative if d times it is above -d.
        claim.rest = poly_add(ir, poly_multiply(ir, claim.rest, atom->right), slack);
        return holds_at(prover, claim,
                        claim.needs_lower_bound ? poly_subtract(ir, atom->left, slack)
                                                : atom->left);
    }
    return false;
}

static bool holds_for_remainder(Prover *prover, Claim claim, const Atom *atom) {
    const Poly *largest = poly_offset(prover->ir, atom->right, -1);
    return by_bounds_or_fact(prover, largest) &&
           holds_at(prover, claim,
                    claim.needs_lower_bound ? poly_constant(prover->ir, 0) : largest);
}

static bool holds_symbolically(Prover *prover, Claim claim, const Atom *atom) {
    switch (atom->op) {
    case OP_SYMBOL:
        return !claim.needs_lower_bound && atom->symbol->extent &&
               holds_at(prover, claim, poly_offset(prover->ir, atom->symbol->extent, -1));
    case OP_MIN:
    case OP_MAX:
        return holds_for_extreme(prover, claim, atom);
    case OP_DIVIDE:
        return holds_for_quotient(prover, claim, atom);
    case OP_MODULO:
        return holds_for_remainder(prover, claim, atom);
    default:
        return false;
    }
}

static bool holds_numerically(Prover *prover, Claim claim, const Atom *atom) {
    // The upper limit of a dimension is a limit of the runtime, and no reason to simplify a
    // program.
    int64_t end = claim.needs_lower_bound ? atom->range.low : atom->range.high;
    return end > -MAX_DIMENSION / 2 && end < MAX_DIMENSION / 2 &&
           holds_at(prover, claim, poly_constant(prover->ir, end));
}

// Indices go before sizes of any age, since their extents are what cancels against those.
static bool goes_before(const Atom *a, const Atom *b) {
    if ((a->symbols->count > 0) != (b->symbols->count > 0)) {
        return a->symbols->count > 0;
    }
    return a->id > b->id;
}

static const Atom *next_to_replace(const Poly *poly) {
    const Atom *next = NULL;
    for (int i = 0; i < poly->term_count; i++) {
        const Monomial *monomial = poly->terms[i].monomial;
        for (int j = 0; j < monomial->degree; j++) {
            if (!next || goes_before(monomial->factors[j], next)) {
                next = monomial->factors[j];
            }
        }
    }
    return next;
}

static bool by_bounds(Prover *prover, const Poly *poly) {
    if (poly->range.low >= 0 || poly->range.high < 0 || --prover->steps_left < 0) {
        return poly->range.low >= 0;
    }
    Ir *ir = prover->ir;
    const Atom *atom = next_to_replace(poly);
    Split split = poly_split(ir, poly, atom->alone->terms[0]);
    Claim claim = {split.quotient, split.rest, by_bounds(prover, split.quotient)};
    if (!claim.needs_lower_bound && !by_bounds(prover, poly_scale(ir, claim.factor, -1))) {
        return false;
    }
    return holds_symbolically(prover, claim, atom) || holds_numerically(prover, claim, atom);
}

static Arena *arena_for_proofs(Ir *ir) {
    while (ir->outer) {
        ir = ir->outer;
    }
    if (!ir->proofs) {
        ir->proofs = arena_inside(ir->arena);
    }
    return ir->proofs;
}

// The polynomials on the way are of no further use, so they are made in a trial.
bool prove_nonnegative_given(Ir *ir, const Poly *poly, const Facts *facts) {
    Ir trial = ir_for_trial(ir, arena_for_proofs(ir));
    Prover prover = {&trial, facts, PROOF_STEPS};
    bool is_proven = by_bounds_or_fact(&prover, poly);
    arena_clear(trial.arena);
    return is_proven;
}

bool prove_nonnegative(Ir *ir, const Poly *poly) {
    static const bool OUTCOMES[] = {false, true};
    if (poly->range.low >= 0 || poly->range.high < 0) {
        return poly->range.low >= 0;
    }
    InternKey key = {INTERNED_PROOF, &poly->id, sizeof poly->id, poly->id};
    const bool *outcome = find_interned(ir, key);
    if (!outcome) {
        outcome = &OUTCOMES[prove_nonnegative_given(ir, poly, &(Facts){0})];
        add_interned(ir, key, outcome);
    }
    return *outcome;
}

bool prove_less(Ir *ir, const Poly *a, const Poly *b) {
    return prove_nonnegative(ir, poly_offset(ir, poly_subtract(ir, b, a), -1));
}

// The term `slope * index` at whichever end of the index's range makes it least, or greatest.
static const Poly *term_extreme(Ir *ir, Opcode op, const Poly *slope, const Symbol *index) {
    const Poly *steepest = poly_apply(ir, op, slope, poly_constant(ir, 0));
    return poly_multiply(ir, steepest, poly_offset(ir, index->extent, -1));
}

bool affine_extremes(Ir *ir, const Poly *poly, const Poly **least, const Poly **greatest) {
    const Poly *at_origin = poly;
    *least = *greatest = poly_constant(ir, 0);
    for (int i = 0; i < poly->symbols->count; i++) {
        const Symbol *index = poly->symbols->items[i];
        const Poly *slope = poly_coefficient(ir, poly, index);
        if (index->kind != SYMBOL_INDEX || !index->extent || !poly_is_size(index->extent) ||
            !slope || !poly_is_size(slope)) {
            return false;
        }
        *least = poly_add(ir, *least, term_extreme(ir, OP_MIN, slope, index));
        *greatest = poly_add(ir, *greatest, term_extreme(ir, OP_MAX, slope, index));
        at_origin = poly_replace(ir, at_origin, index, poly_constant(ir, 0));
    }
    *least = poly_add(ir, *least, at_origin);
    *greatest = poly_add(ir, *greatest, at_origin);
    return true;
}
