// Element-wise GPU kernels in which a thread does a *strip* of consecutive elements, and moves each
// tensor's part of it with one wide load or store.
#pragma once

#include "passes/schedule/schedule.h"

// Strips go along the grid's last index. Points that they do not cover get a thread each: the end
// of a grid with one index, and all of a grid whose sizes turn out not to align its rows.
struct Strips {
    int length;             // 2 or 4
    const Poly *is_aligned; // a size that is 0 or 1
    ExprList reads;         // those that are wide; every store is
};

// The most elements of a type that one access can move.
int widest_access(Type type);

// Gives strips to a nest that can have them, once its lanes are chosen.
void choose_strips(Context *context, Nest *nest);
