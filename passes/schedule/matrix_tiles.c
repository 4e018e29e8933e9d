// Finds what a matrix unit can take of a contraction, and which accesses around it can be wide.
#include "passes/schedule/matrix_tiles.h"

#include "passes/schedule/alignment.h"

typedef struct {
    Ir *ir;
    Arena *arena;
    const Map *inlined;
    Type type;       // that is being tried
    Map seen;        //
    bool meets_type; // some value really is of that type
} Narrowing;

static const Expr *resolved(const Narrowing *narrowing, const Expr *expr) {
    while (narrowing->inlined && map_get(narrowing->inlined, expr)) {
        expr = map_get(narrowing->inlined, expr);
    }
    return expr;
}

// Up to this size, a 16-bit float has every integer.
static int64_t last_exact_integer(Type type) {
    return type == TYPE_F16 ? 2048 : 256;
}

static bool is_exact_conversion(Narrowing *narrowing, const Expr *source) {
    int64_t last = last_exact_integer(narrowing->type);
    narrowing->meets_type |= source->type == narrowing->type;
    return source->type == narrowing->type ||
           (!type_is_float(source->type) && range_contains((Range){-last, last}, source->range));
}

// Whether the narrow type holds every value of an f32 expression.
static bool is_exact(Narrowing *narrowing, const Expr *expr) {
    expr = resolved(narrowing, expr);
    if (map_get(&narrowing->seen, expr)) {
        return true;
    }
    map_put(narrowing->arena, &narrowing->seen, expr, expr);
    const Expr *const *operands = expr->operands;
    switch (expr->op) {
    case OP_CONVERT:
        return is_exact_conversion(narrowing, operands[0]);
    case OP_CONSTANT: {
        double value = bits_to_real(expr->type, expr->bits);
        return bits_to_real(narrowing->type, bits_from_real(narrowing->type, value)) == value;
    }
    case OP_NEGATE:
    case OP_ABS:
        return is_exact(narrowing, operands[0]);
    case OP_MIN:
    case OP_MAX:
        return is_exact(narrowing, operands[0]) && is_exact(narrowing, operands[1]);
    case OP_SELECT:
        return is_exact(narrowing, operands[1]) && is_exact(narrowing, operands[2]);
    default:
        return false;
    }
}

static const Expr *narrowed(const Narrowing *narrowing, const Expr *factor) {
    factor = resolved(narrowing, factor);
    return factor->op == OP_CONVERT && factor->operands[0]->type == narrowing->type
               ? factor->operands[0]
               : expr_convert(narrowing->ir, narrowing->type, factor);
}

static bool reads_memory(Arena *arena, const Expr *expr) {
    ExprList exprs = expr_subexpressions(arena, expr);
    bool reads = false;
    FOR_EACH (part, exprs) {
        reads |= (*part)->op == OP_READ;
    }
    return reads;
}

// The read that a factor is, apart from zeros, which its guard then stands for. Null for any other.
// The guard is also evaluated outside the tensor, so it must not read or fail.
static const Expr *as_guarded_read(const Narrowing *narrowing, const Expr *expr) {
    Ir *ir = narrowing->ir;
    const Expr *guard = expr_bool(ir, true);
    for (expr = resolved(narrowing, expr); expr->op != OP_READ;) {
        bool is_select = expr->op == OP_SELECT && expr->operands[2]->op == OP_CONSTANT &&
                         expr->operands[2]->bits == 0;
        if (!is_select && !(expr->op == OP_CONVERT && expr->type == TYPE_F32)) {
            return NULL;
        }
        guard = is_select ? expr_binary(ir, OP_AND, guard, expr->operands[0]) : guard;
        expr = resolved(narrowing, expr->operands[is_select]);
    }
    guard = guard == read_guard(expr) ? guard : expr_binary(ir, OP_AND, guard, read_guard(expr));
    if (expr->type != narrowing->type || expr->has_check || guard->has_check ||
        reads_memory(narrowing->arena, guard)) {
        return NULL;
    }
    return expr_read(ir, expr->tensor, read_subscripts(expr), guard, EDGE_NONE, NULL);
}

static void plan_copies(const Narrowing *narrowing, MatrixProduct *product, Side side) {
    Ir *ir = narrowing->ir;
    const Contraction *contraction = &product->contraction;
    const Expr *read = as_guarded_read(narrowing, contraction->factors[side]);
    const Symbol *directions[] = {LAST(contraction->depth), LAST(contraction->sides[side])};
    for (int i = 0; read && i < COUNT_OF(directions); i++) {
        const Poly *can_copy = has_whole_runs(ir, read, directions[i], COPIED_RUN);
        if (can_copy && usually_holds(can_copy)) {
            product->factors[side].copied = read;
            product->factors[side].is_transposed = i == 1;
            product->can_copy = poly_apply(ir, OP_MIN, product->can_copy, can_copy);
            return;
        }
    }
}

// A product of small integers alone is left as it is: only 16-bit floats ask for a unit's rounding.
bool fit_to_matrix_unit(Ir *ir, Arena *arena, const Target *target, const Map *inlined,
                        MatrixProduct *product) {
    const Expr *const *factors = product->contraction.factors;
    for (Type type = 0; type < TYPE_COUNT && factors[0]->type == TYPE_F32; type++) {
        Narrowing narrowing = {ir, arena, inlined, .type = type};
        if (!target->matrix_unit.has_factors[type] || !is_exact(&narrowing, factors[SIDE_ROWS]) ||
            !is_exact(&narrowing, factors[SIDE_COLUMNS]) || !narrowing.meets_type) {
            continue;
        }
        product->can_copy = poly_constant(ir, 1);
        for (Side side = 0; side < SIDE_COUNT; side++) {
            product->factors[side] = (MatrixFactor){.value = narrowed(&narrowing, factors[side])};
            if (target->has_background_copies) {
                plan_copies(&narrowing, product, side);
            }
        }
        return true;
    }
    return false;
}

// Whether accesses that are not yet counted can be wide too. If so, they now count.
static bool joins_wide_results(Ir *ir, MatrixTiling *tiling, const Expr *access) {
    const Symbol *index = LAST(tiling->products.items[0].contraction.sides[SIDE_COLUMNS]);
    const Poly *holds = has_whole_runs(ir, access, index, RESULT_RUN);
    if (!holds || !usually_holds(holds) || access->has_check || !expr_is_true(read_guard(access)) ||
        RESULT_RUN * type_bytes(access->type) > MAX_ACCESS_BYTES) {
        return false;
    }
    tiling->has_wide_results = poly_apply(ir, OP_MIN, tiling->has_wide_results, holds);
    return true;
}

// The expressions of a sweep, less the products and what is only in them.
static ExprList exprs_around_products(Arena *arena, const Sweep *sweep,
                                      const MatrixTiling *tiling) {
    Map seen = {0};
    FOR_EACH (product, tiling->products) {
        map_put(arena, &seen, product->contraction.sum, product->contraction.sum);
    }
    ExprList exprs = {0};
    FOR_EACH (stage, sweep->stages) {
        expr_collect(arena, stage->value, &seen, &exprs);
    }
    return exprs;
}

void plan_wide_results(Ir *ir, const Sweep *sweep, MatrixTiling *tiling) {
    tiling->has_wide_results = poly_constant(ir, 1);
    bool can_be_wide = true;
    FOR_EACH (stage, sweep->stages) {
        can_be_wide &= stage->in_scratch || (!stage->node->is_unordered &&
                                             joins_wide_results(ir, tiling, stage->element));
    }
    ExprList exprs = exprs_around_products(ir->arena, sweep, tiling);
    FOR_EACH (item, exprs) {
        const Expr *expr = *item;
        can_be_wide &= expr->binder_count == 0;
        if (can_be_wide && expr->op == OP_READ && !sweep_computes(sweep, expr->tensor) &&
            joins_wide_results(ir, tiling, expr)) {
            PUSH(ir->arena, tiling->wide_reads, expr);
        }
    }
    if (!can_be_wide) {
        tiling->has_wide_results = poly_constant(ir, 0);
    }
}
