// The text form of a kernel: an instruction on each line, with constants written where they are
// used.
#include "ir/print.h"
#include "ir/print/number.h"

#include <inttypes.h>

enum { INDENT = 4 };

// Users' names repeat, so a buffer is also told by its place in the kernel.
static void print_buffer_name(Text *text, const Kernel *kernel, const KernelBuffer *buffer) {
    int place = 0;
    while (place < kernel->buffers.count && kernel->buffers.items[place] != buffer) {
        place++;
    }
    text_format(text, "@%s.%d", buffer->name, place);
}

static void print_buffer(Text *text, const Kernel *kernel, const KernelBuffer *buffer) {
    static const char *const SPACES[] = {
        [SPACE_DEVICE] = "device", [SPACE_SCRATCH] = "scratch", [SPACE_SHARED] = "shared"};
    text_format(text, "%*s%s ", INDENT, "", SPACES[buffer->space]);
    print_buffer_name(text, kernel, buffer);
    text_format(text, ": %s", type_name(buffer->type));
    if (buffer->space == SPACE_SHARED) {
        text_format(text, "[%" PRId64 "]", buffer->length);
    }
    if (buffer->layer > 0) {
        text_format(text, " in layer %d", buffer->layer);
    }
    text_append(text, buffer->is_written ? ", written\n" : "\n");
}

static void print_value(Text *text, const Instruction *value) {
    if (value->op == OP_CONSTANT) {
        print_number(text, value->type, value->bits);
    } else if (value->name) {
        text_format(text, "%%%s.%d", value->name, value->id);
    } else {
        text_format(text, "%%%d", value->id);
    }
}

static void print_result(Text *text, const Instruction *instruction) {
    print_value(text, instruction);
    text_format(text, ": %s", type_name(instruction->type));
    if (instruction->lanes > 1) {
        text_format(text, "x%d", instruction->lanes);
    }
    text_append(text, " = ");
}

// An operator such as + stands between its two operands.
static bool is_infix(const Instruction *instruction) {
    char first = opcode_facts(instruction->op)->spelling[0];
    return instruction->operand_count == 2 && (first < 'a' || first > 'z');
}

static bool is_numbered(Opcode op) {
    return op == OP_EXCHANGE || op == OP_LANE || op == OP_WITH_LANE || op == OP_FAIL ||
           op == OP_AWAIT;
}

static void print_operation(Text *text, const Kernel *kernel, const Instruction *instruction) {
    const char *spelling = opcode_facts(instruction->op)->spelling;
    if (is_infix(instruction)) {
        print_value(text, instruction->operands[0]);
        text_format(text, " %s ", spelling);
        print_value(text, instruction->operands[1]);
        return;
    }
    text_append(text, spelling);
    if (instruction->buffer) {
        text_append(text, " ");
        print_buffer_name(text, kernel, instruction->buffer);
    }
    if (instruction->source) {
        text_append(text, " from ");
        print_buffer_name(text, kernel, instruction->source);
    }
    for (int i = 0; i < instruction->operand_count; i++) {
        text_append(text, i || instruction->buffer ? ", " : " ");
        print_value(text, instruction->operands[i]);
    }
    if (instruction->op == OP_SYMBOL) {
        text_format(text, " %s", kernel->sizes.items[instruction->bits]->name);
    } else if (instruction->op == OP_ATOMIC) {
        text_format(text, " by %s", opcode_facts((Opcode)instruction->bits)->spelling);
    } else if (instruction->op == OP_FOR) {
        text_append(text, instruction->bits == STAYS_ROLLED ? " rolled" : "");
    } else if (instruction->buffer && instruction->bits > 0) {
        text_format(text, " with pitch %" PRIu64, instruction->bits);
    } else if (instruction->picks) {
        for (int lane = 0; lane < instruction->lanes; lane++) {
            text_format(text, " %d", instruction->picks[lane]);
        }
    } else if (is_numbered(instruction->op)) {
        text_format(text, " #%" PRIu64, instruction->bits);
    }
}

static void print_block(Text *text, const Kernel *kernel, const InstructionList *block,
                        int indent) {
    FOR_EACH (item, *block) {
        const Instruction *instruction = *item;
        if (instruction->op == OP_CONSTANT) {
            continue;
        }
        text_repeat(text, ' ', (size_t)indent);
        if (!opcode_is(instruction->op, GIVES_NOTHING)) {
            print_result(text, instruction);
        }
        print_operation(text, kernel, instruction);
        if (instruction->op == OP_FOR || instruction->op == OP_IF) {
            text_append(text, " {\n");
            print_block(text, kernel, &instruction->body, indent + INDENT);
            text_format(text, "%*s}", indent, "");
        }
        text_append(text, "\n");
    }
}

void print_kernel(Text *text, const Kernel *kernel) {
    text_format(text, "kernel %s(", kernel->name);
    for (int i = 0; i < kernel->sizes.count; i++) {
        text_format(text, "%s%s", i ? ", " : "", kernel->sizes.items[i]->name);
    }
    text_append(text, ")");
    if (kernel->group_threads > 1) {
        text_format(text, " in groups of %d", kernel->group_threads);
    }
    text_append(text, " {\n");
    FOR_EACH (buffer, kernel->buffers) {
        print_buffer(text, kernel, *buffer);
    }
    print_block(text, kernel, &kernel->body, INDENT);
    text_append(text, "}\n");
}
