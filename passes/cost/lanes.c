// This follows what passes/lower/ does in spread.c and narrow.c.
#include "passes/cost/lanes.h"

LaneView *view_from_lanes(Ir *ir, Arena *arena, const Symbol *index, const Symbol *channel) {
    LaneView *view = NEW(arena, LaneView);
    *view = (LaneView){interior_of(ir, arena, index), {.ir = ir}, index, symbols_only(ir, index)};
    if (channel) {
        view->lane = merge_indices(&view->merging, index, channel);
        view->varying = symbols_union(ir, view->varying, symbols_only(ir, channel));
        view->varying = symbols_union(ir, view->varying, symbols_only(ir, view->lane));
    }
    return view;
}

const Expr *seen_from_lanes(LaneView *view, const Expr *expr) {
    bool compares =
        opcode_is(expr->op, GIVES_BOOL) && expr->operands[0]->poly && expr->operands[1]->poly;
    if (!view || !(expr->poly || compares)) {
        return expr;
    }
    return expr_substitute(&view->merging, in_interior(&view->interior, expr));
}

const Expr *seen_in_interior(LaneView *view, const Expr *expr) {
    return view ? in_interior(&view->interior, expr) : expr;
}

int bytes_in_a_lane(const Expr *expr) {
    int own = type_bytes(expr->type);
    if (!type_is_integer(expr->type) || expr->op == OP_READ) {
        return own;
    }
    int needed = type_bytes(type_for(expr->range, 1));
    return needed < own ? needed : own;
}
