// Lowers a reducer: each lane or thread keeps a state of its own, and a tree combines those.
#include "passes/lower/combining.h"

// A float sum restarts its chain after these numbers of steps, and adds up the parts in the same
// way, so that its rounding error stays small however long it is.
static const int64_t CHAIN_STEPS[] = {INT64_C(1) << 8, INT64_C(1) << 16, INT64_C(1) << 26};

typedef struct {
    Lowering *lowering;
    const Expr *reducer;
    Reduction reduction;
    Value count;
    int spread;      // the lanes or threads of its own loop
    int state_lanes; // its own lanes, or those of the loop around it
    Value outer_mask;
} Reducing;

static State declare_empty(Reducing *reducing) {
    State variables = {0};
    for (int i = 0; i < reducing->reduction.state_count; i++) {
        Value empty = lower(reducing->lowering, reducing->reduction.empty[i]);
        variables.parts[i] = emit_variable(reducing->lowering, reducing->reduction.left[i]->name,
                                           empty, reducing->state_lanes);
    }
    return variables;
}

static State get(Reducing *reducing, State variables) {
    for (int i = 0; i < reducing->reduction.state_count; i++) {
        variables.parts[i] = emit_get(reducing->lowering, variables.parts[i]);
    }
    return variables;
}

static void set(Reducing *reducing, State variables, State state) {
    for (int i = 0; i < reducing->reduction.state_count; i++) {
        set_in_active_lanes(reducing->lowering, variables.parts[i], state.parts[i],
                            reducing->outer_mask);
    }
}

// form_multiply_adds marks such a term by adding -0 to it.
static bool is_product_to_fuse(Ir *ir, const Expr *reducer) {
    const Expr *term = reducer->operands[1];
    return reducer->reducer == REDUCER_SUM && term->op == OP_FMA &&
           term->operands[2] == expr_real(ir, term->type, -0.0);
}

static State take_term(Reducing *reducing, State state) {
    Lowering *lowering = reducing->lowering;
    const Expr *term = reducing->reducer->operands[1];
    lower_loops_in(lowering, &term, 1);
    if (lowering->target->has_fma && is_product_to_fuse(lowering->ir, reducing->reducer)) {
        Value operands[3] = {lower(lowering, term->operands[0]), NULL, state.parts[0]};
        operands[1] = lower(lowering, term->operands[1]);
        return (State){{emit_operation(lowering, OP_FMA, term->type, 3, operands)}};
    }
    State taken = {{lower(lowering, term)}};
    if (reducing->reduction.state_count > 1) {
        taken.parts[1] = lower(lowering, expr_symbol(lowering->ir, reducing->reducer->binders[0]));
    }
    return combine_states(lowering, &reducing->reduction, state, taken);
}

static void drop_finished_lanes(Reducing *reducing, Value position) {
    if (reducing->count->lanes > 1) {
        Lowering *lowering = reducing->lowering;
        narrow_or_break(lowering, emit_binary(lowering, OP_LESS, position, reducing->count));
    }
}

static void take_terms(Reducing *reducing, State variables, Value begin, Value end) {
    IndexLoop loop = {reducing->reducer->binders[0], begin, end, .lanes = reducing->spread};
    while (next_part(reducing->lowering, &loop)) {
        drop_finished_lanes(reducing, bound_to(reducing->lowering, loop.index));
        set(reducing, variables, take_term(reducing, get(reducing, variables)));
    }
}

static void take_range(Reducing *reducing, State variables, Value begin, Value end, int levels) {
    if (levels == 0) {
        take_terms(reducing, variables, begin, end);
        return;
    }
    Lowering *lowering = reducing->lowering;
    Value length = emit_index(lowering, CHAIN_STEPS[levels - 1] * reducing->spread);
    Value start = open_for(lowering, "part", begin, end, length);
    drop_finished_lanes(reducing, start);
    State part = declare_empty(reducing);
    Value stop = emit_binary(lowering, OP_MIN, emit_binary(lowering, OP_ADD, start, length), end);
    take_range(reducing, part, start, stop, levels - 1);
    State so_far = get(reducing, variables);
    set(reducing, variables,
        combine_states(lowering, &reducing->reduction, so_far, get(reducing, part)));
    close_scope(lowering);
}

static int chain_levels(const Reducing *reducing) {
    const Expr *reducer = reducing->reducer;
    int levels = 0;
    while (reducer->reducer == REDUCER_SUM && type_is_float(reducer->type) &&
           levels < COUNT_OF(CHAIN_STEPS) &&
           reducer->operands[0]->range.high > CHAIN_STEPS[levels] * reducing->spread) {
        levels++;
    }
    return levels;
}

// A reducer that is the same in every lane runs as if there were none, and may have its own.
static void leave_lanes(Scope *scope) {
    *scope = (Scope){.outer = scope->outer,
                     .block = scope->block,
                     .lanes = 1,
                     .varying = symbols_none(),
                     .threads_differ = scope->threads_differ};
}

static Reducing start_reducing(Lowering *lowering, const Expr *reducer, Value count) {
    if (!varies(lowering, reducer)) {
        leave_lanes(lowering->scope);
    }
    const Scope *scope = lowering->scope;
    bool may_spread = scope->lanes == 1 && !scope->threads_differ;
    int spread = may_spread ? nest_lanes(lowering->nest, reducer->binders[0]) : 1;
    return (Reducing){
        .lowering = lowering,
        .reducer = reducer,
        .reduction = reduction_of(lowering->ir, reducer->reducer, reducer->operands[1]->type),
        .count = count,
        .spread = spread,
        .state_lanes = target_has_groups(lowering->target) ? 1 : spread * scope->lanes,
        .outer_mask = scope->mask};
}

Value lower_reducer(Lowering *lowering, const Expr *reducer) {
    Value count = lower(lowering, reducer->operands[0]);
    open_scope(lowering);
    Reducing reducing = start_reducing(lowering, reducer, count);
    State variables = declare_empty(&reducing);

    ExprList body = {0};
    PUSH(lowering->ir->arena, body, reducer->operands[1]);
    open_with_invariants(lowering, reducer->operands[0], &body);
    Value end = count->lanes > 1 ? emit_index(lowering, INT64_MAX) : count;
    take_range(&reducing, variables, emit_index(lowering, 0), end, chain_levels(&reducing));
    close_scope(lowering);

    State state = get(&reducing, variables);
    state = combine_spread_states(lowering, &reducing.reduction, state, reducing.spread);
    Value result = result_of_state(lowering, &reducing.reduction, state);
    close_scope(lowering);
    return result;
}
