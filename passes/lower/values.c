// Lowers expressions. Each is computed once in a scope, and in one lane unless it varies.
#include "passes/expand/expand.h"
#include "passes/lower/lowering.h"

static Value lower_operation(Lowering *lowering, Opcode op, Type type,
                             const Expr *const *operands) {
    const Expr *expansion = expand_operation(lowering->ir, lowering->target, op, type, operands);
    if (expansion) {
        return lower(lowering, expansion);
    }
    Value values[3] = {0};
    int count = opcode_facts(op)->operand_count;
    for (int i = 0; i < count; i++) {
        values[i] = lower(lowering, operands[i]);
    }
    return emit_narrowly(lowering, op, type, operands, values);
}

static Value size_parameter(Lowering *lowering, const Symbol *symbol) {
    Kernel *kernel = lowering->kernel;
    int place = 0;
    while (place < kernel->sizes.count && kernel->sizes.items[place] != symbol) {
        place++;
    }
    if (place == kernel->sizes.count) {
        PUSH(lowering->ir->arena, kernel->sizes, symbol);
    }
    Instruction *parameter = emit_instruction(lowering, OP_SYMBOL, TYPE_I64, 1, 0, NULL);
    parameter->bits = (Bits)place;
    return parameter;
}

// A tail's spare lanes repeat its last index, so all that is known of the index holds in them too.
static Value lane_indices(Lowering *lowering) {
    const Scope *scope = lowering->scope;
    const Poly *index = poly_symbol(lowering->ir, scope->lane_index);
    Type type = index_type(lowering, poly_offset(lowering->ir, index, scope->lanes));
    Value numbers = emit_instruction(lowering, OP_LANE_NUMBER, type, scope->lanes, 0, NULL);
    Value first = emit_resized(lowering, type, bound_to(lowering, scope->first_lane));
    Value indices = emit_binary(lowering, OP_ADD, first, numbers);
    if (scope->last_index) {
        Value last = emit_resized(lowering, type, scope->last_index);
        indices = emit_binary(lowering, OP_MIN, indices, last);
    }
    return emit_resized(lowering, TYPE_I64, indices);
}

static Value compute_atom(Lowering *lowering, const Atom *atom) {
    Ir *ir = lowering->ir;
    if (atom->symbol && atom->symbol->kind != SYMBOL_INDEX) {
        return size_parameter(lowering, atom->symbol);
    }
    if (atom->symbol) {
        return atom->symbol == lowering->scope->lane_index ? lane_indices(lowering)
                                                           : bound_to(lowering, atom->symbol);
    }
    const Expr *operands[] = {expr_poly(ir, atom->left), expr_poly(ir, atom->right)};
    if (opcode_is(atom->op, GIVES_BOOL)) {
        const Expr *comparison = expr_binary(ir, atom->op, operands[0], operands[1]);
        return lower(lowering, expr_convert(ir, TYPE_I64, comparison));
    }
    return lower_operation(lowering, atom->op, TYPE_I64, operands);
}

static Value lower_atom(Lowering *lowering, const Atom *atom) {
    Value value = bound_to(lowering, atom);
    if (!value) {
        value = compute_atom(lowering, atom);
        bind_value(lowering, atom, value);
    }
    return value;
}

static Value lower_term(Lowering *lowering, Type type, Term term) {
    bool is_scaled = term.coefficient != 1 || term.monomial->degree == 0;
    Value product =
        is_scaled ? lower(lowering, expr_integer(lowering->ir, type, term.coefficient)) : NULL;
    for (int i = 0; i < term.monomial->degree; i++) {
        Value factor =
            emit_resized(lowering, type, lower_atom(lowering, term.monomial->factors[i]));
        product = product ? emit_binary(lowering, OP_MULTIPLY, product, factor) : factor;
    }
    return product;
}

static Value add_up_terms(Lowering *lowering, const Poly *poly) {
    // The terms that are the same in every lane are added up before they meet those that are not.
    Value sums[2] = {0};
    Type type = index_type(lowering, poly);
    for (int i = 0; i < poly->term_count; i++) {
        Value term = lower_term(lowering, type, poly->terms[i]);
        Value *sum = &sums[term->lanes > 1];
        *sum = *sum ? emit_binary(lowering, OP_ADD, *sum, term) : term;
    }
    Value total = sums[0] ? sums[0] : sums[1];
    if (sums[0] && sums[1]) {
        total = emit_binary(lowering, OP_ADD, sums[0], sums[1]);
    }
    return emit_resized(lowering, TYPE_I64, total);
}

static Value lower_check(Lowering *lowering, const Expr *check) {
    Ir *ir = lowering->ir;
    const Expr *guard = check->operands[0];
    const Expr *condition = check->operands[1];
    const Expr *fails = expr_binary(ir, OP_AND, guard, expr_unary(ir, OP_NOT, condition));
    open_if(lowering, in_any_lane(lowering, lower(lowering, fails)));
    emit_instruction(lowering, OP_FAIL, TYPE_I64, 1, 0, NULL)->bits = (Bits)check->site->number;
    // A GPU goes on to the later dispatches, which may count on the range of what this one stores.
    if (!target_has_groups(lowering->target)) {
        emit_nullary(lowering, OP_RETURN);
    }
    close_scope(lowering);
    lowering->kernel->can_fail = true;
    return lower(lowering, expr_binary(ir, OP_AND, guard, condition));
}

// Whether a choice only gives 0 where all lanes skip a load, which then gives 0 by itself.
static bool repeats_a_guard(const Lowering *lowering, const Expr *choice) {
    const Expr *read = choice->operands[1];
    const Expr *otherwise = choice->operands[2];
    return lowering->scope->lanes > 1 && !lowering->scope->mask && read->op == OP_READ &&
           read_guard(read) == choice->operands[0] && !varies(lowering, read_guard(read)) &&
           otherwise->op == OP_CONSTANT && otherwise->bits == 0 &&
           !bound_to(lowering, read->tensor);
}

static Value compute(Lowering *lowering, const Expr *expr) {
    if (expr->op == OP_SELECT && repeats_a_guard(lowering, expr)) {
        return lower(lowering, expr->operands[1]);
    }
    switch (expr->op) {
    case OP_CONSTANT: {
        Instruction *constant = emit_instruction(lowering, OP_CONSTANT, expr->type, 1, 0, NULL);
        constant->bits = expr->bits;
        return constant;
    }
    case OP_POLY:
        return add_up_terms(lowering, expr->poly);
    case OP_SYMBOL:
        return bound_to(lowering, expr->symbol);
    case OP_READ:
        return lower_read(lowering, expr);
    case OP_CHECK:
        return lower_check(lowering, expr);
    case OP_REDUCE:
        return lower_reducer(lowering, expr);
    case OP_LOOP_RESULT:
        return lower_loop(lowering, expr->operands[0])[expr->bits];
    default:
        return lower_operation(lowering, expr->op, expr->type, expr->operands);
    }
}

Value lower(Lowering *lowering, const Expr *expr) {
    Value value = bound_to(lowering, expr);
    if (value) {
        return value;
    }
    int first_new_id = lowering->kernel->instruction_count;
    value = compute(lowering, expr);
    const char *name = map_get(&lowering->nest->names, expr);
    if (name && value->id >= first_new_id) {
        name_value(lowering, value, name);
    }
    bind_value(lowering, expr, value);
    return value;
}

Value lower_poly(Lowering *lowering, const Poly *poly) {
    return lower(lowering, expr_poly(lowering->ir, poly));
}

bool varies(const Lowering *lowering, const Expr *expr) {
    return expr_varies(expr, lowering->scope->varying);
}
