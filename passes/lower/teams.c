// Shares a dispatch's tasks out among a GPU's threads.
#include "passes/lower/lowering.h"

// There may be more tasks than a dispatch can have groups, so each goes on in strides.
Value open_groups_tasks(Lowering *lowering, const char *name, const Poly *task_count) {
    Ir *ir = lowering->ir;
    bool task_is_thread = lowering->nest->task_is_thread;
    int tasks_per_group = task_is_thread ? lowering->target->group_threads : 1;
    lowering->dispatch.task_count =
        poly_apply(ir, OP_MIN, poly_divide_up(ir, task_count, tasks_per_group),
                   poly_constant(ir, lowering->target->max_groups));
    Value first = emit_nullary(lowering, OP_GROUP);
    Value stride = emit_nullary(lowering, OP_GROUP_COUNT);
    if (task_is_thread) {
        Value threads = emit_index(lowering, tasks_per_group);
        first = emit_binary(lowering, OP_MULTIPLY, first, threads);
        first = emit_binary(lowering, OP_ADD, first, emit_nullary(lowering, OP_THREAD));
        stride = emit_binary(lowering, OP_MULTIPLY, stride, threads);
    }
    Value task = open_for(lowering, name, first, lower_poly(lowering, task_count), stride);
    lowering->scope->threads_differ = task_is_thread;
    return task;
}
