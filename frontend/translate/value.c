// How values get their types, and which conversions happen by themselves.
#include "frontend/translate/value.h"

#include <math.h>

bool is_error(Value value) {
    return !value.expr && !value.untyped;
}

bool is_untyped_constant(Value value) {
    return value.untyped && value.untyped->kind == UNTYPED_CONSTANT;
}

Value typed_value(const Expr *expr, Location location) {
    return (Value){.expr = expr, .location = location};
}

Value untyped_value(const Builder *builder, Untyped fields) {
    fields.depth = fields.expr ? fields.expr->depth : 0;
    for (int i = 0; i < COUNT_OF(fields.operands) && fields.operands[i]; i++) {
        int depth = fields.operands[i]->depth;
        fields.depth = depth > fields.depth ? depth : fields.depth;
    }
    fields.depth++;
    return (Value){.untyped = arena_copy(builder->ir->arena, &fields, sizeof fields),
                   .location = fields.location};
}

static bool type_holds_integer(Type type, Wide integer) {
    Wide end = (Wide)1 << (type_bits(type) - type_is_signed(type));
    return integer < end && integer >= (type_is_signed(type) ? -end : 0);
}

Value integer_value(const Builder *builder, Wide integer, Location location) {
    Type fallback = type_holds_integer(TYPE_I32, integer) ? TYPE_I32 : TYPE_I64;
    return untyped_value(builder,
                         (Untyped){.fallback = fallback, .location = location, .integer = integer});
}

Value real_value(const Builder *builder, double real, Location location) {
    return untyped_value(builder,
                         (Untyped){.fallback = TYPE_F32, .location = location, .real = real});
}

Wide integer_of(const Expr *constant) {
    return constant->type == TYPE_U64 ? (Wide)constant->bits : (Wide)(int64_t)constant->bits;
}

Typing typing_of(Value value) {
    return value.expr ? (Typing){value.expr->type, false} : (Typing){value.untyped->fallback, true};
}

const char *describe_typing(Typing typing) {
    if (!typing.is_untyped) {
        return type_name(typing.type);
    }
    return type_is_float(typing.type) ? "an untyped float (f32 by default)" : "an untyped integer";
}

// Whether every value of `narrow` is one of `wide`, both being integers or both floats.
static bool type_holds(Type wide, Type narrow) {
    if (wide == narrow) {
        return true;
    }
    if (wide == TYPE_BOOL || narrow == TYPE_BOOL || type_is_float(wide) != type_is_float(narrow)) {
        return false;
    }
    bool keeps_sign = type_is_float(wide) || type_is_signed(wide) || !type_is_signed(narrow);
    return keeps_sign && type_bits(wide) > type_bits(narrow);
}

static bool join_types(Type a, Type b, Type *joined) {
    if (type_is_float(a) != type_is_float(b)) {
        *joined = type_widened(type_is_float(a) ? a : b);
        return true;
    }
    *joined = type_widened(type_holds(a, b) ? a : b);
    return type_holds(a, b) || type_holds(b, a) || type_widened(a) == type_widened(b);
}

bool join_typings(Typing a, Typing b, Typing *joined) {
    if ((a.type == TYPE_BOOL) != (b.type == TYPE_BOOL)) {
        return false;
    }
    if (a.is_untyped != b.is_untyped) {
        Typing untyped = a.is_untyped ? a : b;
        Typing typed = a.is_untyped ? b : a;
        *joined = type_is_float(untyped.type) && !type_is_float(typed.type) ? untyped : typed;
        return true;
    }
    *joined = a;
    return a.type == b.type || join_types(a.type, b.type, &joined->type);
}

const Expr *converted(Ir *ir, Type type, const Expr *expr) {
    if (expr->op == OP_CONSTANT && type_is_integer(type) && type_is_integer(expr->type)) {
        return expr_integer(ir, type, (int64_t)expr->bits);
    }
    return expr_convert(ir, type, expr);
}

static const char *integer_string(Arena *arena, Wide integer) {
    char digits[sizeof "-170141183460469231731687303715884105728"] = {0};
    char *first = digits + sizeof digits - 1;
    UnsignedWide rest = integer < 0 ? -(UnsignedWide)integer : (UnsignedWide)integer;
    do {
        *--first = (char)('0' + (int)(rest % 10));
        rest /= 10;
    } while (rest);
    return arena_format(arena, "%s%s", integer < 0 ? "-" : "", first);
}

static const Expr *instantiate_constant(const Builder *builder, const Untyped *constant,
                                        Type type) {
    Ir *ir = builder->ir;
    if (type_is_float(constant->fallback)) {
        return expr_real(ir, type, constant->real);
    }
    if (type_is_float(type)) {
        return expr_constant(ir, type, bits_from_whole(type, constant->integer));
    }
    if (!type_holds_integer(type, constant->integer) &&
        !(constant->is_complement && type_holds_integer(type, ~constant->integer))) {
        report_error(builder->reporter, constant->location, "%s does not fit in %s",
                     integer_string(ir->arena, constant->integer), type_name(type));
        return NULL;
    }
    return expr_integer(ir, type, (int64_t)constant->integer);
}

static const Expr *instantiate(const Builder *builder, const Untyped *untyped, Type type);

static const Expr *combine(Ir *ir, const Untyped *untyped, const Expr *const *operands) {
    if (untyped->kind == UNTYPED_SELECT) {
        return expr_select(ir, untyped->expr, operands[0], operands[1]);
    }
    if (untyped->kind == UNTYPED_REDUCE) {
        return expr_reduce(ir, untyped->reducer, untyped->index, untyped->expr, operands[0]);
    }
    if (untyped->expr) {
        return expr_binary(ir, untyped->op, operands[0],
                           converted(ir, operands[0]->type, untyped->expr));
    }
    return build_operation(ir, untyped->op, operands);
}

static const Expr *instantiate_parts(const Builder *builder, const Untyped *untyped, Type type) {
    const Expr *operands[3] = {0};
    for (int i = 0; i < COUNT_OF(operands) && (i == 0 || untyped->operands[i]); i++) {
        operands[i] = instantiate(builder, untyped->operands[i], type);
        if (!operands[i]) {
            return NULL;
        }
    }
    return combine(builder->ir, untyped, operands);
}

// `type` is a number, and is a float if the expression is.
static const Expr *instantiate(const Builder *builder, const Untyped *untyped, Type type) {
    if (untyped->kind == UNTYPED_CONSTANT) {
        return instantiate_constant(builder, untyped, type);
    }
    if (untyped->kind == UNTYPED_LEAF) {
        return converted(builder->ir, type, untyped->expr);
    }
    if (untyped->kind == UNTYPED_SELECT) {
        return instantiate_parts(builder, untyped, type);
    }
    // Integer operations stay so beside a float, as they do when they are folded.
    bool stays_integer = type_is_float(type) && !type_is_float(untyped->fallback);
    const Expr *expr =
        instantiate_parts(builder, untyped, stays_integer ? TYPE_I64 : type_widened(type));
    return expr ? converted(builder->ir, type, expr) : NULL;
}

const Expr *value_as(const Builder *builder, Value value, Type type) {
    if (is_error(value)) {
        return NULL;
    }
    return value.expr ? converted(builder->ir, type, value.expr)
                      : instantiate(builder, value.untyped, type);
}

const Expr *settle(const Builder *builder, Value value) {
    return value.untyped ? value_as(builder, value, value.untyped->fallback) : value.expr;
}

static Wide saturate(Type type, double real) {
    Wide end = (Wide)1 << (type_bits(type) - type_is_signed(type));
    Wide lowest = type_is_signed(type) ? -end : 0;
    if (real >= (double)end || real <= (double)lowest) {
        return real > 0 ? end - 1 : lowest;
    }
    return isnan(real) ? 0 : (Wide)real;
}

// Folded here, or `i32(2.5)` would bring f64 to a back end that has none.
static const Expr *constant_to_integer(Ir *ir, const Untyped *constant, Type type) {
    bool is_real = type_is_float(constant->fallback);
    if (type == TYPE_BOOL) {
        return expr_bool(ir, is_real ? constant->real != 0 : constant->integer != 0);
    }
    return expr_integer(ir, type,
                        (int64_t)(is_real ? saturate(type, constant->real) : constant->integer));
}

// A written conversion wraps or saturates a constant that would not fit by itself.
static const Expr *untyped_to_integer(const Builder *builder, const Untyped *untyped, Type type) {
    if (untyped->kind == UNTYPED_CONSTANT) {
        return constant_to_integer(builder->ir, untyped, type);
    }
    bool is_real = type_is_float(untyped->fallback);
    if (untyped->kind == UNTYPED_SELECT && !is_real) {
        const Expr *a = untyped_to_integer(builder, untyped->operands[0], type);
        const Expr *b = untyped_to_integer(builder, untyped->operands[1], type);
        return a && b ? expr_select(builder->ir, untyped->expr, a, b) : NULL;
    }
    bool meets_type = !is_real && type != TYPE_BOOL && type == type_widened(type);
    const Expr *expr = instantiate(builder, untyped, meets_type ? type : untyped->fallback);
    return expr ? converted(builder->ir, type, expr) : NULL;
}

const Expr *convert_explicitly(const Builder *builder, Value value, Type type) {
    return value.untyped && !type_is_float(type) ? untyped_to_integer(builder, value.untyped, type)
                                                 : value_as(builder, value, type);
}

static bool converts_by_itself(Typing from, Type to) {
    if (from.type == TYPE_BOOL || to == TYPE_BOOL) {
        return from.type == to;
    }
    if (type_is_float(from.type) != type_is_float(to)) {
        return type_is_float(to);
    }
    return from.is_untyped || type_holds(to, from.type) || from.type == type_widened(to);
}

const Expr *coerce(const Builder *builder, Value value, Type type, const char *role,
                   const char *name) {
    if (!is_error(value) && !converts_by_itself(typing_of(value), type)) {
        report_error(builder->reporter, value.location, "%s '%s' is %s, but this value is %s", role,
                     name, type_name(type), describe_typing(typing_of(value)));
        report_hint(builder->reporter, "if that conversion is meant, write %s(...)",
                    type_name(type));
        return NULL;
    }
    return value_as(builder, value, type);
}

const Expr *expect_integer(const Builder *builder, Value value, const char *role) {
    if (!is_error(value) && !type_is_integer(typing_of(value).type)) {
        report_error(builder->reporter, value.location, "%s must be an integer, but this is %s",
                     role, describe_typing(typing_of(value)));
        report_hint(builder->reporter, "i64(...) converts, and '/' on integers rounds down");
        return NULL;
    }
    return value.untyped ? value_as(builder, value, TYPE_I64) : value.expr;
}

const Expr *expect_bool(const Builder *builder, Value value, const char *role) {
    if (!is_error(value) && typing_of(value).type != TYPE_BOOL) {
        report_error(builder->reporter, value.location, "%s must be a bool, but this is %s", role,
                     describe_typing(typing_of(value)));
        report_hint(builder->reporter, "compare it: x != 0");
        return NULL;
    }
    return value.expr;
}

const Expr *build_operation(Ir *ir, Opcode op, const Expr *const *operands) {
    switch (opcode_facts(op)->operand_count) {
    case 1:
        return expr_unary(ir, op, operands[0]);
    case 2:
        return expr_binary(ir, op, operands[0], operands[1]);
    default:
        return expr_fma(ir, operands[0], operands[1], operands[2]);
    }
}
