// A GPU thread's loads and stores of several consecutive elements, which it computes with singly.
#include "passes/lower/lowering.h"

void emit_wide_load(Lowering *lowering, const KernelBuffer *buffer, Value offset, int lanes,
                    Value *values) {
    Value wide = emit_load(lowering, buffer, buffer->type, lanes, offset, NULL);
    values[0] = wide;
    for (int lane = 0; lanes > 1 && lane < lanes; lane++) {
        Instruction *element = emit_instruction(lowering, OP_LANE, wide->type, 1, 1, &wide);
        element->bits = (Bits)lane;
        values[lane] = element;
    }
}

static Value lower_offset(Lowering *lowering, const Expr *access) {
    Layout layout = row_major_layout(lowering->ir, access->tensor);
    return lower(lowering, read_offset(lowering->ir, access, &layout));
}

void lower_wide_read(Lowering *lowering, const Expr *read, int lanes, Value *values) {
    Value offset = lower_offset(lowering, read);
    emit_wide_load(lowering, device_buffer(lowering, read->tensor), offset, lanes, values);
    for (int lane = 0; lane < lanes; lane++) {
        values[lane] = from_stored(lowering, read->type, values[lane]);
    }
}

void lower_wide_store(Lowering *lowering, const Expr *element, int lanes, const Value *values) {
    KernelBuffer *buffer = device_buffer(lowering, element->tensor);
    buffer->is_written = true;
    Value wide = with_lanes(lowering, to_stored(lowering, values[0]), lanes);
    for (int lane = 1; lane < lanes; lane++) {
        Value operands[] = {wide, to_stored(lowering, values[lane])};
        Instruction *fuller =
            emit_instruction(lowering, OP_WITH_LANE, wide->type, lanes, 2, operands);
        fuller->bits = (Bits)lane;
        wide = fuller;
    }
    emit_store(lowering, buffer, lower_offset(lowering, element), wide, NULL);
}
