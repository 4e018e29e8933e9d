// What a load or a store costs a GPU, by how far apart neighbouring threads go.
#include "passes/cost/measures.h"

#include <math.h>

// In instructions. A core moves a quarter as many words in a cycle as it does arithmetic on, but
// the two overlap. An address in device memory also takes 64-bit arithmetic.
enum { SHARED_ACCESS = 2, DEVICE_ACCESS = 4 };

// Threads this far apart each have a transaction to themselves, and so waste most of its bytes.
enum { TRANSACTION_BYTES = 32 };

static double slope(const Poly *poly, const Symbol *lane);

// Clamps and wraps count as they do away from the edges.
static double slope_of_atom(const Atom *atom, const Symbol *lane) {
    if (atom->symbol || !symbols_have(atom->symbols, lane)) {
        return atom->symbol == lane;
    }
    double left = slope(atom->left, lane);
    if (atom->op == OP_DIVIDE) {
        return left / fmax(fabs(poly_estimate(atom->right)), 1);
    }
    return left != 0 ? left : slope(atom->right, lane);
}

// How much a polynomial usually grows from one thread to the next.
static double slope(const Poly *poly, const Symbol *lane) {
    double sum = 0;
    for (int i = 0; i < poly->term_count; i++) {
        const Monomial *monomial = poly->terms[i].monomial;
        double value = (double)poly->terms[i].coefficient;
        double growth = 0;
        for (int j = 0; j < monomial->degree; j++) {
            const Atom *factor = monomial->factors[j];
            growth = (growth * factor->estimate) + (value * slope_of_atom(factor, lane));
            value *= factor->estimate;
        }
        sum += growth;
    }
    return sum;
}

double group_access_cost(const Nest *nest, const Expr *access, const Expr *offset,
                         const Symbol *lane, AccessPattern pattern) {
    if (nest_keeps_in_scratch(nest, access->tensor)) {
        return nest->sweeps.count > 1 ? SHARED_ACCESS : 0;
    }
    double apart = 0;
    if (pattern == ACCESS_SCATTERED) {
        apart = offset->poly && lane ? fabs(slope(offset->poly, lane)) * type_bytes(access->type)
                                     : TRANSACTION_BYTES;
    }
    return DEVICE_ACCESS * fmax(fmin(apart, TRANSACTION_BYTES) / type_bytes(TYPE_F32), 1);
}
