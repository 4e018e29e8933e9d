// Sends each operation to the file that knows its kind.
#include "passes/expand/expand.h"

#include "passes/expand/expansions.h"

typedef Value Function(Value x);

static Function *const F32_FUNCTIONS[OPCODE_COUNT] = {
    [OP_EXP] = f32_exp,   [OP_EXP2] = f32_exp2,   [OP_EXPM1] = f32_expm1, [OP_SINH] = f32_sinh,
    [OP_COSH] = f32_cosh, [OP_TANH] = f32_tanh,   [OP_ERF] = f32_erf,     [OP_LOG] = f32_log,
    [OP_LOG2] = f32_log2, [OP_LOG10] = f32_log10, [OP_LOG1P] = f32_log1p, [OP_SIN] = f32_sin,
    [OP_COS] = f32_cos,   [OP_TAN] = f32_tan,     [OP_ASIN] = f32_asin,   [OP_ACOS] = f32_acos,
    [OP_ATAN] = f32_atan,
};

static Value expand_function(Opcode op, Value a, Value b) {
    bool is_f32 = a.expr->type == TYPE_F32;
    if (is_f32 ? a.target->has_f32_function[op] : op != OP_RSQRT) {
        return NATIVE;
    }
    switch (op) {
    case OP_RSQRT:
        return DIVIDE(1, unary(OP_SQRT, a));
    case OP_POW:
        return f32_pow(a, b);
    case OP_ATAN2:
        return f32_atan2(a, b);
    default:
        return F32_FUNCTIONS[op](a);
    }
}

const Expr *expand_operation(Ir *ir, const Target *target, Opcode op, Type type,
                             const Expr *const *operands) {
    Value a = {.ir = ir, .target = target, .expr = operands[0]};
    if (op == OP_CONVERT) {
        return expand_conversion(type, a).expr;
    }
    if (!opcode_is(op, ON_NUMBERS)) {
        return NULL;
    }
    Value b = opcode_facts(op)->operand_count > 1 ? wrap(a, operands[1]) : a;
    if (op == OP_FMA) {
        bool is_native = type != TYPE_F32 || target->has_exact_fma;
        return is_native ? NULL : f32_fma(a, b, wrap(a, operands[2])).expr;
    }
    if (opcode_is(op, APPROXIMATE)) {
        return expand_function(op, a, b).expr;
    }
    return type_is_float(a.expr->type) ? expand_float(op, a, b).expr
                                       : expand_integer(op, a, b).expr;
}
