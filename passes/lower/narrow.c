// Does the integer arithmetic of vectors in the narrowest lanes that ranges allow.
//
// A value that was computed narrowly is a CONVERT to its own type, which the next operation looks
// through. Lanes never get narrower than those of the operands: packing would cost what it saves.
#include "passes/lower/lowering.h"

static Value before_widening(Value value) {
    while (value->op == OP_CONVERT && type_is_integer(value->operands[0]->type) &&
           type_bytes(value->operands[0]->type) < type_bytes(value->type) &&
           (type_is_signed(value->type) || !type_is_signed(value->operands[0]->type))) {
        value = value->operands[0];
    }
    return value;
}

Value emit_resized(Lowering *lowering, Type type, Value value) {
    if (value->type == type) {
        return value;
    }
    if (value->op == OP_CONSTANT) {
        return lower(lowering, expr_integer(lowering->ir, type, (int64_t)value->bits));
    }
    value = before_widening(value);
    return value->type == type ? value : emit_unary(lowering, OP_CONVERT, type, value);
}

// Whether the low bits of the result depend only on the low bits of the operands.
static bool is_modular(Opcode op) {
    return op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_NEGATE ||
           op == OP_AND || op == OP_OR || op == OP_XOR;
}

// Vector units have few operations on bytes beyond adding, comparing and choosing.
static bool needs_two_bytes(Opcode op) {
    return op == OP_MULTIPLY || op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT || op == OP_QUOTIENT;
}

// All that the lanes have to hold, if the operation is to give what it gives in its own type.
static Range range_to_hold(Opcode op, const Expr *const *operands) {
    Range a = operands[op == OP_SELECT]->range;
    Range b = operands[opcode_facts(op)->operand_count - 1]->range;
    if (op == OP_SELECT) {
        return range_union(a, b);
    }
    if (op == OP_POPCOUNT || op == OP_REMAINDER) {
        return RANGE_UNBOUNDED;
    }
    Range result = range_apply(op, a, b);
    return is_modular(op) ? result : range_union(result, range_union(a, b));
}

static Type working_type(Opcode op, const Expr *const *operands, const Value *values) {
    int count = opcode_facts(op)->operand_count;
    Type own = operands[count - 1]->type;
    Range range = range_to_hold(op, operands);
    int bytes = needs_two_bytes(op) ? 2 : 1;
    for (int i = op == OP_SELECT; i < count; i++) {
        int held = values[i]->lanes > 1 ? type_bytes(before_widening(values[i])->type) : 1;
        bytes = held > bytes ? held : bytes;
    }
    Type type = type_for(range, bytes);
    bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    if (!range_contains(range_of_type(own), range) || type_bytes(type) >= type_bytes(own) ||
        (is_shift && operands[1]->range.high >= type_bits(type))) {
        return own;
    }
    return type;
}

// A choice between two scalars has no narrow operand to follow.
static bool has_integer_vector(int count, const Value *values) {
    for (int i = 0; i < count; i++) {
        if (values[i]->lanes > 1 && type_is_integer(values[i]->type)) {
            return true;
        }
    }
    return false;
}

// What is not negative is widened with zeros, which can be looked through whatever the new type is.
static Value emit_integer_conversion(Lowering *lowering, Type type, Range range, Value value) {
    value = before_widening(value);
    if (range.low >= 0 && type_bytes(value->type) < type_bytes(type)) {
        value = emit_resized(lowering, type_unsigned(value->type), value);
    }
    return emit_resized(lowering, type, value);
}

Value emit_narrowly(Lowering *lowering, Opcode op, Type type, const Expr *const *operands,
                    const Value *values) {
    int count = opcode_facts(op)->operand_count;
    bool converts = op == OP_CONVERT && type_is_integer(type);
    if (!has_integer_vector(count, values) ||
        !(converts || op == OP_SELECT || opcode_is(op, ON_INTEGERS))) {
        return emit_operation(lowering, op, type, count, values);
    }
    if (converts) {
        return emit_integer_conversion(lowering, type, operands[0]->range, values[0]);
    }
    Type work = working_type(op, operands, values);
    Value resized[3] = {values[0]};
    for (int i = op == OP_SELECT; i < count; i++) {
        resized[i] = emit_resized(lowering, work, values[i]);
    }
    if (opcode_is(op, GIVES_BOOL)) {
        return emit_operation(lowering, op, type, count, resized);
    }
    return emit_resized(lowering, type, emit_operation(lowering, op, work, count, resized));
}

Type index_type(const Lowering *lowering, const Poly *poly) {
    bool is_vector = lowering->scope->lanes > 1 && varies(lowering, expr_poly(lowering->ir, poly));
    return is_vector && range_contains(range_of_type(TYPE_I32), poly->range) ? TYPE_I32 : TYPE_I64;
}

Value emit_lane_offsets(Lowering *lowering, const KernelBuffer *buffer, const Tensor *tensor,
                        Value offset) {
    if (offset->lanes > 1 && buffer->space == SPACE_DEVICE &&
        tensor_element_count(lowering->ir, tensor)->range.high <= INT32_MAX) {
        offset = emit_resized(lowering, TYPE_I64, emit_resized(lowering, TYPE_I32, offset));
    }
    return with_lanes(lowering, offset, lowering->scope->lanes);
}
