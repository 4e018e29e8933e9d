// Combines the states of a reducer: two of them, or those of all its lanes or threads.
#pragma once

#include "passes/lower/lowering.h"
#include "passes/lower/reduction.h"

typedef struct {
    Value parts[MOST_REDUCTION_STATES];
} State;

State combine_states(Lowering *lowering, const Reduction *reduction, State left, State right);
State extend_state(Lowering *lowering, const Reduction *reduction, State state, State later_term);

// The state of the lane or thread whose number differs in this one bit; and whether ours has it
// set.
State exchange_state(Lowering *lowering, const Reduction *reduction, State state, int distance);
Value is_upper_thread(Lowering *lowering, int distance);

// Of a loop that was spread over this many lanes or threads. The result is the same in all.
State combine_spread_states(Lowering *lowering, const Reduction *reduction, State state,
                            int spread);

Value result_of_state(Lowering *lowering, const Reduction *reduction, State state);
