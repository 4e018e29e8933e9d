// Lowers a scan that a subgroup runs together. Each pass takes one term for each thread, from
// consecutive places, and a butterfly of exchanges gives every thread the terms up to its own.
#include "passes/lower/combining.h"
#include "passes/parallel/steps.h"

typedef struct {
    State up_to_own; // including it
    State of_all;
} Totals;

static Totals scan_across_subgroup(Lowering *lowering, const Reduction *reduction, Value term) {
    Totals totals = {{{term}}, {{term}}};
    for (int distance = 1; distance < lowering->team.threads; distance *= 2) {
        State other = exchange_state(lowering, reduction, totals.of_all, distance);
        State with_earlier = combine_states(lowering, reduction, other, totals.up_to_own);
        totals.up_to_own.parts[0] = emit_select(lowering, is_upper_thread(lowering, distance),
                                                with_earlier.parts[0], totals.up_to_own.parts[0]);
        totals.of_all = combine_states(lowering, reduction, totals.of_all, other);
    }
    return totals;
}

// Threads past the end repeat the last term, which changes only what is not stored.
static void lower_pass(Lowering *lowering, const Stage *stage, Value variable, Value first,
                       Value end) {
    Ir *ir = lowering->ir;
    const Expr *scan = scan_of(stage->value);
    Reduction reduction = reduction_by(ir, scan_combining_op(scan), scan->type, "running");
    Value position = emit_binary(lowering, OP_ADD, first, emit_member(lowering));
    Value last = emit_binary(lowering, OP_SUBTRACT, end, emit_index(lowering, 1));
    bind_value(lowering, scan->symbol, emit_binary(lowering, OP_MIN, position, last));
    name_value(lowering, bound_to(lowering, scan->symbol), scan->symbol->name);
    lowering->scope->threads_differ = true;

    const Expr *term = scan_term(ir, scan);
    lower_loops_in(lowering, &term, 1);
    Totals totals = scan_across_subgroup(lowering, &reduction, lower(lowering, term));
    State before = {{emit_get(lowering, variable)}};
    emit_set(lowering, variable,
             combine_states(lowering, &reduction, before, totals.of_all).parts[0]);

    open_if(lowering, emit_binary(lowering, OP_LESS, position, end));
    bind_value(lowering, scan,
               combine_states(lowering, &reduction, before, totals.up_to_own).parts[0]);
    lower_store(lowering, stage, lower(lowering, stage->value));
    close_scope(lowering);
}

void lower_scan_in_subgroup(Lowering *lowering, const Stage *stage) {
    const Expr *scan = scan_of(stage->value);
    Value zero = emit_index(lowering, 0);
    Value end = lower_poly(lowering, scan->symbol->extent);
    // The initial value may read an element that an empty scan does not have.
    open_if(lowering, emit_binary(lowering, OP_LESS, zero, end));
    Value variable = declare_states(lowering, scan)[0];
    ExprList body = {0};
    PUSH(lowering->ir->arena, body, expr_states(scan).steps[0]);
    open_with_invariants(lowering, expr_integer(lowering->ir, TYPE_I64, 1), &body);
    Value first =
        open_for(lowering, "first", zero, end, emit_index(lowering, lowering->team.threads));
    lower_pass(lowering, stage, variable, first, end);
    close_scope(lowering);
    close_scope(lowering);
    close_scope(lowering);
}
