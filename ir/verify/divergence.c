// Gives each value a *width*: aligned blocks of that many threads all have the same value.
//
// A reduction makes threads agree by exchanging values that differ, which this cannot follow. So
// what comes of an exchange is taken on trust, and only divergence that is plain to see is found.
#include "ir/verify/divergence.h"

enum { TRUSTED = -1 };

typedef struct {
    const Kernel *kernel;
    const Target *target;
    int *widths; // by id, and 0 until known. A loop's is that of the control flow in its body.
    bool has_changed;
    const Instruction *fault;
} Tracer;

static int width_of(const Tracer *tracer, const Instruction *value) {
    int width = tracer->widths[value->id];
    return width ? width : tracer->kernel->group_threads;
}

static int narrower(int a, int b) {
    return a < b ? a : b;
}

static void narrow_to(Tracer *tracer, const Instruction *value, int width) {
    if (width < width_of(tracer, value)) {
        tracer->widths[value->id] = width;
        tracer->has_changed = true;
    }
}

static int own_width(const Tracer *tracer, const Instruction *value) {
    const Instruction *const *operands = value->operands;
    int width = tracer->kernel->group_threads;
    if (value->op == OP_THREAD || value->op == OP_EXCHANGE) {
        return value->op == OP_THREAD ? 1 : TRUSTED;
    }
    if (value->op == OP_SHIFT_RIGHT && operands[0]->op == OP_THREAD &&
        operands[1]->op == OP_CONSTANT) {
        return operands[1]->bits < (Bits)__builtin_ctz((unsigned)width) ? 1 << operands[1]->bits
                                                                        : width;
    }
    for (int i = 0; i < value->operand_count; i++) {
        width = narrower(width, width_of(tracer, operands[i]));
    }
    return width;
}

static int threads_needed(const Tracer *tracer, const Instruction *instruction) {
    int group = tracer->kernel->group_threads;
    switch (instruction->op) {
    case OP_BARRIER:
        return group;
    case OP_EXCHANGE:
        return narrower(group, tracer->target->subgroup_threads);
    case OP_MATRIX_LOAD:
    case OP_TRANSPOSED_LOAD:
    case OP_MATRIX_STORE:
    case OP_MATRIX_PRODUCT:
        return tracer->target->subgroup_threads;
    default:
        return 1;
    }
}

typedef struct {
    int width;               // of the threads that get here together
    const Instruction *loop; // the innermost, or null
} Flow;

static Flow flow_inside(const Tracer *tracer, Flow flow, const Instruction *instruction) {
    int width = width_of(tracer, instruction);
    return (Flow){width == TRUSTED ? flow.width : narrower(flow.width, width),
                  instruction->op == OP_FOR ? instruction : flow.loop};
}

// Gives the width of the threads that have not returned.
static int trace_block(Tracer *tracer, const InstructionList *block, Flow flow) {
    int staying = tracer->kernel->group_threads;
    FOR_EACH (place, *block) {
        const Instruction *instruction = *place;
        int width = own_width(tracer, instruction);
        narrow_to(tracer, instruction, width);
        if (instruction->op == OP_SET) {
            narrow_to(tracer, instruction->operands[0], narrower(width, flow.width));
        } else if (instruction->op == OP_BREAK && flow.loop) {
            narrow_to(tracer, flow.loop, flow.width);
        } else if (!tracer->fault && flow.width < threads_needed(tracer, instruction)) {
            tracer->fault = instruction;
        }
        int left = trace_block(tracer, &instruction->body, flow_inside(tracer, flow, instruction));
        if (instruction->op == OP_FOR) {
            narrow_to(tracer, instruction, left);
        }
        staying = narrower(staying, instruction->op == OP_RETURN ? flow.width : left);
        flow.width = narrower(flow.width, staying);
    }
    return staying;
}

// Variables carry widths backwards through loops. Widths only shrink, so this comes to an end.
const Instruction *divergent_meeting(Arena *arena, const Kernel *kernel, const Target *target) {
    Tracer tracer = {kernel, target, NEW_ARRAY(arena, int, kernel->instruction_count), true, NULL};
    while (tracer.has_changed) {
        tracer.has_changed = false;
        tracer.fault = NULL;
        trace_block(&tracer, &kernel->body, (Flow){kernel->group_threads, NULL});
    }
    return tracer.fault;
}
