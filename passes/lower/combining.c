// The trees that combine the states of a reducer's lanes or threads.
#include "passes/lower/combining.h"

static void bind_state(Lowering *lowering, const Reduction *reduction, const Symbol *const *symbols,
                       State state) {
    for (int i = 0; i < reduction->state_count; i++) {
        bind_value(lowering, symbols[i], state.parts[i]);
    }
}

State combine_states(Lowering *lowering, const Reduction *reduction, State left, State right) {
    State combined = {0};
    open_scope(lowering);
    bind_state(lowering, reduction, reduction->left, left);
    bind_state(lowering, reduction, reduction->right, right);
    for (int i = 0; i < reduction->state_count; i++) {
        combined.parts[i] = lower(lowering, reduction->combined[i]);
    }
    close_scope(lowering);
    return combined;
}

Value result_of_state(Lowering *lowering, const Reduction *reduction, State state) {
    open_scope(lowering);
    bind_state(lowering, reduction, reduction->left, state);
    Value result = lower(lowering, reduction->result);
    close_scope(lowering);
    return result;
}

static State combine_lanes(Lowering *lowering, const Reduction *reduction, State state,
                           int spread) {
    int count = reduction->state_count;
    for (int distance = spread / 2; distance > 0; distance /= 2) {
        State other = {0};
        for (int i = 0; i < count; i++) {
            Value own = state.parts[i];
            Instruction *exchange =
                emit_instruction(lowering, OP_EXCHANGE, own->type, own->lanes, 1, &own);
            exchange->bits = (Bits)distance;
            other.parts[i] = exchange;
        }
        state = combine_states(lowering, reduction, state, other);
    }
    for (int i = 0; i < count; i++) {
        state.parts[i] =
            emit_instruction(lowering, OP_FIRST_LANE, state.parts[i]->type, 1, 1, &state.parts[i]);
    }
    return state;
}

static State load_shared(Lowering *lowering, const Reduction *reduction, Value place) {
    State state = {0};
    for (int i = 0; i < reduction->state_count; i++) {
        Type type = reduction->left[i]->type;
        const KernelBuffer *area = exchange_area(lowering, type, i);
        state.parts[i] = emit_load(lowering, area, type, 1, place, NULL);
    }
    return state;
}

static void store_shared(Lowering *lowering, const Reduction *reduction, Value place, State state) {
    for (int i = 0; i < reduction->state_count; i++) {
        const KernelBuffer *area = exchange_area(lowering, state.parts[i]->type, i);
        emit_store(lowering, area, place, state.parts[i], NULL);
    }
}

// In each round, the lower half of the threads still at work takes in the upper half's states.
static State combine_threads(Lowering *lowering, const Reduction *reduction, State state,
                             int spread) {
    Value thread = emit_nullary(lowering, OP_THREAD);
    Value zero = emit_index(lowering, 0);
    store_shared(lowering, reduction, thread, state);
    emit_nullary(lowering, OP_BARRIER);

    Value rounds = emit_index(lowering, __builtin_ctz((unsigned)spread));
    Value round = open_for(lowering, "round", zero, rounds, emit_index(lowering, 1));
    Value half = emit_binary(lowering, OP_SHIFT_RIGHT, emit_index(lowering, spread / 2), round);
    open_if(lowering, emit_binary(lowering, OP_LESS, thread, half));
    State own = load_shared(lowering, reduction, thread);
    State other = load_shared(lowering, reduction, emit_binary(lowering, OP_ADD, thread, half));
    store_shared(lowering, reduction, thread, combine_states(lowering, reduction, own, other));
    close_scope(lowering);
    emit_nullary(lowering, OP_BARRIER);
    close_scope(lowering);

    state = load_shared(lowering, reduction, zero);
    emit_nullary(lowering, OP_BARRIER);
    return state;
}

State combine_spread_states(Lowering *lowering, const Reduction *reduction, State state,
                            int spread) {
    if (spread == 1) {
        return state;
    }
    return target_has_groups(lowering->target) ? combine_threads(lowering, reduction, state, spread)
                                               : combine_lanes(lowering, reduction, state, spread);
}
