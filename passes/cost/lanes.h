// A sweep's expressions as its vectors will see them: in the interior, and in narrow lanes.
#pragma once

#include "passes/schedule/interior.h"

typedef struct {
    Interior interior;
    Substitution merging;     // binds nothing unless the lanes take in channels
    const Symbol *lane;       // the index, or the merged one
    const SymbolSet *varying; // all that differ between lanes
} LaneView;

LaneView *view_from_lanes(Ir *ir, Arena *arena, const Symbol *index, const Symbol *channel);

// Changes only index arithmetic and its comparisons, so that reads keep their identity.
const Expr *seen_from_lanes(LaneView *view, const Expr *expr);

// All of an expression, such as a guard, in the interior.
const Expr *seen_in_interior(LaneView *view, const Expr *expr);

// What each lane of the expression's value takes.
int bytes_in_a_lane(const Expr *expr);
