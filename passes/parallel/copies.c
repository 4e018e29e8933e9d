// Copies cost a fill and a combination, so they may hold only so many elements for each point.
#include "passes/parallel/copies.h"

#include "passes/cost/cost.h"
#include "passes/lower/reduction.h"
#include "passes/parallel/chunks.h"

#include <math.h>

enum {
    // A tensor of up to this many elements is copied in about the time of a dispatch.
    SMALL_TENSOR = 4096,
    // On a CPU, where a point costs several times what an element of a copy does.
    POINTS_PER_ELEMENT = 4,
    // Independent points that fill a few vectors, and so make one task.
    POINTS_PER_TASK = 64,

    // A thread may take this many points in turn.
    FEW_COLLISIONS = 32,
    // Atomics on one element wait for each other, which starts to show at about this many.
    ATOMICS_PER_ELEMENT = 256,
    MOST_ATOMIC_COPIES = 256,
    // A GPU fills and combines this many elements in the time that a lone thread takes for a point.
    ELEMENTS_PER_SERIAL_POINT = 4096,
    // Without atomics each copy is a thread's, so there have to be many, in bounded memory.
    MOST_THREAD_COPIES = 4096,
    MOST_COPIED_ELEMENTS = 1 << 24,
    // Integers that are at most this large are summed in 32 bits, by chunks too short to overflow.
    SMALL_ADDEND = 1 << 16,
};

typedef struct {
    const Poly *points;
    const Poly *chunked; // the points of the indices that are shared out
    const Poly *elements;
} Sizes;

bool has_atomic(Opcode op, Type type) {
    return type == TYPE_I32 || type == TYPE_U32 || (type == TYPE_F32 && op == OP_ADD);
}

static const Poly *colliding_points(Ir *ir, const Node *update) {
    const Poly *points = poly_constant(ir, 1);
    FOR_EACH (index, update->indices) {
        if (!update_is_independent_along(ir, update, *index)) {
            points = poly_multiply(ir, points, (*index)->extent);
        }
    }
    return points;
}

bool has_many_collisions(Ir *ir, const Node *update) {
    return colliding_points(ir, update)->range.high > FEW_COLLISIONS;
}

static const Poly *quotient(Ir *ir, const Poly *size, const Poly *divisor, int64_t factor) {
    return poly_apply(ir, OP_DIVIDE, size, poly_scale(ir, divisor, factor));
}

static bool is_small(Sizes sizes) {
    return sizes.elements->range.high <= SMALL_TENSOR;
}

// A single copy gains nothing here, but for a small tensor it costs less than planning both forms.
static void use_if_several(Ir *ir, Copies *copies, Sizes sizes, const Poly *count) {
    copies->count = at_least(ir, count, 1);
    copies->are_used = exceeds(ir, count, 1);
    if (is_small(sizes) && !poly_equals(copies->are_used, 0)) {
        copies->are_used = poly_constant(ir, 1);
    }
}

static void plan_for_cores(const Context *context, const Node *update, Sizes sizes,
                           Copies *copies) {
    Ir *ir = context->ir;
    int ample_tasks = AMPLE_TASKS_PER_CORE * context->target->cores;
    double each_point =
        2 + count_operations(ir, update->value) + count_operations(ir, update->element);
    const Poly *points_per_copy = at_least(ir, poly_scale(ir, sizes.elements, POINTS_PER_ELEMENT),
                                           steps_for(CHUNK_OPERATIONS, each_point));
    const Poly *count = quotient(ir, sizes.points, points_per_copy, 1);
    if (sizes.chunked != sizes.points) {
        count = poly_apply(ir, OP_MIN, count, sizes.chunked);
    }
    count = at_most(ir, count, ample_tasks);
    double independent =
        poly_estimate(sizes.points) / fmax(poly_estimate(colliding_points(ir, update)), 1);
    if (independent < POINTS_PER_TASK * ample_tasks &&
        (poly_estimate(count) > 1 || count->lacks_hint)) {
        use_if_several(ir, copies, sizes, count);
    }
}

static int64_t largest_magnitude(Range range) {
    return range.high > -range.low ? range.high : -range.low;
}

static Type type_for_atomics(const Node *update) {
    Type type = update->value->type;
    bool is_small_sum = update->update_op == OP_ADD && type == TYPE_I64 &&
                        range_contains((Range){-SMALL_ADDEND, SMALL_ADDEND}, update->value->range);
    return is_small_sum || (type == TYPE_F32 && update->update_op != OP_ADD) ? TYPE_I32 : type;
}

static const Poly *atomic_copy_count(Ir *ir, const Node *update, Sizes sizes, Type type) {
    const Poly *count = quotient(ir, sizes.points, sizes.elements, ATOMICS_PER_ELEMENT);
    count = at_most(ir, count, MOST_ATOMIC_COPIES);
    if (type == TYPE_I32 && update->value->type == TYPE_I64) {
        int64_t longest = INT32_MAX / (largest_magnitude(update->value->range) + 1);
        count = poly_apply(ir, OP_MAX, count, poly_divide_up(ir, sizes.chunked, longest));
    }
    return count;
}

static void plan_for_threads(Ir *ir, const Node *update, Sizes sizes, Copies *copies) {
    const Poly *room = poly_scale(ir, sizes.chunked, ELEMENTS_PER_SERIAL_POINT);
    copies->type = type_for_atomics(update);
    if (has_atomic(copies->op, update->result->type)) {
        use_if_several(ir, copies, sizes, atomic_copy_count(ir, update, sizes, copies->type));
    } else if (has_atomic(copies->op, copies->type)) {
        copies->count = at_least(ir, atomic_copy_count(ir, update, sizes, copies->type), 1);
        copies->are_used =
            is_small(sizes) ? poly_constant(ir, 1) : poly_apply(ir, OP_LESS, sizes.elements, room);
    } else {
        room = poly_apply(ir, OP_MIN, room, at_least(ir, sizes.points, MOST_COPIED_ELEMENTS));
        const Poly *count = poly_apply(ir, OP_MIN, quotient(ir, room, sizes.elements, 1),
                                       poly_divide_up(ir, sizes.chunked, FEW_COLLISIONS));
        use_if_several(ir, copies, sizes, at_most(ir, count, MOST_THREAD_COPIES));
    }
}

Copies plan_copies(const Context *context, const Node *update, const SymbolList *chunked) {
    Ir *ir = context->ir;
    Copies copies = {update->update_op, update->value->type, update->value->type,
                     poly_constant(ir, 1), poly_constant(ir, 0)};
    Sizes sizes = {indices_point_count(ir, &update->indices), indices_point_count(ir, chunked),
                   tensor_element_count(ir, update->result)};
    if (!has_many_collisions(ir, update)) {
        return copies;
    }
    if (target_has_groups(context->target)) {
        plan_for_threads(ir, update, sizes, &copies);
    } else {
        plan_for_cores(context, update, sizes, &copies);
    }
    return copies;
}

static bool holds_keys(const Copies *copies) {
    return copies->value_type == TYPE_F32 && copies->type == TYPE_I32;
}

// Between the bits of an f32 and an i32 that is ordered as it is, either way.
static const Expr *flip_if_negative(Ir *ir, const Expr *bits) {
    const Expr *sign = expr_binary(ir, OP_SHIFT_RIGHT, bits, expr_integer(ir, TYPE_I32, 31));
    const Expr *flipped = expr_binary(ir, OP_AND, sign, expr_integer(ir, TYPE_I32, INT32_MAX));
    return expr_binary(ir, OP_XOR, bits, flipped);
}

const Expr *copies_identity(Ir *ir, const Copies *copies) {
    bool adds_floats = copies->op == OP_ADD && type_is_float(copies->type);
    return adds_floats ? expr_real(ir, copies->type, -0.0)
                       : identity_of(ir, copies->op, copies->type);
}

// The key that wins against all others is that of a NaN.
const Expr *copies_encode(Ir *ir, const Copies *copies, const Expr *value) {
    if (!holds_keys(copies)) {
        return expr_convert(ir, copies->type, value);
    }
    return expr_select(ir, expr_unary(ir, OP_ISNAN, value),
                       expr_integer(ir, TYPE_I32, copies->op == OP_MAX ? INT32_MAX : INT32_MIN),
                       flip_if_negative(ir, expr_cast(ir, OP_BITCAST, TYPE_I32, value)));
}

const Expr *copies_combined(Ir *ir, const Copies *copies, const Symbol *copy, const Expr *part) {
    const Expr *count = expr_poly(ir, copy->extent);
    if (!holds_keys(copies)) {
        return expr_reduce(ir, reducer_for(copies->op), copy, count,
                           expr_convert(ir, copies->value_type, part));
    }
    const Expr *key = expr_reduce(ir, reducer_for(copies->op), copy, count, part);
    return expr_cast(ir, OP_BITCAST, TYPE_F32, flip_if_negative(ir, key));
}

// Float arithmetic would turn -0 into 0, and on a GPU may flush a subnormal.
const Expr *copies_were_reached(Ir *ir, const Copies *copies, const Symbol *copy,
                                const Expr *part) {
    if (!type_is_float(copies->value_type)) {
        return expr_bool(ir, true);
    }
    Type bits = copies->type == TYPE_F64 ? TYPE_I64 : TYPE_I32;
    const Expr *differs = expr_binary(ir, OP_NOT_EQUAL, expr_cast(ir, OP_BITCAST, bits, part),
                                      expr_cast(ir, OP_BITCAST, bits, copies_identity(ir, copies)));
    return expr_reduce(ir, REDUCER_ANY, copy, expr_poly(ir, copy->extent), differs);
}
