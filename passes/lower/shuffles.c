// Accesses that are not consecutive, but regular enough to be whole loads and shuffles: short
// strides, and blocks that are transposed in registers.
#include "passes/lower/lowering.h"

#include <stdlib.h>

// A body is written out for each column of a block, so it has to be small; in expressions.
enum { LARGEST_TRANSPOSING_BODY = 100 };

static int *new_picks(Lowering *lowering, int lanes) {
    return NEW_ARRAY(lowering->ir->arena, int, lanes);
}

static Value emit_shuffle(Lowering *lowering, Value a, Value b, const int *picks, int lanes) {
    Instruction *shuffle =
        emit_instruction(lowering, OP_SHUFFLE, a->type, lanes, 2, (Value[]){a, b});
    shuffle->picks = picks;
    return shuffle;
}

static Value load_at(Lowering *lowering, const KernelBuffer *buffer, Value offset, int lanes) {
    return emit_load(lowering, buffer, buffer->type, lanes, offset, NULL);
}

// Loads whole vectors from the lowest element to the highest, the last one moved back so as to end
// there, and takes from each the lanes that it holds.
Value emit_strided_load(Lowering *lowering, const KernelBuffer *buffer, Value first, int stride) {
    int lanes = lowering->scope->lanes;
    int length = (abs(stride) * (lanes - 1)) + 1;
    int lowest = stride < 0 ? 1 - length : 0;
    Value result = NULL;
    for (int done = 0; done < length; done += lanes) {
        int start = lowest + (done + lanes < length ? done : length - lanes);
        int *picks = new_picks(lowering, lanes);
        for (int lane = 0; lane < lanes; lane++) {
            int place = lane * stride;
            bool is_here = place >= lowest + done && place < start + lanes;
            picks[lane] = is_here ? lanes + place - start : lane;
        }
        Value offset = emit_binary(lowering, OP_ADD, first, emit_index(lowering, start));
        Value part = load_at(lowering, buffer, offset, lanes);
        result = emit_shuffle(lowering, result ? result : part, part, picks, lanes);
    }
    return result;
}

// Data may choose any `first`, so adding to it could wrap.
static Value lanes_are_inside(Lowering *lowering, const Tensor *tensor, Value first, int stride) {
    Ir *ir = lowering->ir;
    int64_t reach = (int64_t)stride * (lowering->scope->lanes - 1);
    Value lowest = emit_index(lowering, stride < 0 ? -reach : 0);
    const Poly *end = poly_offset(ir, tensor_element_count(ir, tensor), stride < 0 ? 0 : -reach);
    Value is_past_start = emit_binary(lowering, OP_LESS_EQUAL, lowest, first);
    return emit_binary(lowering, OP_AND, is_past_start,
                       emit_binary(lowering, OP_LESS, first, lower_poly(lowering, end)));
}

// Only the two ends of a tensor come here, so it is a loop rather than code for each lane.
static void load_lane_by_lane(Lowering *lowering, const KernelBuffer *buffer, Value first,
                              int stride, Value mask, Value variable) {
    Value lane = open_count(lowering, "lane", variable->lanes);
    Value numbers = emit_instruction(lowering, OP_LANE_NUMBER, TYPE_I32, variable->lanes, 0, NULL);
    Value is_here =
        emit_binary(lowering, OP_EQUAL, numbers, emit_unary(lowering, OP_CONVERT, TYPE_I32, lane));
    Value step = emit_binary(lowering, OP_MULTIPLY, lane, emit_index(lowering, stride));
    Value element =
        emit_load(lowering, buffer, buffer->type, 1, emit_binary(lowering, OP_ADD, first, step),
                  in_any_lane(lowering, emit_binary(lowering, OP_AND, is_here, mask)));
    emit_set(lowering, variable,
             emit_select(lowering, is_here, element, emit_get(lowering, variable)));
    close_scope(lowering);
}

Value emit_load_past_mask(Lowering *lowering, const KernelBuffer *buffer, const Tensor *tensor,
                          Value first, int stride, Value mask) {
    int lanes = lowering->scope->lanes;
    Value zero = lower(lowering, expr_integer(lowering->ir, buffer->type, 0));
    Value variable = emit_variable(lowering, tensor->name, zero, lanes);
    Value is_safe = mask->lanes == 1 ? mask : lanes_are_inside(lowering, tensor, first, stride);
    open_if(lowering, is_safe);
    Value loaded = stride == 1 ? load_at(lowering, buffer, first, lanes)
                               : emit_strided_load(lowering, buffer, first, stride);
    // An element that has not been written yet may be outside the range that its tensor claims.
    // A float claims none, and what a guarded read gives where it is off is unspecified.
    bool clears = mask->lanes > 1 && !type_is_float(buffer->type);
    emit_set(lowering, variable, clears ? emit_select(lowering, mask, loaded, zero) : loaded);
    close_scope(lowering);
    if (mask->lanes > 1) {
        open_if(lowering, emit_unary(lowering, OP_NOT, TYPE_BOOL, is_safe));
        load_lane_by_lane(lowering, buffer, first, stride, mask, variable);
        close_scope(lowering);
    }
    return emit_get(lowering, variable);
}

void emit_reversed_store(Lowering *lowering, const KernelBuffer *buffer, Value first, Value value) {
    int *picks = new_picks(lowering, value->lanes);
    for (int lane = 0; lane < value->lanes; lane++) {
        picks[lane] = value->lanes - 1 - lane;
    }
    Value lowest = emit_binary(lowering, OP_ADD, first, emit_index(lowering, 1 - value->lanes));
    emit_store(lowering, buffer, lowest, emit_shuffle(lowering, value, value, picks, value->lanes),
               NULL);
}

// The block's rows for lanes `lane`, `lane + 4` ... one after another, in a vector of `lanes`.
static Value load_rows(Lowering *lowering, const Expr *read, int lane, int lanes) {
    if (lanes == BLOCK_COLUMNS) {
        return lower_row(lowering, read, lane, BLOCK_COLUMNS);
    }
    Value low = load_rows(lowering, read, lane, lanes / 2);
    Value high = load_rows(lowering, read, lane + (lanes / 2), lanes / 2);
    int *picks = new_picks(lowering, lanes);
    for (int i = 0; i < lanes; i++) {
        picks[i] = i;
    }
    return emit_shuffle(lowering, low, high, picks, lanes);
}

// In each group of four lanes, interleaves runs of `run` lanes from one half of `a` and of `b`.
static Value emit_zip(Lowering *lowering, Value a, Value b, int run, int half) {
    int *picks = new_picks(lowering, a->lanes);
    for (int lane = 0; lane < a->lanes; lane++) {
        int place = lane % BLOCK_COLUMNS;
        int in_half = run == 1 ? place / 2 : place % 2;
        picks[lane] = (place / run % 2 * a->lanes) + lane - place + (2 * half) + in_half;
    }
    return emit_shuffle(lowering, a, b, picks, a->lanes);
}

typedef struct {
    const Expr *read;
    Value columns[BLOCK_COLUMNS];
} Transposed;

// No shuffle crosses a group of four lanes, which is what vector units do fastest.
static Transposed load_block(Lowering *lowering, const Expr *read) {
    Value rows[BLOCK_COLUMNS];
    for (int row = 0; row < BLOCK_COLUMNS; row++) {
        rows[row] = load_rows(lowering, read, row, lowering->scope->lanes);
    }
    Transposed block = {.read = read};
    for (int half = 0; half < 2; half++) {
        Value upper = emit_zip(lowering, rows[0], rows[1], 1, half);
        Value lower_pair = emit_zip(lowering, rows[2], rows[3], 1, half);
        for (int column = 0; column < 2; column++) {
            block.columns[(2 * half) + column] = emit_zip(lowering, upper, lower_pair, 2, column);
        }
    }
    return block;
}

static ExprList transposed_reads(Lowering *lowering, const Sweep *sweep, const Symbol *index) {
    Ir *ir = lowering->ir;
    const Scope *scope = lowering->scope;
    ExprList reads = {0};
    ExprList exprs = sweep_exprs(ir->arena, sweep);
    if (scope->lanes < BLOCK_COLUMNS || scope->mask || exprs.count > LARGEST_TRANSPOSING_BODY) {
        return reads;
    }
    FOR_EACH (expr, exprs) {
        if ((*expr)->has_loop) {
            return (ExprList){0};
        }
        if ((*expr)->op == OP_READ && has_buffer(lowering->storage, (*expr)->tensor) &&
            !reads_stage_of(ir->arena, sweep, *expr) &&
            is_transposed(ir, *expr, scope->lane_index, index)) {
            PUSH(ir->arena, reads, *expr);
        }
    }
    return reads;
}

void lower_transposed_blocks(Lowering *lowering, const Sweep *sweep, IndexLoop *range,
                             SweepLowering *lower_body) {
    ExprList reads = transposed_reads(lowering, sweep, range->index);
    if (reads.count == 0) {
        return;
    }
    IndexLoop blocks = {range->index, range->begin, range->end, .lanes = BLOCK_COLUMNS};
    Value end = end_of_whole_vectors(lowering, &blocks);
    Value first =
        open_for(lowering, "block", range->begin, end, emit_index(lowering, BLOCK_COLUMNS));
    ARRAY(Transposed) loaded = {0};
    open_scope(lowering);
    bind_value(lowering, range->index, first);
    FOR_EACH (read, reads) {
        PUSH(lowering->ir->arena, loaded, load_block(lowering, *read));
    }
    close_scope(lowering);
    for (int column = 0; column < BLOCK_COLUMNS; column++) {
        open_scope(lowering);
        bind_value(lowering, range->index,
                   emit_binary(lowering, OP_ADD, first, emit_index(lowering, column)));
        FOR_EACH (block, loaded) {
            bind_value(lowering, block->read,
                       from_stored(lowering, block->read->type, block->columns[column]));
        }
        lower_body(lowering, sweep);
        close_scope(lowering);
    }
    close_scope(lowering);
    range->begin = end;
}
