// Expressions, each as the value of one element.
#include "frontend/translate/translator.h"

Binding *binding_of(const Translator *translator, const Reference *reference) {
    return reference->variable ? &translator->instance->bindings[reference->variable->slot]
                               : map_get(&translator->constants, reference->declaration);
}

// Indices and states are asked about before they have values, while extents are inferred.
bool is_scalar(const Translator *translator, const Reference *reference) {
    const Variable *variable = reference->variable;
    const Binding *binding = binding_of(translator, reference);
    return binding->size || !is_error(binding->value) ||
           (variable && (variable->kind == VARIABLE_INDEX || variable->kind == VARIABLE_STATE));
}

Type element_type(const Translator *translator, const ElementSyntax *element) {
    return element->variable.variable ? binding_of(translator, &element->variable)->typing.type
                                      : element->type;
}

void add_guard(Translator *translator, const Expr *condition) {
    Context *context = &translator->context;
    context->is_irregular = true;
    if (condition) {
        context->guard = expr_binary(translator->ir, OP_AND, context->guard, condition);
    }
}

static const Expr *opposite(const Translator *translator, const Expr *condition) {
    return condition ? expr_unary(translator->ir, OP_NOT, condition) : NULL;
}

static Value translate_name(Translator *translator, const Syntax *syntax) {
    const Binding *binding = binding_of(translator, &syntax->reference);
    if (binding->tensor) {
        return read_whole(translator, binding->tensor, syntax->location);
    }
    if (binding->size) {
        return typed_value(expr_poly(translator->ir, binding->size), syntax->location);
    }
    if (binding->value.untyped) {
        // If it does not fit, the fault is here and not in the const.
        Untyped here = *binding->value.untyped;
        here.location = syntax->location;
        return untyped_value(&translator->builder, here);
    }
    return typed_value(binding->value.expr, syntax->location);
}

static Value translate_unary(Translator *translator, const Syntax *syntax) {
    Operator unary = syntax->operators.items[0];
    Value operand = translate_expression(translator, syntax->operands.items[0]);
    if (unary.sign == TOKEN_BANG) {
        const Expr *condition = expect_bool(&translator->builder, operand, "the operand of '!'");
        return typed_value(opposite(translator, condition), syntax->location);
    }
    Operation operation = {unary.sign == TOKEN_MINUS ? OP_NEGATE : OP_NOT,
                           token_spelling(unary.sign), unary.location, syntax->location};
    return apply_operation(&translator->builder, operation, &operand);
}

static Value translate_logic(Translator *translator, Operation operation, Value left,
                             const Syntax *right) {
    const char *role = operation.op == OP_AND ? "an operand of '&&'" : "an operand of '||'";
    const Expr *first = expect_bool(&translator->builder, left, role);
    Context outside = translator->context;
    add_guard(translator, operation.op == OP_AND ? first : opposite(translator, first));
    const Expr *second =
        expect_bool(&translator->builder, translate_expression(translator, right), role);
    translator->context = outside;
    if (!first || !second) {
        return (Value){0};
    }
    return typed_value(expr_binary(translator->ir, operation.op, first, second), operation.whole);
}

static Value within_depth(Translator *translator, Value value) {
    int depth = value.expr ? value.expr->depth : value.untyped ? value.untyped->depth : 0;
    return is_shallow_enough(translator, depth, value.location) ? value : (Value){0};
}

static Value translate_chain(Translator *translator, const Syntax *chain) {
    Value left = translate_expression(translator, chain->operands.items[0]);
    for (int i = 0; i < chain->operators.count; i++) {
        TokenKind sign = chain->operators.items[i].sign;
        const Syntax *next = chain->operands.items[i + 1];
        bool is_swapped = false;
        Operation operation = chain_operation(chain, i, &is_swapped);
        if (sign == TOKEN_AND || sign == TOKEN_OR) {
            left = translate_logic(translator, operation, left, next);
        } else {
            Value right = translate_expression(translator, next);
            Value operands[] = {is_swapped ? right : left, is_swapped ? left : right};
            left = apply_operation(&translator->builder, operation, operands);
        }
        left = within_depth(translator, left);
    }
    return left;
}

static Value translate_choice(Translator *translator, const Syntax *choice) {
    int count = choice->operands.count / 2;
    const Expr **conditions = NEW_ARRAY(translator->arena, const Expr *, count);
    Value *arms = NEW_ARRAY(translator->arena, Value, count);
    Context outside = translator->context;
    for (int i = 0; i < count; i++) {
        Value condition = translate_expression(translator, choice->operands.items[2 * i]);
        conditions[i] = expect_bool(&translator->builder, condition, "the condition of '?:'");
        Context undecided = translator->context;
        add_guard(translator, conditions[i]);
        arms[i] = translate_expression(translator, choice->operands.items[(2 * i) + 1]);
        translator->context = undecided;
        add_guard(translator, opposite(translator, conditions[i]));
    }
    Value result = translate_expression(translator, LAST(choice->operands));
    translator->context = outside;
    for (int i = count - 1; i >= 0; i--) {
        result = within_depth(translator, apply_select(&translator->builder, conditions[i], arms[i],
                                                       result, choice->location));
    }
    return result;
}

static Value translate_built_in(Translator *translator, const Syntax *call) {
    Value operands[3] = {0};
    for (int i = 0; i < call->operands.count; i++) {
        operands[i] = translate_expression(translator, call->operands.items[i]);
    }
    Name name = call->reference.name;
    return apply_operation(&translator->builder,
                           (Operation){call->op, name.text, name.location, call->location},
                           operands);
}

// An untyped operand takes the width that is wanted, so `bitcast(f32, 0xFF800000)` is minus
// infinity.
static const Expr *bitcast_operand(const Builder *builder, Value value, Type type) {
    if (!value.untyped) {
        return value.expr;
    }
    if (type_is_float(value.untyped->fallback)) {
        return value_as(builder, value, type_bits(type) == 64 ? TYPE_F64 : TYPE_F32);
    }
    bool is_negative = is_untyped_constant(value) && value.untyped->integer < 0;
    return is_negative && type_bits(type) >= 32
               ? value_as(builder, value, type_bits(type) == 64 ? TYPE_I64 : TYPE_I32)
               : value_as(builder, value, type_unsigned(type));
}

static Value translate_bitcast(Translator *translator, const Syntax *syntax) {
    Type type = element_type(translator, &syntax->element);
    Value value = translate_expression(translator, syntax->operands.items[0]);
    if (!is_error(value) && (type == TYPE_BOOL || typing_of(value).type == TYPE_BOOL)) {
        report_error(translator->reporter, syntax->location, "bitcast does not apply to bool");
        return (Value){0};
    }
    const Expr *operand = bitcast_operand(&translator->builder, value, type);
    if (operand && type_bits(operand->type) != type_bits(type)) {
        report_error(translator->reporter, syntax->location,
                     "bitcast needs types of one width, but %s has %d bits and %s has %d",
                     type_name(type), type_bits(type), type_name(operand->type),
                     type_bits(operand->type));
        return (Value){0};
    }
    return typed_value(operand ? expr_cast(translator->ir, OP_BITCAST, type, operand) : NULL,
                       syntax->location);
}

static Value translate_conversion(Translator *translator, const Syntax *syntax) {
    Value value = translate_expression(translator, syntax->operands.items[0]);
    Type type = element_type(translator, &syntax->element);
    return typed_value(convert_explicitly(&translator->builder, value, type), syntax->location);
}

static Value translate_call(Translator *translator, const Syntax *call) {
    if (calls_kernel(call)) {
        return read_whole(translator, call_kernel(translator, call)[0], call->location);
    }
    return call_fn(translator, call)[0];
}

static Value translate_any_kind(Translator *translator, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_INTEGER:
        return integer_value(&translator->builder, syntax->integer, syntax->location);
    case SYNTAX_REAL:
        return real_value(&translator->builder, syntax->real, syntax->location);
    case SYNTAX_BOOL:
        return typed_value(expr_bool(translator->ir, syntax->integer != 0), syntax->location);
    case SYNTAX_NAME:
        return translate_name(translator, syntax);
    case SYNTAX_UNARY:
        return translate_unary(translator, syntax);
    case SYNTAX_CHAIN:
        return translate_chain(translator, syntax);
    case SYNTAX_CHOICE:
        return translate_choice(translator, syntax);
    case SYNTAX_CALL:
        return translate_call(translator, syntax);
    case SYNTAX_BUILT_IN:
        return translate_built_in(translator, syntax);
    case SYNTAX_CONVERSION:
        return translate_conversion(translator, syntax);
    case SYNTAX_BITCAST:
        return translate_bitcast(translator, syntax);
    case SYNTAX_READ:
        return translate_read(translator, syntax);
    case SYNTAX_REDUCER:
        return translate_reducer(translator, syntax);
    case SYNTAX_RESHAPE:
        return read_whole(translator, translate_reshape(translator, syntax), syntax->location);
    case SYNTAX_LIST:
        report_error(translator->reporter, syntax->location,
                     "expected a number, but this is a list: it is nested deeper than its type");
    }
    return (Value){0};
}

Value translate_expression(Translator *translator, const Syntax *syntax) {
    Value value = translate_any_kind(translator, syntax);
    value.location = syntax->location;
    return within_depth(translator, value);
}

Value translate_scalar(Translator *translator, const Syntax *syntax) {
    bool broadcasts = translator->context.broadcasts;
    translator->context.broadcasts = false;
    Value value = translate_expression(translator, syntax);
    translator->context.broadcasts = broadcasts;
    return value;
}
