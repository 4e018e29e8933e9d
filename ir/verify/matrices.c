// The last part of the table at the head of ir/kernel.h, as checks.
#include "ir/verify/matrices.h"

static bool is_copying(Opcode op) {
    return op == OP_COPY || op == OP_END_BATCH || op == OP_AWAIT;
}

bool serves_matrix_unit(const Instruction *instruction, const Target *target) {
    bool has_matrix = is_matrix(instruction);
    for (int i = 0; i < instruction->operand_count; i++) {
        has_matrix |= is_matrix(instruction->operands[i]);
    }
    Opcode op = instruction->op;
    return is_copying(op) || op == OP_MATRIX_LOAD || op == OP_TRANSPOSED_LOAD ||
           op == OP_MATRIX_STORE || op == OP_MATRIX_PRODUCT ||
           (has_matrix && target_has_groups(target));
}

static bool holds(const Instruction *value, Type type, int lanes) {
    return value->type == type && value->lanes == lanes;
}

static bool is_index(const Instruction *value) {
    return holds(value, TYPE_I32, 1) || holds(value, TYPE_I64, 1);
}

static const char *copy_fault(const Instruction *copy) {
    const Instruction *const *operands = copy->operands;
    if (copy->buffer->space != SPACE_SHARED || !copy->buffer->is_written ||
        copy->source->space != SPACE_DEVICE || copy->source->type != copy->buffer->type) {
        return "needs to go from a device's buffer to a written, shared one of its type";
    }
    return is_index(operands[0]) && is_index(operands[1]) && holds(operands[2], TYPE_BOOL, 1)
               ? NULL
               : "needs two scalar offsets and a scalar bool";
}

static bool is_factor(const Instruction *value, const Target *target) {
    return unit_multiplies(target, value->type) && value->lanes == matrix_lanes(target);
}

static bool is_sum(const Instruction *value, const Target *target) {
    return holds(value, TYPE_F32, matrix_lanes(target));
}

static const char *pitch_fault(const Instruction *access, const Target *target) {
    if (access->op != OP_MATRIX_STORE && unit_gathers(target, access->type)) {
        return access->bits == 0 ? NULL : "has a pitch, though each thread gives a line";
    }
    return access->bits >= (Bits)target->matrix_unit.side &&
                   access->bits * (Bits)type_bytes(access->buffer->type) % MAX_ACCESS_BYTES == 0
               ? NULL
               : "has lines that overlap or are not aligned";
}

static const char *access_fault(const Instruction *access, const Target *target) {
    const KernelBuffer *buffer = access->buffer;
    if (buffer->space != SPACE_SHARED || !is_index(access->operands[0])) {
        return "needs a shared buffer and a scalar offset";
    }
    if (access->op != OP_MATRIX_STORE) {
        return is_factor(access, target) && access->type == buffer->type
                   ? pitch_fault(access, target)
                   : "needs to give a factor of its buffer's type";
    }
    return is_sum(access->operands[1], target) && buffer->type == TYPE_F32 && buffer->is_written
               ? pitch_fault(access, target)
               : "needs a matrix of sums, and a written buffer of f32";
}

static const char *matrix_fault(const Instruction *instruction, const Target *target) {
    const Instruction *const *operands = instruction->operands;
    switch (instruction->op) {
    case OP_MATRIX_LOAD:
    case OP_TRANSPOSED_LOAD:
    case OP_MATRIX_STORE:
        return access_fault(instruction, target);
    case OP_MATRIX_PRODUCT:
        return is_factor(operands[0], target) && is_factor(operands[1], target) &&
                       operands[0]->type == operands[1]->type && is_sum(operands[2], target) &&
                       is_sum(instruction, target)
                   ? NULL
                   : "needs two factors of one type, and matrices of sums";
    case OP_SPLAT:
        return is_sum(instruction, target) && holds(operands[0], TYPE_F32, 1)
                   ? NULL
                   : "needs to make a matrix of sums from a scalar f32";
    case OP_VARIABLE:
    case OP_GET:
        return holds(instruction, operands[0]->type, operands[0]->lanes)
                   ? NULL
                   : "differs from its operand in type";
    case OP_SET:
        return holds(operands[1], operands[0]->type, operands[0]->lanes)
                   ? NULL
                   : "would change its variable's type";
    default:
        return "does not apply to matrices";
    }
}

const char *matrix_unit_fault(const Instruction *instruction, const Target *target) {
    if (!is_copying(instruction->op)) {
        return target->matrix_unit.side > 0 ? matrix_fault(instruction, target)
                                            : "is a vector or a matrix that the target lacks";
    }
    if (!target->has_background_copies) {
        return "needs a target with copies in the background";
    }
    return instruction->op == OP_COPY ? copy_fault(instruction) : NULL;
}
