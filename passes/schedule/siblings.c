// Gives one index to reducers that can run in one loop. What their terms have in common is then one
// expression, and so is loaded or computed once.
#include "passes/schedule/schedule.h"

// More states than this would not stay in registers.
enum { MOST_SIBLINGS = 16 };

typedef struct {
    Ir *ir;
    Nest *nest;
    const Sweep *sweep;
    const Symbol *enclosing; // the index of the loop that the roots are in, or null
    Map replaced;
} Sharing;

static void share_among(Sharing sharing, ExprList *roots);

static void find_outermost_loops(Arena *arena, const Expr *expr, Map *seen, ExprList *loops) {
    if (!expr->has_loop || map_get(seen, expr)) {
        return;
    }
    map_put(arena, seen, expr, expr);
    if (expr->binder_count > 0) {
        PUSH(arena, *loops, expr);
        return;
    }
    for (int i = 0; i < expr->operand_count; i++) {
        find_outermost_loops(arena, expr->operands[i], seen, loops);
    }
}

ExprList outermost_loops(Arena *arena, const ExprList *roots) {
    Map seen = {0};
    ExprList loops = {0};
    FOR_EACH (root, *roots) {
        find_outermost_loops(arena, *root, &seen, &loops);
    }
    return loops;
}

// A reducer that another loop needs has to come first, and one that ignores the loop around it may
// also be needed elsewhere. Neither is touched, so neither comes to be computed twice.
static ExprList independent_reducers(const Sharing *sharing, const ExprList *roots) {
    Arena *arena = sharing->ir->arena;
    ExprList loops = outermost_loops(arena, roots);
    Map inside = {0};
    ExprList contents = {0};
    FOR_EACH (loop, loops) {
        for (int i = 0; i < (*loop)->operand_count; i++) {
            expr_collect(arena, (*loop)->operands[i], &inside, &contents);
        }
    }
    ExprList reducers = {0};
    FOR_EACH (loop, loops) {
        if ((*loop)->op == OP_REDUCE && !map_get(&inside, *loop) &&
            (sharing->enclosing ? expr_uses(*loop, sharing->enclosing)
                                : !reads_stage_of(arena, sharing->sweep, *loop))) {
            PUSH(arena, reducers, *loop);
        }
    }
    return reducers;
}

bool can_share_loop(const Expr *a, const Expr *b) {
    return a->op == OP_REDUCE && b->op == OP_REDUCE && a->operands[0] == b->operands[0] &&
           a->symbols == b->symbols;
}

static void share_one_loop(Sharing *sharing, const ExprList *members) {
    Ir *ir = sharing->ir;
    const Symbol *index = members->items[0]->binders[0];
    ExprList terms = {0};
    FOR_EACH (member, *members) {
        const Expr *term = (*member)->operands[1];
        const Symbol *own = (*member)->binders[0];
        PUSH(ir->arena, terms,
             own == index ? term : expr_replace(ir, term, own, expr_symbol(ir, index)));
    }
    share_among((Sharing){ir, sharing->nest, sharing->sweep, index, {0}}, &terms);

    ExprList *siblings = NEW(ir->arena, ExprList);
    for (int i = 0; i < members->count; i++) {
        const Expr *member = members->items[i];
        PUSH(ir->arena, *siblings,
             expr_reduce(ir, member->reducer, index, member->operands[0], terms.items[i]));
        map_put(ir->arena, &sharing->replaced, member, LAST(*siblings));
        if (members->count > 1) {
            map_put(ir->arena, &sharing->nest->siblings, LAST(*siblings), siblings);
        }
    }
}

static const Expr *replace_members(void *opaque, const Expr *expr) {
    Sharing *sharing = opaque;
    const Expr *result = map_get(&sharing->replaced, expr);
    if (!result && (!expr->has_loop || expr->binder_count > 0)) {
        return expr;
    }
    if (!result) {
        result = expr_map_operands(sharing->ir, expr, replace_members, sharing, NULL);
        map_put(sharing->ir->arena, &sharing->replaced, expr, result);
    }
    const char *name = map_get(&sharing->nest->names, expr);
    if (name && result != expr) {
        map_put(sharing->ir->arena, &sharing->nest->names, result, name);
    }
    return result;
}

static void share_among(Sharing sharing, ExprList *roots) {
    ExprList reducers = independent_reducers(&sharing, roots);
    FOR_EACH (first, reducers) {
        ExprList members = {0};
        for (const Expr **other = first; other <= &LAST(reducers); other++) {
            if (members.count < MOST_SIBLINGS && !map_get(&sharing.replaced, *other) &&
                can_share_loop(*first, *other)) {
                PUSH(sharing.ir->arena, members, *other);
            }
        }
        if (members.count > 0) {
            share_one_loop(&sharing, &members);
        }
    }
    FOR_EACH (root, *roots) {
        *root = replace_members(&sharing, *root);
    }
}

void share_loops_in_sweep(Ir *ir, Nest *nest, Sweep *sweep) {
    ExprList values = {0};
    FOR_EACH (stage, sweep->stages) {
        PUSH(ir->arena, values, stage->value);
    }
    share_among((Sharing){ir, nest, sweep, NULL, {0}}, &values);
    for (int i = 0; i < values.count; i++) {
        sweep->stages.items[i].value = values.items[i];
    }
}

void share_loops(Ir *ir, Nest *nest) {
    // A reducer in the place that an update writes would be left behind.
    FOR_EACH (sweep, nest->sweeps) {
        if (!sweep_is_sequential(*sweep)) {
            share_loops_in_sweep(ir, nest, *sweep);
        }
    }
}
