// What feeds and uses a matrix unit, as calls of the dialect's helpers.
#include "codegen/gpu/printer.h"

#include <inttypes.h>

Helper matrix_helper(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_COPY:
    case OP_END_BATCH:
    case OP_AWAIT:
        return HELPER_COPIES;
    case OP_MATRIX_LOAD:
    case OP_TRANSPOSED_LOAD:
    case OP_MATRIX_STORE:
    case OP_MATRIX_PRODUCT:
        return HELPER_MATRICES;
    default:
        return instruction->op == OP_SPLAT && is_matrix(instruction) ? HELPER_MATRICES
                                                                     : HELPER_COUNT;
    }
}

static void print_callee(Printer *printer, const Instruction *instruction) {
    static const char *const NAMES[OPCODE_COUNT] = {
        [OP_SPLAT] = "matrix_of",           [OP_MATRIX_LOAD] = "load_matrix",
        [OP_MATRIX_STORE] = "store_matrix", [OP_TRANSPOSED_LOAD] = "load_transposed_matrix",
        [OP_COPY] = "start_copy",           [OP_END_BATCH] = "end_batch",
        [OP_AWAIT] = "await_all_but",
    };
    if (instruction->op == OP_MATRIX_PRODUCT) {
        text_format(printer->text, "add_%s_product", type_name(instruction->operands[0]->type));
        return;
    }
    text_append(printer->text, NAMES[instruction->op]);
    if (instruction->bits > 0 || instruction->op == OP_AWAIT) {
        text_format(printer->text, "<%" PRIu64 ">", instruction->bits);
    }
}

// The first operands are offsets, one for each buffer.
void print_matrix_call(Printer *printer, const Instruction *instruction) {
    const KernelBuffer *buffers[] = {instruction->buffer, instruction->source, NULL};
    print_callee(printer, instruction);
    text_append(printer->text, "(");
    for (int i = 0; i < instruction->operand_count && i < COUNT_OF(buffers); i++) {
        text_append(printer->text, i ? ", " : "");
        if (buffers[i]) {
            text_format(printer->text, "%s + ", buffer_name(printer, buffers[i]));
        }
        (buffers[i] ? print_operand : print_value)(printer, instruction->operands[i]);
    }
    text_append(printer->text, ")");
}
