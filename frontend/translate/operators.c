// Operators and built-in functions on typed and untyped operands.
#include "frontend/translate/value.h"

Operation chain_operation(const Syntax *chain, int position, bool *is_swapped) {
    static const Opcode OPS[TOKEN_KIND_COUNT] = {
        [TOKEN_PLUS] = OP_ADD,
        [TOKEN_MINUS] = OP_SUBTRACT,
        [TOKEN_STAR] = OP_MULTIPLY,
        [TOKEN_SLASH] = OP_DIVIDE,
        [TOKEN_PERCENT] = OP_MODULO,
        [TOKEN_SHIFT_LEFT] = OP_SHIFT_LEFT,
        [TOKEN_SHIFT_RIGHT] = OP_SHIFT_RIGHT,
        [TOKEN_AMPERSAND] = OP_AND,
        [TOKEN_BAR] = OP_OR,
        [TOKEN_CARET] = OP_XOR,
        [TOKEN_LESS] = OP_LESS,
        [TOKEN_GREATER] = OP_LESS,
        [TOKEN_LESS_EQUAL] = OP_LESS_EQUAL,
        [TOKEN_GREATER_EQUAL] = OP_LESS_EQUAL,
        [TOKEN_EQUAL] = OP_EQUAL,
        [TOKEN_NOT_EQUAL] = OP_NOT_EQUAL,
        [TOKEN_AND] = OP_AND,
        [TOKEN_OR] = OP_OR,
    };
    Operator written = chain->operators.items[position];
    *is_swapped = written.sign == TOKEN_GREATER || written.sign == TOKEN_GREATER_EQUAL;
    Location so_far = chain->location;
    if (position + 1 < chain->operators.count) {
        Location last = chain->operands.items[position + 1]->location;
        so_far.length = last.offset + last.length - so_far.offset;
    }
    return (Operation){OPS[written.sign], token_spelling(written.sign), written.location, so_far};
}

static void refuse_mixture(const Builder *builder, Location location, const char *spelling,
                           Typing a, Typing b) {
    report_error(builder->reporter, location, "'%s' cannot mix %s with %s", spelling,
                 describe_typing(a), describe_typing(b));
    if (a.type == TYPE_BOOL || b.type == TYPE_BOOL) {
        report_hint(builder->reporter, "a bool is no number; convert it, as in f32(x > 0)");
    } else {
        report_hint(builder->reporter, "neither holds every value of the other; convert one");
    }
}

// A function of floats takes integers too, and converts them.
static bool accepts(const Builder *builder, Operation operation, Value operand) {
    Type type = typing_of(operand).type;
    int kinds = type == TYPE_BOOL ? ON_BOOLS : type_is_float(type) ? ON_FLOATS : ON_NUMBERS;
    if (opcode_is(operation.op, kinds)) {
        return true;
    }
    report_error(builder->reporter, operation.sign, "'%s' does not apply to %s", operation.spelling,
                 describe_typing(typing_of(operand)));
    if (type == TYPE_BOOL) {
        report_hint(builder->reporter, "a bool is no number; convert it, as in f32(x > 0)");
    } else if (operation.op == OP_XOR) {
        report_hint(builder->reporter, "'^' is exclusive or; a power is written pow(x, y)");
    }
    return false;
}

static const Untyped *as_untyped(const Builder *builder, Value value) {
    if (value.untyped) {
        return value.untyped;
    }
    Untyped leaf = {
        .kind = UNTYPED_LEAF, .fallback = TYPE_F32, .location = value.location, .expr = value.expr};
    return untyped_value(builder, leaf).untyped;
}

static Value defer(const Builder *builder, Operation operation, const Value *operands, int count,
                   Type fallback) {
    Untyped fields = {.kind = UNTYPED_OPERATION,
                      .fallback = fallback,
                      .location = operation.whole,
                      .op = operation.op};
    for (int i = 0; i < count; i++) {
        fields.operands[i] = as_untyped(builder, operands[i]);
    }
    return untyped_value(builder, fields);
}

static Value compute(const Builder *builder, Operation operation, const Value *operands, int count,
                     Type type) {
    const Expr *exprs[3] = {0};
    for (int i = 0; i < count; i++) {
        exprs[i] = value_as(builder, operands[i], type);
        if (!exprs[i]) {
            return (Value){0};
        }
    }
    return typed_value(build_operation(builder->ir, operation.op, exprs), operation.whole);
}

// A shift has the type of its left side alone.
static Value apply_shift(const Builder *builder, Operation operation, Value left, Value right) {
    Ir *ir = builder->ir;
    const Expr *count = expect_integer(builder, right, "a shift's count");
    if (!count) {
        return (Value){0};
    }
    if (left.untyped) {
        return untyped_value(builder, (Untyped){.kind = UNTYPED_OPERATION,
                                                .fallback = left.untyped->fallback,
                                                .location = operation.whole,
                                                .op = operation.op,
                                                .operands = {left.untyped},
                                                .expr = count});
    }
    Type type = type_widened(left.expr->type);
    return typed_value(
        expr_binary(ir, operation.op, converted(ir, type, left.expr), converted(ir, type, count)),
        operation.whole);
}

static bool can_fold(Opcode op, const Value *operands, int count) {
    for (int i = 0; i < count; i++) {
        if (!is_untyped_constant(operands[i])) {
            return false;
        }
    }
    // How many ones a negative number has depends on the width that it meets.
    return op != OP_POPCOUNT || operands[0].untyped->integer >= 0;
}

Value apply_operation(const Builder *builder, Operation operation, const Value *operands) {
    Opcode op = operation.op;
    int count = opcode_facts(op)->operand_count;
    for (int i = 0; i < count; i++) {
        if (is_error(operands[i]) || !accepts(builder, operation, operands[i])) {
            return (Value){0};
        }
    }
    bool folds = can_fold(op, operands, count);
    if (!folds && (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)) {
        return apply_shift(builder, operation, operands[0], operands[1]);
    }
    Typing typing = opcode_is(op, ON_INTEGERS) ? typing_of(operands[0]) : (Typing){TYPE_F32, true};
    for (int i = 0; i < count; i++) {
        Typing before = typing;
        if (!join_typings(before, typing_of(operands[i]), &typing)) {
            refuse_mixture(builder, operation.sign, operation.spelling, before,
                           typing_of(operands[i]));
            return (Value){0};
        }
    }
    if (folds) {
        return fold_operation(builder, operation, operands, type_is_float(typing.type));
    }
    if (typing.is_untyped && !opcode_is(op, GIVES_BOOL)) {
        return defer(builder, operation, operands, count, typing.type);
    }
    return compute(builder, operation, operands, count, type_widened(typing.type));
}

static Value select_constant(const Builder *builder, const Untyped *chosen, Type fallback) {
    if (type_is_float(fallback) && !type_is_float(chosen->fallback)) {
        return real_value(builder, (double)chosen->integer, chosen->location);
    }
    return (Value){.untyped = chosen, .location = chosen->location};
}

Value apply_select(const Builder *builder, const Expr *condition, Value a, Value b,
                   Location whole) {
    if (!condition || is_error(a) || is_error(b)) {
        return (Value){0};
    }
    Typing typing;
    if (!join_typings(typing_of(a), typing_of(b), &typing)) {
        refuse_mixture(builder, whole, "?:", typing_of(a), typing_of(b));
        return (Value){0};
    }
    if (condition->op == OP_CONSTANT && is_untyped_constant(a) && is_untyped_constant(b)) {
        return select_constant(builder, condition->bits ? a.untyped : b.untyped, typing.type);
    }
    if (typing.is_untyped) {
        Untyped fields = {.kind = UNTYPED_SELECT,
                          .fallback = typing.type,
                          .location = whole,
                          .operands = {as_untyped(builder, a), as_untyped(builder, b)},
                          .expr = condition};
        return untyped_value(builder, fields);
    }
    const Expr *if_true = value_as(builder, a, typing.type);
    const Expr *if_false = value_as(builder, b, typing.type);
    if (!if_true || !if_false) {
        return (Value){0};
    }
    return typed_value(expr_select(builder->ir, condition, if_true, if_false), whole);
}
