// Shares the points of a tile out among a group's threads, in row-major order.
//
// Places in the tile are polynomials in the thread and the pass. Their ranges are then known, so
// they are found in 32 bits, and one that is the same in every pass is seen to be.
#include "passes/lower/lowering.h"

static Value both(Lowering *lowering, Value a, Value b) {
    return a ? emit_binary(lowering, OP_AND, a, b) : b;
}

// Gives an index its place in the tile, and gives the condition for that to be inside its range.
static Value bind_in_tile(Lowering *lowering, const Symbol *index, const Poly *place) {
    Ir *ir = lowering->ir;
    const Span *span = nest_span(lowering->nest, index);
    Value value = lower_poly(lowering, span ? poly_add(ir, span_origin(ir, span), place) : place);
    name_value(lowering, value, index->name);
    bind_value(lowering, index, value);
    Value is_inside = emit_binary(lowering, OP_LESS, value, lower_poly(lowering, index->extent));
    if (span && span->first < 0) {
        Value has_begun = emit_binary(lowering, OP_LESS_EQUAL, emit_index(lowering, 0), value);
        is_inside = both(lowering, has_begun, is_inside);
    }
    return is_inside;
}

// Every thread makes the same number of passes, so that a back end's compiler can unroll them and
// have their loads in flight together.
void open_points_of_tile(Lowering *lowering, const SymbolList *indices) {
    Ir *ir = lowering->ir;
    int threads = lowering->kernel->group_threads;
    const Poly *count = poly_constant(ir, 1);
    FOR_EACH (index, *indices) {
        count = poly_multiply(ir, count, points_in_task(ir, lowering->nest, *index));
    }
    const Symbol *pass = symbol_index(ir, "pass", poly_divide_up(ir, count, threads));
    Value zero = emit_index(lowering, 0);
    Value passes = lower_poly(lowering, pass->extent);
    Value number = open_for(lowering, pass->name, zero, passes, emit_index(lowering, 1));
    bind_value(lowering, pass, number);
    lowering->scope->threads_differ = true;

    const Poly *point = poly_add(ir, poly_scale(ir, poly_symbol(ir, pass), threads),
                                 poly_symbol(ir, declare_thread(lowering)));
    Value is_inside = NULL;
    if (poly_scale(ir, pass->extent, threads) != count) {
        Value own = lower_poly(lowering, point);
        is_inside = emit_binary(lowering, OP_LESS, own, lower_poly(lowering, count));
    }
    for (int i = indices->count - 1; i >= 0; i--) {
        const Poly *length = points_in_task(ir, lowering->nest, indices->items[i]);
        const Poly *place = i > 0 ? poly_apply(ir, OP_MODULO, point, length) : point;
        is_inside = both(lowering, is_inside, bind_in_tile(lowering, indices->items[i], place));
        point = poly_apply(ir, OP_DIVIDE, point, length);
    }
    open_if(lowering, is_inside);
}
