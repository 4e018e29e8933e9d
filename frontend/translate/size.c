// Sizes, and conditions on them. Their arithmetic is exact, where that of expressions wraps.
#include "frontend/limits.h"
#include "frontend/translate/translator.h"

// Constant parts stay untyped, to be folded as in any expression. The rest is a polynomial, which
// for a condition is 0 or 1.
typedef struct {
    Value value;
    bool is_condition;
} Size;

static Size translate_part(Translator *translator, const Syntax *syntax);

static Size refuse_part(Translator *translator, Location location, const char *what) {
    report_error(translator->reporter, location, "%s cannot be part of a size", what);
    report_hint(translator->reporter, "a size is made of integers, integer consts and dimensions, "
                                      "with + - * / %% << >> min max ilog2");
    return (Size){0};
}

static Size size_of_poly(Translator *translator, const Poly *poly, bool is_condition,
                         Location location) {
    if (poly->written_length > MAX_SIZE_LENGTH) {
        report_error(translator->reporter, location,
                     "written out, this size passes the limit of %d names and operators",
                     MAX_SIZE_LENGTH);
        return (Size){0};
    }
    return (Size){typed_value(expr_poly(translator->ir, poly), location), is_condition};
}

static const Poly *poly_of(Translator *translator, Size size, bool wants_condition) {
    if (!is_error(size.value) && size.is_condition != wants_condition) {
        report_error(translator->reporter, size.value.location,
                     wants_condition ? "expected a condition, but this is a size"
                                     : "expected a size, but this is a condition");
        return NULL;
    }
    const Expr *expr = value_as(&translator->builder, size.value, TYPE_I64);
    return expr ? expr->poly : NULL;
}

static Size size_of_constant(Translator *translator, Value constant, Location location) {
    Type type = typing_of(constant).type;
    if (type_is_float(type)) {
        return refuse_part(translator, location, "a float");
    }
    Wide integer = constant.untyped ? constant.untyped->integer : integer_of(constant.expr);
    return (Size){integer_value(&translator->builder, integer, location), type == TYPE_BOOL};
}

static Size translate_name(Translator *translator, const Syntax *syntax) {
    const Reference *reference = &syntax->reference;
    const Binding *binding = binding_of(translator, reference);
    if (binding->size) {
        return size_of_poly(translator, binding->size, false, syntax->location);
    }
    if (reference->declaration && !is_error(binding->value)) {
        return size_of_constant(translator, binding->value, syntax->location);
    }
    if (!binding->tensor && is_error(binding->value)) {
        return (Size){0};
    }
    bool is_array = binding->tensor && (binding->tensor->rank > 0 || binding->tensor->data);
    refuse_part(translator, syntax->location,
                arena_format(translator->arena, "'%s' is %s, so it", reference->name.text,
                             is_array ? "a tensor" : "known only during a run"));
    if (!is_array && reference->variable && reference->variable->kind == VARIABLE_ARGUMENT) {
        report_hint(translator->reporter, "a parameter that is a size is declared '%s: dim'",
                    reference->name.text);
    }
    return (Size){0};
}

static const Poly *negation(Ir *ir, const Poly *condition) {
    return poly_subtract(ir, poly_constant(ir, 1), condition);
}

static const Poly *apply_to_polys(Ir *ir, Opcode op, const Poly *a, const Poly *b) {
    switch (op) {
    case OP_DIVIDE:
        return poly_divide_sizes(ir, a, b);
    case OP_LESS_EQUAL:
        return negation(ir, poly_apply(ir, OP_LESS, b, a));
    case OP_NOT_EQUAL:
        return negation(ir, poly_apply(ir, OP_EQUAL, a, b));
    default:
        return poly_apply(ir, op, a, b);
    }
}

static bool is_size_operation(Opcode op) {
    return (op >= OP_ADD && op <= OP_SHIFT_RIGHT) || op == OP_MIN || op == OP_MAX ||
           op == OP_ILOG2 || (op >= OP_LESS && op <= OP_NOT_EQUAL);
}

static Size combine(Translator *translator, Operation operation, Size a, Size b) {
    if (!is_size_operation(operation.op)) {
        return refuse_part(translator, operation.sign,
                           arena_format(translator->arena, "'%s'", operation.spelling));
    }
    bool compares = opcode_is(operation.op, GIVES_BOOL);
    if (a.value.untyped && b.value.untyped && !a.is_condition && !b.is_condition && !compares) {
        Value operands[] = {a.value, b.value};
        return (Size){apply_operation(&translator->builder, operation, operands), false};
    }
    const Poly *left = poly_of(translator, a, false);
    const Poly *right = poly_of(translator, b, false);
    if (!left || !right) {
        return (Size){0};
    }
    return size_of_poly(translator, apply_to_polys(translator->ir, operation.op, left, right),
                        compares, operation.whole);
}

static Size join_conditions(Translator *translator, Operation operation, Size a, Size b) {
    const Poly *left = poly_of(translator, a, true);
    const Poly *right = poly_of(translator, b, true);
    if (!left || !right) {
        return (Size){0};
    }
    Opcode op = operation.op == OP_AND ? OP_MIN : OP_MAX;
    return size_of_poly(translator, poly_apply(translator->ir, op, left, right), true,
                        operation.whole);
}

static Size translate_chain(Translator *translator, const Syntax *chain) {
    Size left = translate_part(translator, chain->operands.items[0]);
    for (int i = 0; i < chain->operators.count && !is_error(left.value); i++) {
        TokenKind sign = chain->operators.items[i].sign;
        bool is_swapped = false;
        Operation operation = chain_operation(chain, i, &is_swapped);
        Size right = translate_part(translator, chain->operands.items[i + 1]);
        if (sign == TOKEN_AND || sign == TOKEN_OR) {
            left = join_conditions(translator, operation, left, right);
        } else {
            left = combine(translator, operation, is_swapped ? right : left,
                           is_swapped ? left : right);
        }
    }
    return left;
}

static Size translate_unary(Translator *translator, const Syntax *syntax) {
    Operator unary = syntax->operators.items[0];
    Size operand = translate_part(translator, syntax->operands.items[0]);
    if (unary.sign == TOKEN_BANG) {
        const Poly *condition = poly_of(translator, operand, true);
        return condition ? size_of_poly(translator, negation(translator->ir, condition), true,
                                        syntax->location)
                         : (Size){0};
    }
    Operation operation = {unary.sign == TOKEN_MINUS ? OP_SUBTRACT : OP_NOT,
                           token_spelling(unary.sign), unary.location, syntax->location};
    Size zero = {integer_value(&translator->builder, 0, unary.location), false};
    return combine(translator, operation, zero, operand);
}

static Size translate_function(Translator *translator, const Syntax *call) {
    Name name = call->reference.name;
    Size first = translate_part(translator, call->operands.items[0]);
    Size second = call->operands.count > 1
                      ? translate_part(translator, call->operands.items[1])
                      : (Size){integer_value(&translator->builder, 0, name.location), false};
    return combine(translator, (Operation){call->op, name.text, name.location, call->location},
                   first, second);
}

static Size translate_part(Translator *translator, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_INTEGER:
    case SYNTAX_BOOL:
        return (Size){integer_value(&translator->builder, syntax->integer, syntax->location),
                      syntax->kind == SYNTAX_BOOL};
    case SYNTAX_NAME:
        return translate_name(translator, syntax);
    case SYNTAX_UNARY:
        return translate_unary(translator, syntax);
    case SYNTAX_CHAIN:
        return translate_chain(translator, syntax);
    case SYNTAX_BUILT_IN:
        return translate_function(translator, syntax);
    default:
        return refuse_part(
            translator, syntax->location,
            arena_format(translator->arena, "'%s'", excerpt(translator->arena, syntax->location)));
    }
}

const Poly *translate_size(Translator *translator, const Syntax *syntax) {
    return poly_of(translator, translate_part(translator, syntax), false);
}

const Poly *translate_size_condition(Translator *translator, const Syntax *syntax) {
    return poly_of(translator, translate_part(translator, syntax), true);
}

const Poly *translate_extent(Translator *translator, const Syntax *syntax) {
    const Poly *size = translate_size(translator, syntax);
    return size && require_nonnegative(translator, size, syntax->location) ? size : NULL;
}

bool translate_shape(Translator *translator, const SyntaxList *sizes, bool has_ellipsis,
                     Shape *shape) {
    *shape = has_ellipsis ? translator->instance->leading : (Shape){0};
    bool is_whole = true;
    FOR_EACH (size, *sizes) {
        is_whole &=
            add_axis(translator, shape, translate_extent(translator, *size), (*size)->location);
    }
    return is_whole;
}
