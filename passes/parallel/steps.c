// Follows the path from a step down to its state.
#include "passes/parallel/steps.h"

#include "ir/rewrite.h"
#include "passes/lower/reduction.h"

// The walks are not memoised, and a choice doubles them. Real steps are a few operations deep.
enum { DEEPEST_STEP = 8 };

// The one operand that uses the state, or -1 if several do.
static int operand_with(const Expr *expr, const Symbol *state) {
    int found = -1;
    for (int i = 0; i < expr->operand_count; i++) {
        if (expr_uses(expr->operands[i], state)) {
            if (found >= 0) {
                return -1;
            }
            found = i;
        }
    }
    return found;
}

static bool only_combines(const Expr *step, const Symbol *state, Opcode op, int depth) {
    if (!expr_uses(step, state) || depth > DEEPEST_STEP) {
        return false;
    }
    if (step->op == OP_SYMBOL) {
        return true;
    }
    if (step->op == OP_SELECT) {
        return !expr_uses(step->operands[0], state) &&
               only_combines(step->operands[1], state, op, depth + 1) &&
               only_combines(step->operands[2], state, op, depth + 1);
    }
    int operand = operand_with(step, state);
    bool adds = (step->op == OP_SUBTRACT && operand == 0) || (step->op == OP_FMA && operand == 2);
    return operand >= 0 && (adds ? OP_ADD : step->op) == op &&
           only_combines(step->operands[operand], state, op, depth + 1);
}

Opcode scan_combining_op(const Expr *scan) {
    static const Opcode OPS[] = {OP_ADD, OP_MULTIPLY, OP_MIN, OP_MAX, OP_AND, OP_OR, OP_XOR};
    States states = expr_states(scan);
    for (int i = 0; states.count == 1 && i < COUNT_OF(OPS); i++) {
        if (states.steps[0]->op != OP_SYMBOL &&
            (scan->type != TYPE_BOOL || opcode_is(OPS[i], ON_BOOLS)) &&
            only_combines(states.steps[0], states.symbols[0], OPS[i], 0)) {
            return OPS[i];
        }
    }
    return OP_NONE;
}

const Expr *scan_term(Ir *ir, const Expr *scan) {
    States states = expr_states(scan);
    const Expr *step = states.steps[0];
    Opcode op = scan_combining_op(scan);
    for (int i = 0; step->op == op && i < 2; i++) {
        if (step->operands[i]->op == OP_SYMBOL) {
            return step->operands[1 - i];
        }
    }
    // Adding +0 would turn a term of -0 into +0.
    bool adds_floats = op == OP_ADD && type_is_float(scan->type);
    return expr_replace(ir, step, states.symbols[0],
                        adds_floats ? expr_real(ir, scan->type, -0.0)
                                    : identity_of(ir, op, scan->type));
}

static const Expr *factor_in(Ir *ir, const Expr *step, const Symbol *state, int depth);

static const Expr *factor_in_choice(Ir *ir, const Expr *choice, const Symbol *state, int depth) {
    const Expr *chosen = factor_in(ir, choice->operands[1], state, depth);
    const Expr *otherwise = factor_in(ir, choice->operands[2], state, depth);
    return chosen && otherwise && !expr_uses(choice->operands[0], state)
               ? expr_select(ir, choice->operands[0], chosen, otherwise)
               : NULL;
}

static const Expr *factor_in(Ir *ir, const Expr *step, const Symbol *state, int depth) {
    if (step->op == OP_SYMBOL || !expr_uses(step, state)) {
        return expr_integer(ir, step->type, step->op == OP_SYMBOL);
    }
    if (depth > DEEPEST_STEP) {
        return NULL;
    }
    if (step->op == OP_SELECT) {
        return factor_in_choice(ir, step, state, depth + 1);
    }
    bool is_linear = step->op == OP_ADD || step->op == OP_SUBTRACT || step->op == OP_NEGATE ||
                     step->op == OP_MULTIPLY || step->op == OP_FMA;
    int operand = is_linear ? operand_with(step, state) : -1;
    const Expr *factor =
        operand < 0 ? NULL : factor_in(ir, step->operands[operand], state, depth + 1);
    if (!factor) {
        return NULL;
    }
    if (step->op == OP_MULTIPLY || (step->op == OP_FMA && operand < 2)) {
        const Expr *other = step->operands[1 - operand];
        bool is_one = factor == expr_integer(ir, step->type, 1);
        return is_one ? other : expr_binary(ir, OP_MULTIPLY, factor, other);
    }
    bool negates = step->op == OP_NEGATE || (step->op == OP_SUBTRACT && operand == 1);
    return negates ? expr_unary(ir, OP_NEGATE, factor) : factor;
}

const Expr *scan_factor(Ir *ir, const Expr *scan) {
    States states = expr_states(scan);
    bool may_be_linear = states.count == 1 && scan->type != TYPE_BOOL;
    return may_be_linear ? factor_in(ir, states.steps[0], states.symbols[0], 0) : NULL;
}
