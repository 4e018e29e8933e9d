// Combines the states of a reducer: two of them, or those of all its lanes or threads.
#pragma once

#include "passes/lower/lowering.h"
#include "passes/lower/reduction.h"

typedef struct {
    Value parts[MOST_REDUCTION_STATES];
} State;

State combine_states(Lowering *lowering, const Reduction *reduction, State left, State right);

// Of a loop that was spread over this many lanes or threads. The result is the same in all.
State combine_spread_states(Lowering *lowering, const Reduction *reduction, State state,
                            int spread);

Value result_of_state(Lowering *lowering, const Reduction *reduction, State state);
