// The trees that combine the states of a reducer's lanes or threads.
#include "passes/lower/combining.h"

static void bind_state(Lowering *lowering, const Reduction *reduction, const Symbol *const *symbols,
                       State state) {
    for (int i = 0; i < reduction->state_count; i++) {
        bind_value(lowering, symbols[i], state.parts[i]);
    }
}

static State apply(Lowering *lowering, const Reduction *reduction, const Expr *const *formulas,
                   State left, State right) {
    State combined = {0};
    open_scope(lowering);
    bind_state(lowering, reduction, reduction->left, left);
    bind_state(lowering, reduction, reduction->right, right);
    for (int i = 0; i < reduction->state_count; i++) {
        combined.parts[i] = lower(lowering, formulas[i]);
    }
    close_scope(lowering);
    return combined;
}

State combine_states(Lowering *lowering, const Reduction *reduction, State left, State right) {
    return apply(lowering, reduction, reduction->combined, left, right);
}

State extend_state(Lowering *lowering, const Reduction *reduction, State state, State later_term) {
    return apply(lowering, reduction, reduction->extended, state, later_term);
}

Value result_of_state(Lowering *lowering, const Reduction *reduction, State state) {
    open_scope(lowering);
    bind_state(lowering, reduction, reduction->left, state);
    Value result = lower(lowering, reduction->result);
    close_scope(lowering);
    return result;
}

State exchange_state(Lowering *lowering, const Reduction *reduction, State state, int distance) {
    for (int i = 0; i < reduction->state_count; i++) {
        Value own = state.parts[i];
        Instruction *exchange =
            emit_instruction(lowering, OP_EXCHANGE, own->type, own->lanes, 1, &own);
        exchange->bits = (Bits)distance;
        state.parts[i] = exchange;
    }
    return state;
}

static State combine_lanes(Lowering *lowering, const Reduction *reduction, State state,
                           int spread) {
    for (int distance = spread / 2; distance > 0; distance /= 2) {
        State other = exchange_state(lowering, reduction, state, distance);
        state = combine_states(lowering, reduction, state, other);
    }
    for (int i = 0; i < reduction->state_count; i++) {
        state.parts[i] =
            emit_instruction(lowering, OP_FIRST_LANE, state.parts[i]->type, 1, 1, &state.parts[i]);
    }
    return state;
}

static Value thread_bits(Lowering *lowering, int mask) {
    Value thread = emit_nullary(lowering, OP_THREAD);
    return emit_binary(lowering, OP_AND, thread, emit_index(lowering, mask));
}

Value is_upper_thread(Lowering *lowering, int distance) {
    Value bit = thread_bits(lowering, distance);
    return emit_binary(lowering, OP_NOT_EQUAL, bit, emit_index(lowering, 0));
}

// Which of two zeros or NaNs comes out can depend on the order, and all threads must agree. So both
// partners put the lower one's float first.
static State combine_neighbours(Lowering *lowering, const Reduction *reduction, State state,
                                int count) {
    bool order_matters = reduction->state_count == 1 && type_is_float(state.parts[0]->type);
    for (int distance = count / 2; distance > 0; distance /= 2) {
        State other = exchange_state(lowering, reduction, state, distance);
        if (order_matters) {
            Value is_upper = is_upper_thread(lowering, distance);
            Value lower_one = emit_select(lowering, is_upper, other.parts[0], state.parts[0]);
            other.parts[0] = emit_select(lowering, is_upper, state.parts[0], other.parts[0]);
            state.parts[0] = lower_one;
        }
        state = combine_states(lowering, reduction, state, other);
    }
    return state;
}

static int subgroup_count(const Lowering *lowering) {
    return lowering->team.threads / lowering->target->subgroup_threads;
}

static const KernelBuffer *area_for(Lowering *lowering, const Reduction *reduction, int part) {
    Type type = reduction->left[part]->type;
    const int key[] = {(int)type, part};
    KernelBuffer *area = table_get(&lowering->team.areas, key, sizeof key);
    if (!area) {
        area = shared_buffer(lowering, "partial", type, INT64_C(2) * subgroup_count(lowering));
        table_put(lowering->ir->arena, &lowering->team.areas, key, sizeof key, area);
    }
    return area;
}

// The two halves of the areas take turns. By the time that one is written again, all threads have
// passed the barrier for the other, and so have read it: one barrier for each reducer is enough.
static Value take_next_half(Lowering *lowering) {
    Team *team = &lowering->team;
    team->area_half =
        team->area_half ? team->area_half : declare_before_all_else(lowering, "half", 0);
    Value half = emit_get(lowering, team->area_half);
    emit_set(lowering, team->area_half,
             emit_binary(lowering, OP_XOR, half, emit_index(lowering, subgroup_count(lowering))));
    return half;
}

static void publish(Lowering *lowering, const Reduction *reduction, State state, Value half) {
    int width = lowering->target->subgroup_threads;
    Value place = emit_binary(lowering, OP_ADD, half, emit_thread_block(lowering, width));
    Value lane = thread_bits(lowering, width - 1);
    open_if(lowering, emit_binary(lowering, OP_EQUAL, lane, emit_index(lowering, 0)));
    for (int i = 0; i < reduction->state_count; i++) {
        emit_store(lowering, area_for(lowering, reduction, i), place, state.parts[i], NULL);
    }
    close_scope(lowering);
    emit_nullary(lowering, OP_BARRIER);
}

// The published states at `count` places, `stride` apart.
static State gather(Lowering *lowering, const Reduction *reduction, Value first, int count,
                    int stride) {
    if (count > 1) {
        State left = gather(lowering, reduction, first, count / 2, 2 * stride);
        Value second = emit_binary(lowering, OP_ADD, first, emit_index(lowering, stride));
        State right = gather(lowering, reduction, second, count / 2, 2 * stride);
        return combine_states(lowering, reduction, left, right);
    }
    State state = {0};
    for (int i = 0; i < reduction->state_count; i++) {
        state.parts[i] = emit_load(lowering, area_for(lowering, reduction, i),
                                   reduction->left[i]->type, 1, first, NULL);
    }
    return state;
}

// Each subgroup combines its own threads, and then all of them combine the subgroups alike.
static State combine_threads(Lowering *lowering, const Reduction *reduction, State state) {
    int width = lowering->target->subgroup_threads;
    int subgroups = subgroup_count(lowering);
    state = combine_neighbours(lowering, reduction, state, width);
    if (subgroups == 1) {
        return state;
    }
    Value half = take_next_half(lowering);
    publish(lowering, reduction, state, half);
    int readers = subgroups < width ? subgroups : width;
    Value first = emit_binary(lowering, OP_ADD, half, thread_bits(lowering, readers - 1));
    state = gather(lowering, reduction, first, subgroups / readers, readers);
    return combine_neighbours(lowering, reduction, state, readers);
}

State combine_spread_states(Lowering *lowering, const Reduction *reduction, State state,
                            int spread) {
    if (spread == 1) {
        return state;
    }
    return target_has_groups(lowering->target) ? combine_threads(lowering, reduction, state)
                                               : combine_lanes(lowering, reduction, state, spread);
}
