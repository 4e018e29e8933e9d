// Expressions are strict, so a reducer in an arm that is not taken would still run, reading
// nothing. Where only one arm needs it, it goes inside a loop of one pass or none, which is skipped
// unless some lane takes that arm.
#include "passes/schedule/schedule.h"

typedef struct {
    Context *context;
    Map user_counts; // an int for each expression that holds a loop
    Map done;
} Confiner;

static void count_user(Confiner *confiner, const Expr *expr) {
    if (!expr->has_loop) {
        return;
    }
    Arena *arena = confiner->context->ir->arena;
    int *users = map_get(&confiner->user_counts, expr);
    if (!users) {
        users = NEW(arena, int);
        map_put(arena, &confiner->user_counts, expr, users);
        for (int i = 0; i < expr->operand_count; i++) {
            count_user(confiner, expr->operands[i]);
        }
    }
    ++*users;
}

static const Expr *only_if(Ir *ir, const Expr *condition, const Expr *value) {
    const Symbol *state = symbol_state(ir, "needed", value->type);
    const Expr *unused = expr_integer(ir, value->type, 0);
    const Expr *loop =
        expr_loop(ir, symbol_index(ir, "once", NULL), expr_convert(ir, TYPE_I64, condition),
                  (States){1, &state, &unused, &value}, expr_bool(ir, false));
    return expr_loop_result(ir, loop, 0);
}

// The condition under which an operand matters, given that its operation does. `first` is the
// operation's first operand.
static const Expr *condition_for(Ir *ir, const Expr *expr, const Expr *first, int operand) {
    bool is_logical = expr->type == TYPE_BOOL && (expr->op == OP_AND || expr->op == OP_OR);
    if (operand == 0 || !(is_logical || expr->op == OP_SELECT)) {
        return expr_bool(ir, true);
    }
    return expr->op == OP_OR || operand == 2 ? expr_unary(ir, OP_NOT, first) : first;
}

static const Expr *confine(Confiner *confiner, const Expr *expr, const Expr *needed_if);

static const Expr *confine_operands(Confiner *confiner, const Expr *expr, const Expr *needed_if) {
    Ir *ir = confiner->context->ir;
    const Expr **operands = NEW_ARRAY(ir->arena, const Expr *, expr->operand_count);
    for (int i = 0; i < expr->operand_count; i++) {
        const Expr *condition = condition_for(ir, expr, operands[0], i);
        operands[i] =
            confine(confiner, expr->operands[i], expr_binary(ir, OP_AND, needed_if, condition));
    }
    return expr_rebuild(ir, expr, operands, NULL);
}

static const Expr *confine(Confiner *confiner, const Expr *expr, const Expr *needed_if) {
    const Expr *result = expr->has_loop ? map_get(&confiner->done, expr) : expr;
    if (result) {
        return result;
    }
    Ir *ir = confiner->context->ir;
    const Expr *always = expr_bool(ir, true);
    if (*(const int *)map_get(&confiner->user_counts, expr) > 1) {
        needed_if = always;
    }
    result = confine_operands(confiner, expr, expr->binder_count ? always : needed_if);
    // A condition that varies where the reducer does not would keep it from leaving that loop.
    if (expr->op == OP_REDUCE && needed_if != always &&
        symbols_union(ir, expr->symbols, needed_if->symbols) == expr->symbols) {
        result = only_if(ir, needed_if, result);
        confiner->context->counts[DID_CONFINED]++;
    }
    map_put(ir->arena, &confiner->done, expr, result);
    return result;
}

void confine_conditional_loops(Context *context, Nest *nest) {
    FOR_EACH (sweep, nest->sweeps) {
        Confiner confiner = {.context = context};
        ExprList roots = sweep_roots(context->ir->arena, *sweep);
        FOR_EACH (root, roots) {
            count_user(&confiner, *root);
        }
        FOR_EACH (stage, (*sweep)->stages) {
            stage->value = confine(&confiner, stage->value, expr_bool(context->ir, true));
        }
    }
}
