// Lets a timeout or a cancellation stop a CPU kernel in the middle of a long task.
//
// The kernel counts its steps down, and asks the runtime whenever they run out. An innermost loop
// that goes along a tensor is no longer than memory is large, so its steps are counted all at once
// before it, and it stays as tight as it was.
#include "passes/lower/lowering.h"

#include <math.h>

enum {
    // Some tens of milliseconds. The runtime can stop a kernel between shorter tasks.
    LONG_TASK_STEPS = 1 << 26,
    // Enough that reading the clock is not felt.
    STEPS_BETWEEN_QUESTIONS = 1 << 22,
    // A loop that is known to be no longer than this counts as straight code.
    SHORT_LOOP_STEPS = 64,
};

// ---- Which kernels

static double most_steps(Arena *arena, const Expr *expr, Map *known) {
    const double *remembered = map_get(known, expr);
    if (remembered || !expr->has_loop) {
        return remembered ? *remembered : 1;
    }
    double steps = 1;
    for (int i = 0; i < expr->operand_count; i++) {
        steps = fmax(steps, most_steps(arena, expr->operands[i], known));
    }
    if (expr->op == OP_REDUCE || expr->op == OP_LOOP) {
        steps *= fmax((double)expr->operands[0]->range.high, 1);
    }
    map_put(arena, known, expr, arena_copy(arena, &steps, sizeof steps));
    return steps;
}

static bool may_have_long_tasks(Ir *ir, const Nest *nest) {
    Map known = {0};
    FOR_EACH (sweep, nest->sweeps) {
        double points = 1;
        SymbolList inner = inner_indices(ir->arena, nest, *sweep);
        FOR_EACH (index, inner) {
            points *= (double)points_in_task(ir, nest, *index)->range.high;
        }
        ExprList roots = sweep_roots(ir->arena, *sweep);
        FOR_EACH (root, roots) {
            if (points * most_steps(ir->arena, *root, &known) > LONG_TASK_STEPS) {
                return true;
            }
        }
    }
    return false;
}

// ---- Where

static bool is_short(const Instruction *loop) {
    const Instruction *begin = loop->operands[0];
    const Instruction *end = loop->operands[1];
    return begin->op == OP_CONSTANT && end->op == OP_CONSTANT &&
           end->bits - begin->bits <= SHORT_LOOP_STEPS;
}

typedef struct {
    Map following; // the set of the values that are the loop's index, scaled and shifted
    bool has_long_loop;
    bool has_break;
    bool goes_along_tensor;
} Contents;

static void survey(Arena *arena, const InstructionList *block, Contents *contents) {
    FOR_EACH (item, *block) {
        const Instruction *instruction = *item;
        Opcode op = instruction->op;
        bool is_affine = op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY ||
                         op == OP_CONVERT || op == OP_SPLAT;
        for (int i = 0; is_affine && i < instruction->operand_count; i++) {
            if (map_get(&contents->following, instruction->operands[i])) {
                map_put(arena, &contents->following, instruction, instruction);
            }
        }
        contents->goes_along_tensor |=
            instruction->buffer && map_get(&contents->following, instruction->operands[0]);
        contents->has_break |= op == OP_BREAK;
        contents->has_long_loop |= op == OP_FOR && !is_short(instruction);
        survey(arena, &instruction->body, contents);
    }
}

typedef struct {
    Lowering *lowering;
    Value steps_left;
} Stopper;

// Appends to the block. With no loop, it counts one step.
static void count_steps(const Stopper *stopper, InstructionList *block, const Instruction *loop) {
    Lowering *lowering = stopper->lowering;
    Scope scope = {.block = block, .lanes = 1};
    Scope *outer = lowering->scope;
    lowering->scope = &scope;
    Value steps = emit_index(lowering, 1);
    if (loop) {
        Value length = emit_binary(lowering, OP_SUBTRACT, loop->operands[1], loop->operands[0]);
        steps = emit_binary(lowering, OP_MAX, length, steps);
    }
    Value left = emit_binary(lowering, OP_SUBTRACT, emit_get(lowering, stopper->steps_left), steps);
    emit_set(lowering, stopper->steps_left, left);
    open_if(lowering, emit_binary(lowering, OP_LESS, left, emit_index(lowering, 0)));
    emit_set(lowering, stopper->steps_left, emit_index(lowering, STEPS_BETWEEN_QUESTIONS));
    open_if(lowering, emit_instruction(lowering, OP_MUST_STOP, TYPE_BOOL, 1, 0, NULL));
    emit_nullary(lowering, OP_RETURN);
    lowering->scope = outer;
}

// What goes before the loop is appended to `before`, and what opens its body to `body`.
static void count_for_loop(const Stopper *stopper, const Instruction *loop, InstructionList *before,
                           InstructionList *body) {
    Arena *arena = stopper->lowering->ir->arena;
    Contents contents = {0};
    map_put(arena, &contents.following, loop, loop);
    survey(arena, &loop->body, &contents);
    if (contents.has_break || !contents.goes_along_tensor) {
        count_steps(stopper, body, NULL);
    } else if (!contents.has_long_loop) {
        count_steps(stopper, before, loop);
    }
}

// Appends the block with its counting to `output`, which then replaces it.
static void count_in_block(const Stopper *stopper, InstructionList *block,
                           InstructionList *output) {
    FOR_EACH (item, *block) {
        Instruction *instruction = *item;
        InstructionList body = {0};
        if (instruction->op == OP_FOR && !is_short(instruction)) {
            count_for_loop(stopper, instruction, output, &body);
        }
        count_in_block(stopper, &instruction->body, &body);
        PUSH(stopper->lowering->ir->arena, *output, instruction);
    }
    *block = *output;
}

void make_stoppable(Lowering *lowering) {
    if (may_have_long_tasks(lowering->ir, lowering->nest)) {
        Value steps_left = declare_before_all_else(lowering, "steps_left", STEPS_BETWEEN_QUESTIONS);
        count_in_block(&(Stopper){lowering, steps_left}, &lowering->kernel->body,
                       &(InstructionList){0});
    }
}
