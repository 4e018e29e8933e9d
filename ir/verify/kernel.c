// Checks a kernel's structure: its buffers, what each instruction can see, and where it stands.
#include "ir/verify.h"
#include "ir/verify/divergence.h"
#include "ir/verify/instruction.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Target *target;
    Map buffers;                 // the set of the kernel's own
    bool *is_id_taken;           // by id
    const Instruction **visible; // by id; null where out of scope
    int loop_depth;
} Verifier;

static bool is_identifier(const char *name) {
    static const char CHARACTERS[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return name[0] && (name[0] < '0' || name[0] > '9') && !name[strspn(name, CHARACTERS)];
}

static const char *buffer_fault(const KernelBuffer *buffer, int binding, const Target *target) {
    if (buffer->type == TYPE_BOOL || (buffer->type == TYPE_F64 && !target->has_f64)) {
        return "holds a type that the target cannot store";
    }
    if (buffer->space == SPACE_DEVICE) {
        return buffer->binding == binding ? NULL : "is out of the order of binding";
    }
    if ((buffer->space == SPACE_SHARED) != target_has_groups(target)) {
        return "is in a space that the target lacks";
    }
    if (buffer->space == SPACE_SHARED &&
        (buffer->length < 1 || buffer->length > target_most_shared_bytes(target))) {
        return "has a length that shared memory cannot hold";
    }
    return NULL;
}

static const char *buffers_fault(Verifier *verifier) {
    int binding = 0;
    FOR_EACH (item, verifier->kernel->buffers) {
        const KernelBuffer *buffer = *item;
        const char *fault = map_get(&verifier->buffers, buffer)
                                ? "is listed twice"
                                : buffer_fault(buffer, binding, verifier->target);
        if (fault) {
            return arena_format(verifier->arena, "buffer %s %s", buffer->name, fault);
        }
        map_put(verifier->arena, &verifier->buffers, buffer, buffer);
        binding += buffer->space == SPACE_DEVICE;
    }
    return kernel_shared_bytes(verifier->kernel) > target_most_shared_bytes(verifier->target)
               ? "it needs more shared memory than the target has"
               : NULL;
}

static const char *signature_fault(Verifier *verifier) {
    const Kernel *kernel = verifier->kernel;
    if (!is_identifier(kernel->name)) {
        return "its name is not an identifier";
    }
    int threads = kernel->group_threads;
    if (target_has_groups(verifier->target) &&
        (threads < 1 || threads > verifier->target->group_threads || (threads & (threads - 1)))) {
        return "the target has no groups of its size";
    }
    FOR_EACH (size, kernel->sizes) {
        if ((*size)->kind != SYMBOL_DIMENSION && (*size)->kind != SYMBOL_COUNTER) {
            return "one of its sizes is neither a dimension nor a counter";
        }
    }
    return buffers_fault(verifier);
}

static bool has_right_operand_count(const Instruction *instruction) {
    int count = instruction->operand_count;
    switch (instruction->op) {
    case OP_LOAD:
        return count == 1 || count == 2;
    case OP_STORE:
    case OP_ATOMIC:
        return count == 2 || count == 3;
    default:
        return count == opcode_facts(instruction->op)->operand_count;
    }
}

static bool has_id_in_range(const Verifier *verifier, const Instruction *instruction) {
    return instruction->id >= 0 && instruction->id < verifier->kernel->instruction_count;
}

static const char *operands_fault(const Verifier *verifier, const Instruction *instruction) {
    if (!has_right_operand_count(instruction)) {
        return "has the wrong number of operands";
    }
    for (int i = 0; i < instruction->operand_count; i++) {
        const Instruction *operand = instruction->operands[i];
        if (!operand || !has_id_in_range(verifier, operand) ||
            verifier->visible[operand->id] != operand) {
            return "uses a value that is not in scope";
        }
        bool needs_variable = i == 0 && (instruction->op == OP_GET || instruction->op == OP_SET);
        if (needs_variable != (operand->op == OP_VARIABLE)) {
            return needs_variable ? "needs a variable" : "uses a variable without getting it";
        }
    }
    return NULL;
}

static const char *foreign_buffer_fault(const Verifier *verifier, const Instruction *access) {
    bool is_known = access->buffer && map_get(&verifier->buffers, access->buffer);
    is_known &=
        access->op != OP_COPY || (access->source && map_get(&verifier->buffers, access->source));
    return is_known ? NULL : "uses a buffer that is not the kernel's";
}

// What an instruction needs of the kernel and the target around it.
static const char *context_fault(const Verifier *verifier, const Instruction *instruction) {
    const Kernel *kernel = verifier->kernel;
    switch (instruction->op) {
    case OP_SYMBOL:
        return instruction->bits < (Bits)kernel->sizes.count ? NULL : "is not one of the sizes";
    case OP_FIRST_TASK:
    case OP_END_TASK:
    case OP_MUST_STOP:
        return target_has_groups(verifier->target) ? "needs a target without groups" : NULL;
    case OP_GROUP:
    case OP_GROUP_COUNT:
    case OP_THREAD:
    case OP_BARRIER:
    case OP_LANE:
    case OP_WITH_LANE:
        return target_has_groups(verifier->target) ? NULL : "needs a target with groups";
    case OP_LOAD:
    case OP_STORE:
    case OP_COPY:
    case OP_MATRIX_LOAD:
    case OP_TRANSPOSED_LOAD:
    case OP_MATRIX_STORE:
        return foreign_buffer_fault(verifier, instruction);
    case OP_ATOMIC:
        return target_has_groups(verifier->target) ? foreign_buffer_fault(verifier, instruction)
                                                   : "needs a target with groups";
    case OP_EXCHANGE:
        return instruction->lanes > 1 || instruction->bits < (Bits)kernel->group_threads
                   ? NULL
                   : "reaches past its group";
    case OP_STREAM:
    case OP_PREFETCH:
        return target_has_groups(verifier->target) ? "needs a target without groups"
                                                   : foreign_buffer_fault(verifier, instruction);
    case OP_BREAK:
        return verifier->loop_depth > 0 ? NULL : "is outside every loop";
    case OP_FAIL:
        if (instruction->bits < 1 || instruction->bits > UINT32_MAX) {
            return "has no site's number";
        }
        return kernel->can_fail ? NULL : "is in a kernel that is not marked as able to fail";
    default:
        return NULL;
    }
}

static const char *own_fault(Verifier *verifier, const Instruction *instruction, bool ends_if) {
    Opcode op = instruction->op;
    if (!opcode_is(op, IN_KERNEL)) {
        return "is not an operation of kernels";
    }
    if (!has_id_in_range(verifier, instruction) || verifier->is_id_taken[instruction->id]) {
        return "has no id of its own";
    }
    verifier->is_id_taken[instruction->id] = true;
    if (instruction->body.count > 0 && op != OP_FOR && op != OP_IF) {
        return "cannot have a body";
    }
    if ((op == OP_BREAK || op == OP_RETURN) && !ends_if) {
        return "does not end the body of an if";
    }
    const char *fault = operands_fault(verifier, instruction);
    fault = fault ? fault : context_fault(verifier, instruction);
    return fault ? fault : instruction_fault(instruction, verifier->target);
}

static const char *block_fault(Verifier *verifier, const InstructionList *block, bool is_in_if) {
    for (int i = 0; i < block->count; i++) {
        const Instruction *instruction = block->items[i];
        const char *fault = own_fault(verifier, instruction, is_in_if && i == block->count - 1);
        if (fault) {
            return arena_format(verifier->arena, "%%%d (%s) %s", instruction->id,
                                opcode_facts(instruction->op)->spelling, fault);
        }
        bool is_loop = instruction->op == OP_FOR;
        bool is_value = !opcode_is(instruction->op, GIVES_NOTHING);
        verifier->visible[instruction->id] = is_value ? instruction : NULL;
        verifier->loop_depth += is_loop;
        fault = block_fault(verifier, &instruction->body, instruction->op == OP_IF);
        verifier->loop_depth -= is_loop;
        if (fault) {
            return fault;
        }
        if (is_loop) {
            verifier->visible[instruction->id] = NULL; // an index ends with its loop
        }
    }
    FOR_EACH (instruction, *block) {
        verifier->visible[(*instruction)->id] = NULL;
    }
    return NULL;
}

static const char *divergence_fault(const Verifier *verifier) {
    const Instruction *meeting =
        target_has_groups(verifier->target)
            ? divergent_meeting(verifier->arena, verifier->kernel, verifier->target)
            : NULL;
    return meeting ? arena_format(verifier->arena, "%%%d (%s) is not reached by all of its threads",
                                  meeting->id, opcode_facts(meeting->op)->spelling)
                   : NULL;
}

const char *verify_kernel(Ir *ir, const Kernel *kernel, const Target *target) {
    Verifier verifier = {
        .arena = ir->arena,
        .kernel = kernel,
        .target = target,
        .is_id_taken = NEW_ARRAY(ir->arena, bool, kernel->instruction_count),
        .visible = NEW_ARRAY(ir->arena, const Instruction *, kernel->instruction_count),
    };
    const char *fault = signature_fault(&verifier);
    fault = fault ? fault : block_fault(&verifier, &kernel->body, false);
    fault = fault ? fault : divergence_fault(&verifier);
    return fault ? arena_format(ir->arena, "kernel %s: %s", kernel->name, fault) : NULL;
}
