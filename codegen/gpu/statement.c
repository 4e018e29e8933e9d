// Blocks of instructions as C statements.
#include "codegen/gpu/printer.h"

#include <inttypes.h>

enum { INDENT = 4 };

static void print_body(Printer *printer, const InstructionList *body, int depth) {
    text_append(printer->text, ") {\n");
    print_statements(printer, body, depth + 1);
    text_format(printer->text, "%*s}", depth * INDENT, "");
}

static void print_for(Printer *printer, const Instruction *loop, int depth) {
    static const char *const BEFORE_INDEX[] = {"for (i64 ", "; ", "; "};
    static const char *const AFTER_INDEX[] = {" = ", " < ", " += "};
    for (int i = 0; i < COUNT_OF(BEFORE_INDEX); i++) {
        text_append(printer->text, BEFORE_INDEX[i]);
        print_name(printer, loop);
        text_append(printer->text, AFTER_INDEX[i]);
        print_value(printer, loop->operands[i]);
    }
    print_body(printer, &loop->body, depth);
}

static void print_assigned(Printer *printer, const Instruction *value) {
    text_append(printer->text, " = ");
    print_value(printer, value);
    text_append(printer->text, ";");
}

static void print_atomic(Printer *printer, const Instruction *atomic) {
    printer->uses_helper[HELPER_ATOMICS] = true;
    Opcode op = (Opcode)atomic->bits;
    text_format(printer->text, "%s_atomically(&",
                op == OP_ADD ? "add" : opcode_facts(op)->spelling);
    print_element(printer, atomic);
    text_append(printer->text, ", ");
    print_value(printer, atomic->operands[1]);
    text_append(printer->text, ");");
}

static void print_store(Printer *printer, const Instruction *store) {
    const Instruction *mask = access_mask(store);
    if (mask) {
        text_append(printer->text, "if (");
        print_value(printer, mask);
        text_append(printer->text, ") ");
    }
    if (store->op == OP_ATOMIC) {
        print_atomic(printer, store);
    } else {
        print_element(printer, store);
        print_assigned(printer, store->operands[1]);
    }
}

static void print_declaration(Printer *printer, const Instruction *value) {
    text_format(printer->text, "%s%s ", value->op == OP_VARIABLE ? "" : "const ",
                type_of(printer, value));
    print_name(printer, value);
    text_append(printer->text, " = ");
    print_definition(printer, value);
    text_append(printer->text, ";");
}

static void print_statement(Printer *printer, const Instruction *instruction, int depth) {
    const Dialect *dialect = printer->dialect;
    switch (instruction->op) {
    case OP_STORE:
    case OP_ATOMIC:
        print_store(printer, instruction);
        break;
    case OP_SET:
        print_name(printer, instruction->operands[0]);
        print_assigned(printer, instruction->operands[1]);
        break;
    case OP_FOR:
        print_for(printer, instruction, depth);
        break;
    case OP_IF:
        text_append(printer->text, "if (");
        print_value(printer, instruction->operands[0]);
        print_body(printer, &instruction->body, depth);
        break;
    case OP_BREAK:
        text_append(printer->text, "break;");
        break;
    case OP_RETURN:
        text_append(printer->text, "return;");
        break;
    case OP_BARRIER:
        text_append(printer->text, dialect->barrier);
        break;
    case OP_FAIL:
        text_format(printer->text, "%s%" PRIu64 "u%s", dialect->failure.before, instruction->bits,
                    dialect->failure.after);
        break;
    default:
        print_declaration(printer, instruction);
        break;
    }
}

void print_statements(Printer *printer, const InstructionList *block, int depth) {
    FOR_EACH (instruction, *block) {
        if (!printer->is_folded[(*instruction)->id]) {
            text_format(printer->text, "%*s", depth * INDENT, "");
            print_statement(printer, *instruction, depth);
            text_append(printer->text, "\n");
        }
    }
}
