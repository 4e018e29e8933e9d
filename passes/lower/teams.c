// Shares a dispatch's tasks out among a GPU's threads, and finds whether those that share a task
// have to wait for each other.
//
// They need not if each element that the kernel writes is touched by one thread only. That holds
// when every access to it has, on one and the same axis, the index of a spread loop: member m of a
// team takes m, m + threads ... of every such loop. Only then can a group hold several teams, since
// a barrier is for all of a group.
#include "passes/lower/lowering.h"

// Who makes an access, if no axis says.
enum { FIRST_MEMBER = -1, ANY_MEMBER = -2 };

typedef struct {
    int owner;
    bool is_shared; // different members may touch one element
} Usage;

Team first_team_to_try(const Target *target, const Nest *nest) {
    int threads = nest->team_threads ? nest->team_threads : target->group_threads;
    threads = nest->task_is_thread ? 1 : threads;
    bool needs_whole_group = threads > target->subgroup_threads;
    return (Team){.threads = threads,
                  .per_group = needs_whole_group ? 1 : target->group_threads / threads,
                  .has_barriers = nest->spans.count > 0};
}

static bool shares_written_elements(const Lowering *lowering) {
    FOR_EACH (buffer, lowering->kernel->buffers) {
        const Usage *usage = map_get(&lowering->team.usages, *buffer);
        if (usage && usage->is_shared && (*buffer)->is_written) {
            return true;
        }
    }
    return false;
}

bool next_team_to_try(const Lowering *lowering, Team *team) {
    if (!team->has_barriers && shares_written_elements(lowering)) {
        team->has_barriers = true;
        team->per_group = 1;
        return true;
    }
    // A multiprocessor should have room for two groups.
    if (team->per_group > 1 &&
        2 * kernel_shared_bytes(lowering->kernel) > lowering->target->shared_bytes) {
        team->per_group /= 2;
        return true;
    }
    return false;
}

static int owner_of(const Lowering *lowering, const Expr *access, bool is_store) {
    const Symbol *spread = bound_to(lowering, &lowering->team);
    int axis = spread ? read_axis_of(access, spread) : -1;
    if (axis >= 0) {
        return axis;
    }
    return is_store && !lowering->scope->threads_differ ? FIRST_MEMBER : ANY_MEMBER;
}

void note_access(Lowering *lowering, const KernelBuffer *buffer, const Expr *access,
                 bool is_store) {
    if (lowering->team.threads == 1 || lowering->nest->product_tiling ||
        lowering->nest->matrix_tiling || nest_is_sequential(lowering->nest)) {
        return;
    }
    int owner = owner_of(lowering, access, is_store);
    Usage *usage = map_get(&lowering->team.usages, buffer);
    if (usage) {
        usage->is_shared |= owner != usage->owner || owner == ANY_MEMBER;
    } else {
        map_put(lowering->ir->arena, &lowering->team.usages, buffer,
                arena_copy(lowering->ir->arena, &(Usage){owner, false}, sizeof(Usage)));
    }
}

void note_spread_index(Lowering *lowering, const Symbol *index) {
    bind_value(lowering, &lowering->team, index);
    lowering->scope->threads_differ = true;
}

void emit_team_barrier(Lowering *lowering) {
    if (lowering->team.has_barriers) {
        emit_nullary(lowering, OP_BARRIER);
    }
}

Value emit_member(Lowering *lowering) {
    Value thread = emit_nullary(lowering, OP_THREAD);
    return lowering->team.per_group == 1
               ? thread
               : emit_binary(lowering, OP_AND, thread,
                             emit_index(lowering, lowering->team.threads - 1));
}

Value emit_thread_block(Lowering *lowering, int threads) {
    Value thread = emit_nullary(lowering, OP_THREAD);
    return threads == 1 ? thread
                        : emit_binary(lowering, OP_SHIFT_RIGHT, thread,
                                      emit_index(lowering, __builtin_ctz((unsigned)threads)));
}

const Poly *give_each_team_a_part(Lowering *lowering, KernelBuffer *buffer) {
    Ir *ir = lowering->ir;
    const Team *team = &lowering->team;
    if (team->per_group == 1) {
        return poly_constant(ir, 0);
    }
    const Symbol *number = symbol_index(ir, "team", poly_constant(ir, team->per_group));
    bind_value(lowering, number, emit_thread_block(lowering, team->threads));
    int64_t aligned = MAX_ACCESS_BYTES / type_bytes(buffer->type);
    buffer->length = (buffer->length + aligned - 1) / aligned * aligned;
    const Poly *start = poly_scale(ir, poly_symbol(ir, number), buffer->length);
    buffer->length *= team->per_group;
    return start;
}

// Where there may be more tasks than a dispatch can have groups, each goes on in strides.
Value open_groups_tasks(Lowering *lowering, const char *name, const Poly *task_count) {
    Ir *ir = lowering->ir;
    const Team *team = &lowering->team;
    const Poly *groups = poly_divide_up(ir, task_count, team->per_group);
    lowering->dispatch.task_count =
        poly_apply(ir, OP_MIN, groups, poly_constant(ir, lowering->target->max_groups));
    Value teams = emit_index(lowering, team->per_group);
    Value end = lower_poly(lowering, task_count);
    Value task = emit_binary(lowering, OP_MULTIPLY, emit_nullary(lowering, OP_GROUP), teams);
    if (team->per_group > 1) {
        task = emit_binary(lowering, OP_ADD, task, emit_thread_block(lowering, team->threads));
    }
    if (groups->range.high <= lowering->target->max_groups) {
        name_value(lowering, task, name);
        open_if(lowering, emit_binary(lowering, OP_LESS, task, end));
    } else {
        Value stride = emit_nullary(lowering, OP_GROUP_COUNT);
        stride = emit_binary(lowering, OP_MULTIPLY, stride, teams);
        task = open_for(lowering, name, task, end, stride);
    }
    lowering->scope->threads_differ = team->threads == 1;
    return task;
}
