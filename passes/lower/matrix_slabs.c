// A slab has the lines that ir/matrix.h describes, and a *position* counts its elements line by
// line.
//
// The eight lines of a block would all start in the same few banks. So the runs of each line are
// *swizzled*: the low bits of a run's number are flipped by those of the line's. Sizes are powers
// of two, so a thread's part of a position and the constant part have no bit in common, and each
// can be swizzled alone.
#include "passes/lower/matrix_tiles.h"

enum {
    BANK_ELEMENTS = 128 / FACTOR_BYTES, // in one pass through all the banks
    COMPUTED_RUN = 2,                   // the elements that fill one bank
};

static bool is_slab_transposed(const MatrixSlab *slab) {
    return slab->product->factors[slab->side].is_transposed;
}

MatrixSlab matrix_slab_create(Lowering *lowering, const MatrixProduct *product, Side side,
                              const TilePlace *tile) {
    const MatrixTiling *tiling = lowering->nest->matrix_tiling;
    MatrixSlab slab = {product, side, tile, .length = matrix_side_length(tiling->sides[side])};
    slab.elements = slab.length * tiling->slab_depth;
    slab.line = is_slab_transposed(&slab) ? slab.length : tiling->slab_depth;
    slab.buffer =
        shared_buffer(lowering, side == SIDE_ROWS ? "row_slabs" : "column_slabs",
                      product->factors[side].value->type, (int64_t)slab.elements * tiling->stages);
    slab.buffer->layer = (int)(product - tiling->products.items) + 1;
    return slab;
}

// The swizzle flips the bits in `mask` by those that are `shift` higher.
typedef struct {
    int shift;
    int mask;
} Swizzle;

static Swizzle swizzle_of(const MatrixSlab *slab) {
    int shorter = slab->line < BANK_ELEMENTS ? slab->line : BANK_ELEMENTS;
    int longer = slab->line + BANK_ELEMENTS - shorter;
    return (Swizzle){__builtin_ctz((unsigned)(longer / COPIED_RUN)), shorter - COPIED_RUN};
}

static Value offset_in_buffer(Lowering *lowering, const MatrixSlab *slab, const Poly *number,
                              const Poly *own_part, int constant_part) {
    Ir *ir = lowering->ir;
    Swizzle swizzle = swizzle_of(slab);
    const Expr *own = expr_poly(ir, own_part);
    const Expr *flips =
        expr_binary(ir, OP_SHIFT_RIGHT, own, expr_integer(ir, TYPE_I64, swizzle.shift));
    flips = expr_binary(ir, OP_AND, flips, expr_integer(ir, TYPE_I64, swizzle.mask));
    const Expr *offset = expr_binary(ir, OP_XOR, own, flips);

    int constant = constant_part ^ ((constant_part >> swizzle.shift) & swizzle.mask);
    if (constant & swizzle.mask) {
        offset =
            expr_binary(ir, OP_XOR, offset, expr_integer(ir, TYPE_I64, constant & swizzle.mask));
    }
    const Poly *stage = poly_remainder(ir, number, lowering->nest->matrix_tiling->stages);
    Value start = lower_poly(lowering, poly_scale(ir, stage, slab->elements));
    start = emit_binary(lowering, OP_ADD, start, lower(lowering, offset));
    return emit_binary(lowering, OP_ADD, start, emit_index(lowering, constant & ~swizzle.mask));
}

// Along the whole side, and the whole depth.
typedef struct {
    const Poly *place;
    const Poly *term;
} Point;

static Point point_at(Lowering *lowering, const MatrixSlab *slab, const Poly *number,
                      const Poly *position) {
    Ir *ir = lowering->ir;
    const Poly *line = poly_quotient(ir, position, slab->line);
    const Poly *in_line = poly_remainder(ir, position, slab->line);
    const Poly *first_term = poly_scale(ir, number, lowering->nest->matrix_tiling->slab_depth);
    return (Point){
        poly_add(ir, slab->tile->first[slab->side], is_slab_transposed(slab) ? in_line : line),
        poly_add(ir, first_term, is_slab_transposed(slab) ? line : in_line)};
}

static const Expr *substitute_point(Ir *ir, const MatrixSlab *slab, Point point, const Expr *expr) {
    const Contraction *contraction = &slab->product->contraction;
    Substitution substitution = {.ir = ir};
    substitution_bind_point(&substitution, &contraction->sides[slab->side], point.place);
    substitution_bind_point(&substitution, &contraction->depth, point.term);
    return expr_substitute(&substitution, expr);
}

static const Poly *side_extent(Ir *ir, const MatrixSlab *slab) {
    return indices_point_count(ir, &slab->product->contraction.sides[slab->side]);
}

static bool overhangs(Ir *ir, const Poly *extent, int step) {
    return !poly_equals(poly_remainder(ir, extent, step), 0);
}

static const Expr *is_less(Ir *ir, const Poly *a, const Poly *b) {
    return expr_binary(ir, OP_LESS, expr_poly(ir, a), expr_poly(ir, b));
}

// ---- Copying

static int elements_in_pass(const Lowering *lowering) {
    return lowering->kernel->group_threads * COPIED_RUN;
}

int matrix_slab_copies(const Lowering *lowering, const MatrixSlab *slab) {
    return slab->elements / elements_in_pass(lowering);
}

static const Poly *own_run(Ir *ir, const MatrixSlab *slab) {
    return poly_scale(ir, poly_symbol(ir, slab->tile->thread), COPIED_RUN);
}

static Point point_of_copy(Lowering *lowering, const MatrixSlab *slab, const Poly *number,
                           int copy) {
    int64_t skipped = (int64_t)copy * elements_in_pass(lowering);
    return point_at(lowering, slab, number,
                    poly_offset(lowering->ir, own_run(lowering->ir, slab), skipped));
}

// No back end's compiler would move the divisions of a place out of the loop over the depth.
void matrix_slab_prepare_copies(Lowering *lowering, const MatrixSlab *slab) {
    Ir *ir = lowering->ir;
    for (int copy = 0; copy < matrix_slab_copies(lowering, slab); copy++) {
        Point point = point_of_copy(lowering, slab, poly_constant(ir, 0), copy);
        FOR_EACH (index, slab->product->contraction.sides[slab->side]) {
            lower(lowering, substitute_point(ir, slab, point, expr_symbol(ir, *index)));
        }
    }
}

// This is asked for every copy, so it compares what all threads share, or else in 32 bits.
static const Expr *is_inside_depth(Lowering *lowering, const MatrixSlab *slab, const Poly *number,
                                   const Poly *term) {
    Ir *ir = lowering->ir;
    int slab_depth = lowering->nest->matrix_tiling->slab_depth;
    const Poly *depth = contraction_depth(ir, &slab->product->contraction);
    const Poly *first = poly_scale(ir, number, slab_depth);
    if (!overhangs(ir, depth, slab_depth)) {
        return is_less(ir, first, depth);
    }
    const Poly *left =
        poly_apply(ir, OP_MIN, poly_subtract(ir, depth, first), poly_constant(ir, slab_depth));
    return expr_binary(ir, OP_LESS,
                       expr_convert(ir, TYPE_I32, expr_poly(ir, poly_subtract(ir, term, first))),
                       expr_convert(ir, TYPE_I32, expr_poly(ir, left)));
}

// What is past the side's end or the depth's becomes 0.
void matrix_slab_copy(Lowering *lowering, const MatrixSlab *slab, const Poly *number, int copy) {
    Ir *ir = lowering->ir;
    Point point = point_of_copy(lowering, slab, number, copy);
    const Expr *read = substitute_point(ir, slab, point, slab->product->factors[slab->side].copied);
    const Expr *is_inside = is_inside_depth(lowering, slab, number, point.term);
    if (overhangs(ir, side_extent(ir, slab), slab->length)) {
        is_inside =
            expr_binary(ir, OP_AND, is_inside, is_less(ir, point.place, side_extent(ir, slab)));
    }
    Value operands[3];
    operands[0] = offset_in_buffer(lowering, slab, number, own_run(ir, slab),
                                   copy * elements_in_pass(lowering));
    operands[1] = lower_offset(lowering, read);
    operands[2] = lower(lowering, expr_binary(ir, OP_AND, is_inside, read_guard(read)));
    Instruction *instruction = emit_instruction(lowering, OP_COPY, read->type, 1, 3, operands);
    instruction->buffer = slab->buffer;
    instruction->source = device_buffer(lowering, read->tensor);
}

// ---- Computing

// An index for a place or a term. Past the end it repeats the last, which is safe to read and to
// check.
static const Poly *held_inside(Lowering *lowering, const SymbolList *indices, const Poly *number,
                               const Poly *extent, int step) {
    Ir *ir = lowering->ir;
    Value value = lower_poly(lowering, number);
    if (overhangs(ir, extent, step)) {
        Value last = lower_poly(lowering, poly_offset(ir, extent, -1));
        value = emit_binary(lowering, OP_MIN, value, last);
    }
    const Symbol *symbol = symbol_index(ir, LAST(*indices)->name, extent);
    name_value(lowering, value, symbol->name);
    bind_value(lowering, symbol, value);
    return poly_symbol(ir, symbol);
}

static Value compute_element(Lowering *lowering, const MatrixSlab *slab, Point point) {
    Ir *ir = lowering->ir;
    const Contraction *contraction = &slab->product->contraction;
    const Poly *depth = contraction_depth(ir, contraction);
    int slab_depth = lowering->nest->matrix_tiling->slab_depth;
    Point inside;
    inside.place = held_inside(lowering, &contraction->sides[slab->side], point.place,
                               side_extent(ir, slab), slab->length);
    inside.term = held_inside(lowering, &contraction->depth, point.term, depth, slab_depth);
    const Expr *value =
        substitute_point(ir, slab, inside, slab->product->factors[slab->side].value);
    if (overhangs(ir, depth, slab_depth)) {
        value = expr_select(ir, is_less(ir, point.term, depth), value,
                            expr_constant(ir, value->type, 0));
    }
    return lower(lowering, value);
}

void matrix_slab_compute(Lowering *lowering, const MatrixSlab *slab, const Poly *number) {
    Ir *ir = lowering->ir;
    const Poly *first_term = poly_scale(ir, number, lowering->nest->matrix_tiling->slab_depth);
    open_if(lowering, lower(lowering, is_less(ir, first_term,
                                              contraction_depth(ir, &slab->product->contraction))));
    int threads = lowering->kernel->group_threads;
    int passes = slab->elements / (threads * COMPUTED_RUN);
    const Symbol *pass = symbol_index(ir, "pass", poly_constant(ir, passes));
    bind_value(lowering, pass, open_count(lowering, pass->name, passes));
    const Poly *run = poly_add(ir, poly_scale(ir, poly_symbol(ir, pass), threads),
                               poly_symbol(ir, slab->tile->thread));
    const Poly *position = poly_scale(ir, run, COMPUTED_RUN);

    Value values[COMPUTED_RUN];
    Point point = point_at(lowering, slab, number, position);
    const Poly **along_line = is_slab_transposed(slab) ? &point.place : &point.term;
    for (int i = 0; i < COMPUTED_RUN; i++) {
        values[i] = compute_element(lowering, slab, point);
        *along_line = poly_offset(ir, *along_line, 1);
    }
    Value offset = offset_in_buffer(lowering, slab, number, position, 0);
    emit_store(lowering, slab->buffer, offset, emit_joined(lowering, values, COMPUTED_RUN), NULL);
    close_scope(lowering);
    close_scope(lowering);
}

// ---- Loading

// The start of the line that this thread gives, for the first matrix of its subgroup's block.
static const Poly *own_line(Lowering *lowering, const MatrixSlab *slab) {
    Ir *ir = lowering->ir;
    const Poly *thread = poly_symbol(ir, slab->tile->thread);
    const Poly *halves[] = {
        poly_remainder(ir, poly_quotient(ir, thread, MATRIX_BLOCK_SIDE), 2),
        poly_remainder(ir, poly_quotient(ir, thread, 2 * MATRIX_BLOCK_SIDE), 2)};
    const Poly *place = poly_scale(ir, halves[slab->side != SIDE_ROWS], MATRIX_BLOCK_SIDE);
    place = poly_add(ir, place, slab->tile->corner[slab->side]);
    const Poly *term = poly_scale(ir, halves[slab->side == SIDE_ROWS], MATRIX_BLOCK_SIDE);
    const Poly *line = poly_add(ir, is_slab_transposed(slab) ? term : place,
                                poly_remainder(ir, thread, MATRIX_BLOCK_SIDE));
    return poly_add(ir, poly_scale(ir, line, slab->line), is_slab_transposed(slab) ? place : term);
}

Value matrix_slab_load(Lowering *lowering, const MatrixSlab *slab, const Poly *number, int place,
                       int term) {
    int skipped =
        is_slab_transposed(slab) ? (term * slab->line) + place : (place * slab->line) + term;
    Value offset = offset_in_buffer(lowering, slab, number, own_line(lowering, slab), skipped);
    Instruction *load = emit_instruction(lowering, OP_MATRIX_LOAD, slab->buffer->type,
                                         matrix_lanes(lowering->target), 1, &offset);
    load->buffer = slab->buffer;
    load->bits = is_slab_transposed(slab);
    return load;
}
