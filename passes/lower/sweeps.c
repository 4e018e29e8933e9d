// Lowers one sweep at one point of the grid.
#include "passes/lower/lowering.h"

static bool group_works_together(const Lowering *lowering) {
    return target_has_groups(lowering->target) && !lowering->scope->threads_differ;
}

static void store_stages(Lowering *lowering, const Sweep *sweep, const Value *values) {
    bool has_rows = sweep->indices.count > lowering->nest->grid.count;
    bool is_first_thread_only = false;
    for (int i = 0; i < sweep->stages.count; i++) {
        const Stage *stage = &sweep->stages.items[i];
        if (stage->in_scratch && !has_rows) {
            continue;
        }
        // Every thread has the value, and may yet be reading what the store overwrites.
        if (group_works_together(lowering) && !is_first_thread_only) {
            emit_nullary(lowering, OP_BARRIER);
            Value thread = emit_nullary(lowering, OP_THREAD);
            open_if(lowering, emit_binary(lowering, OP_EQUAL, thread, emit_index(lowering, 0)));
            is_first_thread_only = true;
        }
        lower_store(lowering, stage, values[i]);
    }
    if (is_first_thread_only) {
        close_scope(lowering);
    }
}

// All loads come before any store, which lets a stage overwrite a tensor that another one reads.
static void lower_point(Lowering *lowering, const Sweep *sweep) {
    FOR_EACH (read, sweep->prefetches) {
        lower_prefetch(lowering, *read);
    }
    Value *values = NEW_ARRAY(lowering->ir->arena, Value, sweep->stages.count);
    for (int i = 0; i < sweep->stages.count; i++) {
        const Stage *stage = &sweep->stages.items[i];
        lower_loops_in(lowering, &stage->value, 1);
        values[i] = lower(lowering, stage->value);
        bind_value(lowering, stage->node->result, values[i]);
    }
    store_stages(lowering, sweep, values);
}

static void step_scan(Lowering *lowering, const Expr *scan, const Value *variables) {
    States states = expr_states(scan);
    read_states(lowering, scan, variables);
    lower_loops_in(lowering, states.steps, states.count);
    for (int i = 0; i < states.count; i++) {
        emit_set(lowering, variables[i], lower(lowering, states.steps[i]));
    }
    bind_value(lowering, scan, lower(lowering, states.steps[0]));
}

static IndexLoop whole_range(Lowering *lowering, const Symbol *index, bool is_innermost) {
    bool may_spread = is_innermost && !nest_is_sequential(lowering->nest);
    return (IndexLoop){index, emit_index(lowering, 0), lower_poly(lowering, index->extent),
                       .lanes = may_spread ? nest_lanes(lowering->nest, index) : 1};
}

static void lower_innermost(Lowering *lowering, const Sweep *sweep, const Symbol *index) {
    const Expr *scan = scan_of(sweep->stages.items[0].value);
    const Expr *count = expr_poly(lowering->ir, index->extent);
    IndexLoop loop = whole_range(lowering, index, true);
    // The initial values of a scan may read an element that an empty one does not have.
    if (scan) {
        open_if(lowering, emit_binary(lowering, OP_LESS, loop.begin, loop.end));
    }
    const Value *variables = scan ? declare_states(lowering, scan) : NULL;
    ExprList body = sweep_roots(lowering->ir->arena, sweep);
    open_with_invariants(lowering, count, &body);
    while (next_part(lowering, &loop)) {
        if (scan) {
            step_scan(lowering, scan, variables);
        }
        lower_point(lowering, sweep);
    }
    close_scope(lowering);
    if (scan) {
        close_scope(lowering);
    }
}

static void lower_inner_loops(Lowering *lowering, const Sweep *sweep, const SymbolList *inner,
                              int depth) {
    if (inner->count == 0) {
        lower_point(lowering, sweep);
    } else if (depth == inner->count - 1) {
        lower_innermost(lowering, sweep, inner->items[depth]);
    } else {
        IndexLoop loop = whole_range(lowering, inner->items[depth], false);
        while (next_part(lowering, &loop)) {
            lower_inner_loops(lowering, sweep, inner, depth + 1);
        }
    }
}

void lower_sweep(Lowering *lowering, const Sweep *sweep) {
    SymbolList inner = inner_indices(lowering->ir->arena, lowering->nest, sweep);
    lower_inner_loops(lowering, sweep, &inner, 0);
    // What follows, in this task or the next, may read or overwrite what other threads have used.
    if (group_works_together(lowering) && lowering->nest->sweeps.count > 1) {
        emit_nullary(lowering, OP_BARRIER);
    }
}
