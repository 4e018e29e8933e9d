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
    case OP_MATRIX_STORE:
    case OP_MATRIX_PRODUCT:
        return HELPER_MATRICES;
    default:
        return instruction->op == OP_SPLAT && is_matrix(instruction) ? HELPER_MATRICES
                                                                     : HELPER_COUNT;
    }
}

static void print_callee(Printer *printer, const Instruction *instruction) {
    Text *text = printer->text;
    switch (instruction->op) {
    case OP_SPLAT:
        text_append(text, "matrix_of");
        break;
    case OP_MATRIX_LOAD:
        text_append(text, instruction->bits ? "load_transposed_matrix" : "load_matrix");
        break;
    case OP_MATRIX_STORE:
        text_format(text, "store_matrix<%" PRIu64 ">", instruction->bits);
        break;
    case OP_MATRIX_PRODUCT:
        text_format(text, "add_%s_product", type_name(instruction->operands[0]->type));
        break;
    case OP_COPY:
        text_append(text, "start_copy");
        break;
    case OP_END_BATCH:
        text_append(text, "end_batch");
        break;
    default:
        text_format(text, "await_all_but<%" PRIu64 ">", instruction->bits);
        break;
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
