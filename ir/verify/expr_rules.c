// The operands, binders and type that each operation of the graph IR must have.
#include "ir/verify/expr_rules.h"

static bool has_type(const Expr *expr, int operand, Type type) {
    return expr->operands[operand]->type == type;
}

static bool is_arithmetic_type(Type type, int allowed) {
    int kind = type_is_float(type) ? ON_FLOATS : ON_INTEGERS;
    return type == type_widened(type) && (allowed & (type == TYPE_BOOL ? ON_BOOLS : kind));
}

static const char *check_arithmetic(const Expr *expr) {
    Type type = expr->operands[0]->type;
    for (int i = 1; i < expr->operand_count; i++) {
        if (!has_type(expr, i, type)) {
            return "its operands differ in type";
        }
    }
    if (!is_arithmetic_type(type, opcode_facts(expr->op)->flags)) {
        return "it does not take operands of that type";
    }
    bool fits = expr->type == (opcode_is(expr->op, GIVES_BOOL) ? TYPE_BOOL : type);
    return fits ? NULL : "its type does not follow from its operands";
}

static const char *check_constant(const Expr *expr) {
    bool fits = type_is_float(expr->type) ? expr->bits <= UINT64_MAX >> (64 - type_bits(expr->type))
                                          : expr->bits == bits_from_integer(expr->type, expr->bits);
    if (!fits) {
        return "its bits are no value of its type";
    }
    bool agrees = expr->type == TYPE_I64
                      ? expr->poly && poly_equals(expr->poly, (int64_t)expr->bits)
                      : expr->poly == NULL;
    return agrees ? NULL : "its polynomial does not agree with its bits";
}

static const char *check_read(const Expr *read) {
    if (!read->tensor || read->operand_count != read->tensor->rank + 1) {
        return "it needs a guard, and a subscript for each axis";
    }
    for (int axis = 0; axis < read->tensor->rank; axis++) {
        if (read_subscripts(read)[axis]->type != TYPE_I64) {
            return "a subscript is not an i64";
        }
    }
    if (read_guard(read)->type != TYPE_BOOL) {
        return "its guard is not a bool";
    }
    return read->type == read->tensor->type ? NULL : "its type is not that of its tensor";
}

// The index of a reducer or a loop, with the count that is the first operand of both.
static const char *check_index(const Expr *expr) {
    const Symbol *index = expr->binders[0];
    const Expr *count = expr->operands[0];
    if (index->kind != SYMBOL_INDEX || count->type != TYPE_I64) {
        return "it needs an index and an i64 count";
    }
    if (index->extent && count->poly != index->extent) {
        return "its count is not the extent of its index";
    }
    return expr_uses(count, index) ? "its count uses its own index" : NULL;
}

static const char *check_reduce(const Expr *reduce) {
    if (reduce->binder_count != 1) {
        return "it needs exactly one index";
    }
    Reducer reducer = reduce->reducer;
    Type term = reduce->operands[1]->type;
    bool is_logical = reducer == REDUCER_ANY || reducer == REDUCER_ALL;
    if (!is_arithmetic_type(term, is_logical ? ON_BOOLS : ON_NUMBERS)) {
        return "it does not take terms of that type";
    }
    if (reduce->type != (reducer_gives_index(reducer) ? TYPE_I64 : term)) {
        return "its type does not follow from its term";
    }
    return check_index(reduce);
}

static const char *check_states(const Expr *expr) {
    States states = expr_states(expr);
    for (int i = 0; i < states.count; i++) {
        const Symbol *state = states.symbols[i];
        if (state->kind != SYMBOL_STATE) {
            return "it carries a symbol that is not a state";
        }
        if (states.initial[i]->type != state->type || states.steps[i]->type != state->type) {
            return "a state differs in type from its initial value or its step";
        }
        const SymbolSet *used = states.initial[i]->symbols;
        for (int j = 0; j < used->count; j++) {
            if (!symbols_have(expr->symbols, used->items[j])) {
                return "an initial value uses a symbol that it binds";
            }
        }
    }
    return NULL;
}

static const char *check_loop(const Expr *loop) {
    if (loop->binder_count < 1 ||
        loop->operand_count != LOOP_FIRST_INITIAL + (2 * (loop->binder_count - 1))) {
        return "it needs a count, a stop, and an initial value and a step for each state";
    }
    if (!has_type(loop, LOOP_STOP, TYPE_BOOL)) {
        return "its stop is not a bool";
    }
    const char *fault = check_index(loop);
    return fault ? fault : check_states(loop);
}

static const char *check_loop_result(const Expr *result) {
    const Expr *loop = result->operands[0];
    if (loop->op != OP_LOOP || result->bits >= (Bits)expr_states(loop).count) {
        return "it names no state of a loop";
    }
    bool fits = result->type == expr_states(loop).symbols[result->bits]->type;
    return fits ? NULL : "its type is not that of its state";
}

static const char *check_scan(const Expr *scan) {
    if (scan->binder_count < 1 || scan->operand_count != 2 * scan->binder_count) {
        return "it needs an initial value and a step for each state";
    }
    if (!scan->symbol || !expr_uses(scan, scan->symbol)) {
        return "the index that it runs along is not among its symbols";
    }
    return scan->type == scan->binders[0]->type ? check_states(scan)
                                                : "its type is not that of its first state";
}

static const char *check_operation(const Expr *expr) {
    switch (expr->op) {
    case OP_CONSTANT:
        return check_constant(expr);
    case OP_POLY:
        return expr->poly && expr->type == TYPE_I64 ? NULL : "it is not an i64 polynomial";
    case OP_SYMBOL:
        return expr->symbol->kind == SYMBOL_STATE && expr->type == expr->symbol->type
                   ? NULL
                   : "it is not a state of its type";
    case OP_READ:
        return check_read(expr);
    case OP_CHECK:
        return expr->site && expr->type == TYPE_BOOL && has_type(expr, 0, TYPE_BOOL) &&
                       has_type(expr, 1, TYPE_BOOL)
                   ? NULL
                   : "it needs two bools and a site";
    case OP_REDUCE:
        return check_reduce(expr);
    case OP_LOOP:
        return check_loop(expr);
    case OP_LOOP_RESULT:
        return check_loop_result(expr);
    case OP_SCAN:
        return check_scan(expr);
    case OP_SELECT:
        return has_type(expr, 0, TYPE_BOOL) && has_type(expr, 1, expr->type) &&
                       has_type(expr, 2, expr->type)
                   ? NULL
                   : "it needs a bool, and two arms of its own type";
    case OP_CONVERT:
        return NULL;
    case OP_BITCAST:
        return type_bits(expr->type) == type_bits(expr->operands[0]->type) ? NULL
                                                                           : "it changes the width";
    default:
        return check_arithmetic(expr);
    }
}

static const char *check_placement_of_operands(const Expr *expr) {
    for (int i = 0; i < expr->operand_count; i++) {
        Opcode op = expr->operands[i]->op;
        if (op == OP_LOOP && expr->op != OP_LOOP_RESULT) {
            return "it takes a loop as a value";
        }
    }
    return NULL;
}

const char *broken_expr_rule(const Expr *expr) {
    if (!opcode_is(expr->op, IN_GRAPH) && expr->op != OP_CHECK && expr->op != OP_RSQRT_ESTIMATE &&
        expr->op != OP_PAIR_PRODUCT) {
        return "the graph IR has no such operation";
    }
    int operand_count = opcode_facts(expr->op)->operand_count;
    if (operand_count >= 0 && expr->operand_count != operand_count) {
        return "it has the wrong number of operands";
    }
    const char *fault = check_placement_of_operands(expr);
    return fault ? fault : check_operation(expr);
}
