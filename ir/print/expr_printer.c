// Expressions as text, close to the way that the language writes them.
#include "ir/print/expr_printer.h"

#include "ir/print.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    int count;
    int number; // 0 until a shared expression is first printed
} Uses;

void printer_count_uses(ExprPrinter *printer, const Expr *expr) {
    Uses *uses = map_get(&printer->uses, expr);
    if (!uses) {
        uses = NEW(printer->text->arena, Uses);
        map_put(printer->text->arena, &printer->uses, expr, uses);
        for (int i = 0; i < expr->operand_count; i++) {
            printer_count_uses(printer, expr->operands[i]);
        }
    }
    uses->count++;
}

// A leaf, or a read at leaves, is clearer written out each time than under a number.
static bool is_small(const Expr *expr) {
    for (int i = 0; i < expr->operand_count; i++) {
        if (expr->op != OP_READ || expr->operands[i]->operand_count > 0) {
            return false;
        }
    }
    return true;
}

static bool is_shared(const ExprPrinter *printer, const Expr *expr) {
    const Uses *uses = map_get(&printer->uses, expr);
    return uses->count > 1 && !is_small(expr);
}

// ---- Leaves

static const char *symbol_name(void *names, const Symbol *symbol) {
    return unique_name(names, symbol, symbol->name);
}

void printer_poly(ExprPrinter *printer, const Poly *poly) {
    poly_print_named(printer->text, poly, symbol_name, printer->symbols);
}

void printer_tensor(ExprPrinter *printer, const Tensor *tensor) {
    text_append(printer->text, unique_name(printer->tensors, tensor, tensor->name));
}

void printer_index(ExprPrinter *printer, const Symbol *index) {
    text_format(printer->text, "%s < ", symbol_name(printer->symbols, index));
    printer_poly(printer, index->extent);
}

// With enough digits to tell any two values of the type apart, and a `.` whatever the locale.
static void print_real(Text *text, Type type, double value) {
    if (!isfinite(value)) {
        text_format(text, "%s%s", value < 0 ? "-" : "", isnan(value) ? "nan" : "inf");
        return;
    }
    const char *digits = arena_format(text->arena, "%.*g", type == TYPE_F64 ? 17 : 9, value);
    size_t whole = strspn(digits, "-0123456789");
    const char *rest = digits + whole + strcspn(digits + whole, "0123456789e");
    text_append_bytes(text, digits, whole);
    text_format(text, "%s%s", *rest == 'e' ? "" : ".", *rest ? rest : "0");
}

static void print_constant(Text *text, const Expr *constant) {
    Type type = constant->type;
    bool is_plain = type == TYPE_BOOL || type == TYPE_I64 || type == TYPE_F32;
    text_format(text, "%s%s", is_plain ? "" : type_name(type), is_plain ? "" : "(");
    if (type == TYPE_BOOL) {
        text_append(text, constant->bits ? "true" : "false");
    } else if (type_is_float(type)) {
        print_real(text, type, bits_to_real(type, constant->bits));
    } else if (type_is_signed(type)) {
        text_format(text, "%" PRId64, (int64_t)constant->bits);
    } else {
        text_format(text, "%" PRIu64, constant->bits);
    }
    text_append(text, is_plain ? "" : ")");
}

// ---- Operations

static bool is_operator(Opcode op) {
    return !isalpha((unsigned char)opcode_facts(op)->spelling[0]);
}

static bool needs_parentheses(const ExprPrinter *printer, const Expr *operand) {
    if (operand->op == OP_POLY) {
        return !poly_as_symbol(operand->poly);
    }
    bool is_infix = is_operator(operand->op) && operand->operand_count == 2;
    return !is_shared(printer, operand) && (is_infix || operand->op == OP_SELECT);
}

static void print_operand(ExprPrinter *printer, const Expr *operand) {
    bool is_enclosed = needs_parentheses(printer, operand);
    text_append(printer->text, is_enclosed ? "(" : "");
    printer_expr(printer, operand);
    text_append(printer->text, is_enclosed ? ")" : "");
}

static void print_list(ExprPrinter *printer, const Expr *const *items, int count) {
    for (int i = 0; i < count; i++) {
        text_append(printer->text, i ? ", " : "");
        printer_expr(printer, items[i]);
    }
}

static void print_call(ExprPrinter *printer, const char *name, const Expr *expr) {
    text_format(printer->text, "%s(", name);
    if (expr->op == OP_BITCAST) {
        text_format(printer->text, "%s, ", type_name(expr->type));
    }
    print_list(printer, expr->operands, expr->operand_count);
    text_append(printer->text, ")");
}

static void print_operator(ExprPrinter *printer, const Expr *expr) {
    const char *spelling = opcode_facts(expr->op)->spelling;
    if (expr->operand_count == 2) {
        print_operand(printer, expr->operands[0]);
        text_format(printer->text, " %s ", spelling);
    } else {
        text_append(printer->text, expr->type == TYPE_BOOL ? "!" : spelling);
    }
    print_operand(printer, expr->operands[expr->operand_count - 1]);
}

static void print_select(ExprPrinter *printer, const Expr *select) {
    print_operand(printer, select->operands[0]);
    text_append(printer->text, " ? ");
    print_operand(printer, select->operands[1]);
    text_append(printer->text, " : ");
    print_operand(printer, select->operands[2]);
}

void printer_element(ExprPrinter *printer, const Expr *read) {
    printer_tensor(printer, read->tensor);
    if (read->edge != EDGE_NONE) {
        text_format(printer->text, ".%s", edge_name(read->edge));
    }
    text_append(printer->text, read->site ? "?" : "");
    if (read->tensor->rank > 0) {
        text_append(printer->text, "[");
        print_list(printer, read_subscripts(read), read->tensor->rank);
        text_append(printer->text, "]");
    }
}

static void print_read(ExprPrinter *printer, const Expr *read) {
    if (expr_is_true(read_guard(read))) {
        printer_element(printer, read);
        return;
    }
    text_append(printer->text, "(");
    printer_element(printer, read);
    text_append(printer->text, " if ");
    printer_expr(printer, read_guard(read));
    text_append(printer->text, ")");
}

// `sum[k < N](`
static void open_loop(ExprPrinter *printer, const char *name, const Expr *expr) {
    text_format(printer->text, "%s[%s < ", name, symbol_name(printer->symbols, expr->binders[0]));
    printer_expr(printer, expr->operands[0]);
    text_append(printer->text, "](");
}

static void print_states(ExprPrinter *printer, States states) {
    for (int i = 0; i < states.count; i++) {
        text_format(printer->text, "%s = ", symbol_name(printer->symbols, states.symbols[i]));
        printer_expr(printer, states.initial[i]);
        text_append(printer->text, ", ");
    }
    print_list(printer, states.steps, states.count);
}

static void print_binding(ExprPrinter *printer, const Expr *expr) {
    if (expr->op == OP_REDUCE) {
        open_loop(printer, reducer_name(expr->reducer), expr);
        printer_expr(printer, expr->operands[1]);
    } else if (expr->op == OP_SCAN) {
        text_format(printer->text, "scan[%s](", symbol_name(printer->symbols, expr->symbol));
        print_states(printer, expr_states(expr));
    } else {
        open_loop(printer, "loop", expr);
        print_states(printer, expr_states(expr));
        text_append(printer->text, " until ");
        printer_expr(printer, expr->operands[LOOP_STOP]);
    }
    text_append(printer->text, ")");
}

static void print_in_full(ExprPrinter *printer, const Expr *expr) {
    switch (expr->op) {
    case OP_CONSTANT:
        print_constant(printer->text, expr);
        break;
    case OP_POLY:
        printer_poly(printer, expr->poly);
        break;
    case OP_SYMBOL:
        text_append(printer->text, symbol_name(printer->symbols, expr->symbol));
        break;
    case OP_READ:
        print_read(printer, expr);
        break;
    case OP_REDUCE:
    case OP_SCAN:
    case OP_LOOP:
        print_binding(printer, expr);
        break;
    case OP_LOOP_RESULT:
        printer_expr(printer, expr->operands[0]);
        text_format(
            printer->text, ".%s",
            symbol_name(printer->symbols, expr_states(expr->operands[0]).symbols[expr->bits]));
        break;
    case OP_SELECT:
        print_select(printer, expr);
        break;
    case OP_CONVERT:
        print_call(printer, type_name(expr->type), expr);
        break;
    default:
        if (is_operator(expr->op)) {
            print_operator(printer, expr);
        } else {
            print_call(printer, opcode_facts(expr->op)->spelling, expr);
        }
    }
}

void printer_expr(ExprPrinter *printer, const Expr *expr) {
    if (!is_shared(printer, expr)) {
        print_in_full(printer, expr);
        return;
    }
    Uses *uses = map_get(&printer->uses, expr);
    if (uses->number == 0) {
        PUSH(printer->text->arena, printer->shared, expr);
        uses->number = printer->shared.count;
    }
    text_format(printer->text, "%%%d", uses->number);
}

void printer_shared(ExprPrinter *printer, const char *separator) {
    // Printing one definition may call for more.
    for (int i = 0; i < printer->shared.count; i++) {
        text_format(printer->text, "%swith %%%d = ", separator, i + 1);
        print_in_full(printer, printer->shared.items[i]);
    }
}

void print_expr(Text *text, const Expr *expr) {
    Names tensors = {.arena = text->arena};
    Names symbols = {.arena = text->arena};
    ExprPrinter printer = {.text = text, .tensors = &tensors, .symbols = &symbols};
    printer_count_uses(&printer, expr);
    printer_expr(&printer, expr);
    printer_shared(&printer, " ");
}
