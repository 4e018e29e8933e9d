// A GPU thread's loads and stores of several consecutive elements, which it computes with singly.
#include "passes/lower/lowering.h"

static void split_lanes(Lowering *lowering, Value wide, Value *values) {
    values[0] = wide;
    for (int lane = 0; wide->lanes > 1 && lane < wide->lanes; lane++) {
        Instruction *element = emit_instruction(lowering, OP_LANE, wide->type, 1, 1, &wide);
        element->bits = (Bits)lane;
        values[lane] = element;
    }
}

void emit_wide_load(Lowering *lowering, const KernelBuffer *buffer, Value offset, int lanes,
                    Value *values) {
    split_lanes(lowering, emit_load(lowering, buffer, buffer->type, lanes, offset, NULL), values);
}

// A wide load has no mask, so a guard is a branch around it.
static Value load_under_guard(Lowering *lowering, const Expr *read, int lanes) {
    const KernelBuffer *buffer = buffer_holding(lowering, read->tensor);
    note_access(lowering, buffer, read, false);
    Value offset = lower_offset(lowering, read);
    if (expr_is_true(read_guard(read))) {
        return emit_load(lowering, buffer, buffer->type, lanes, offset, NULL);
    }
    Value zero = lower(lowering, expr_integer(lowering->ir, buffer->type, 0));
    Value variable = emit_variable(lowering, read->tensor->name, zero, lanes);
    open_if(lowering, lower(lowering, read_guard(read)));
    emit_set(lowering, variable, emit_load(lowering, buffer, buffer->type, lanes, offset, NULL));
    close_scope(lowering);
    return emit_get(lowering, variable);
}

void lower_wide_read(Lowering *lowering, const Expr *read, int lanes, Value *values) {
    split_lanes(lowering, load_under_guard(lowering, read, lanes), values);
    for (int lane = 0; lane < lanes; lane++) {
        values[lane] = from_stored(lowering, read->type, values[lane]);
    }
}

Value emit_joined(Lowering *lowering, const Value *values, int lanes) {
    Value wide = with_lanes(lowering, to_stored(lowering, values[0]), lanes);
    for (int lane = 1; lane < lanes; lane++) {
        Value operands[] = {wide, to_stored(lowering, values[lane])};
        Instruction *fuller =
            emit_instruction(lowering, OP_WITH_LANE, wide->type, lanes, 2, operands);
        fuller->bits = (Bits)lane;
        wide = fuller;
    }
    return wide;
}

void lower_wide_store(Lowering *lowering, const Expr *element, Value offset, int lanes,
                      const Value *values) {
    KernelBuffer *buffer = buffer_holding(lowering, element->tensor);
    note_access(lowering, buffer, element, true);
    buffer->is_written = true;
    emit_store(lowering, buffer, offset, emit_joined(lowering, values, lanes), NULL);
}
