// Blocks of instructions as C statements.
#include "codegen/gpu/printer.h"

#include <inttypes.h>

enum { INDENT = 4 };

static void print_statements(Printer *printer, const InstructionList *block, int depth);

static void print_body(Printer *printer, const InstructionList *body, int depth) {
    text_append(printer->text, "{\n");
    print_statements(printer, body, depth + 1);
    text_format(printer->text, "%*s}", depth * INDENT, "");
}

static void print_for(Printer *printer, const Instruction *loop, int depth) {
    static const char *const BEFORE_INDEX[] = {" ", "; ", "; "};
    static const char *const AFTER_INDEX[] = {" = ", " < ", " += "};
    if (loop->bits == STAYS_ROLLED && printer->dialect->stays_rolled) {
        text_format(printer->text, "%s\n%*s", printer->dialect->stays_rolled, depth * INDENT, "");
    }
    text_format(printer->text, "for (%s", type_name(loop->type));
    for (int i = 0; i < COUNT_OF(BEFORE_INDEX); i++) {
        text_append(printer->text, BEFORE_INDEX[i]);
        print_name(printer, loop);
        text_append(printer->text, AFTER_INDEX[i]);
        print_converted(printer, loop->operands[i]);
    }
    text_append(printer->text, ") ");
    print_body(printer, &loop->body, depth);
}

static void print_long_for(Printer *printer, const Instruction *loop, int depth) {
    text_format(printer->text, "LONG_FOR(%s, ", type_name(loop->type));
    print_name(printer, loop);
    for (int i = 0; i < loop->operand_count; i++) {
        text_append(printer->text, ", ");
        print_converted(printer, loop->operands[i]);
    }
    text_append(printer->text, ", ");
    print_body(printer, &loop->body, depth);
    text_append(printer->text, ")");
}

static void print_condition(Printer *printer, const Instruction *condition) {
    text_append(printer->text, "if (");
    print_value(printer, condition);
    text_append(printer->text, ") ");
}

static void print_write(Printer *printer, const Instruction *write) {
    if (access_mask(write)) {
        print_condition(printer, access_mask(write));
    }
    (write->op == OP_ATOMIC ? print_atomic : print_store)(printer, write);
}

static void print_set(Printer *printer, const Instruction *set) {
    print_name(printer, set->operands[0]);
    text_append(printer->text, " = ");
    print_converted(printer, set->operands[1]);
    text_append(printer->text, ";");
}

// No value is `const`. That would let glslang compute with it, which it does in double precision.
// And Clang looks through both arms of each `?:` in a chain of constants, in exponential time.
static void print_declaration(Printer *printer, const Instruction *value) {
    text_format(printer->text, "%s ", type_text(printer, value->type, value->lanes));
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
        print_write(printer, instruction);
        break;
    case OP_COPY:
    case OP_END_BATCH:
    case OP_AWAIT:
    case OP_MATRIX_STORE:
        print_matrix_call(printer, instruction);
        text_append(printer->text, ";");
        break;
    case OP_SET:
        print_set(printer, instruction);
        break;
    case OP_FOR:
        (printer->is_long[instruction->id] ? print_long_for : print_for)(printer, instruction,
                                                                         depth);
        break;
    case OP_IF:
        print_condition(printer, instruction->operands[0]);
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

static void print_statements(Printer *printer, const InstructionList *block, int depth) {
    FOR_EACH (instruction, *block) {
        if (!printer->is_folded[(*instruction)->id]) {
            text_format(printer->text, "%*s", depth * INDENT, "");
            print_statement(printer, *instruction, depth);
            text_append(printer->text, "\n");
        }
    }
}

static void declare_place(Printer *printer, Opcode op, const char *built_in) {
    if (printer->has_opcode[op]) {
        text_format(printer->text, "%*sconst i32 %s = i32(%s);\n", INDENT, "", place_name(op),
                    built_in);
    }
}

void print_kernel_body(Printer *printer) {
    declare_place(printer, OP_GROUP, printer->dialect->group);
    declare_place(printer, OP_GROUP_COUNT, printer->dialect->group_count);
    declare_place(printer, OP_THREAD, printer->dialect->thread);
    print_statements(printer, &printer->kernel->body, 1);
}
