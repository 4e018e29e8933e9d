// Appends instructions to the current scope.
#include "passes/lower/lowering.h"

Instruction *emit_instruction(Lowering *lowering, Opcode op, Type type, int lanes,
                              int operand_count, const Value *operands) {
    Instruction *instruction = NEW(lowering->ir->arena, Instruction);
    *instruction = (Instruction){.id = lowering->kernel->instruction_count++,
                                 .op = op,
                                 .type = type,
                                 .lanes = lanes,
                                 .operand_count = operand_count};
    for (int i = 0; i < operand_count; i++) {
        instruction->operands[i] = operands[i];
    }
    PUSH(lowering->ir->arena, *lowering->scope->block, instruction);
    return instruction;
}

Value with_lanes(Lowering *lowering, Value value, int lanes) {
    return value->lanes == lanes
               ? value
               : emit_instruction(lowering, OP_SPLAT, value->type, lanes, 1, &value);
}

Value emit_operation(Lowering *lowering, Opcode op, Type type, int count, const Value *operands) {
    int lanes = 1;
    for (int i = 0; i < count; i++) {
        lanes = operands[i]->lanes > lanes ? operands[i]->lanes : lanes;
    }
    Value widened[3] = {0};
    for (int i = 0; i < count; i++) {
        widened[i] = with_lanes(lowering, operands[i], lanes);
    }
    return emit_instruction(lowering, op, type, lanes, count, widened);
}

Value emit_unary(Lowering *lowering, Opcode op, Type type, Value a) {
    return emit_operation(lowering, op, type, 1, &a);
}

// Whether `x op neutral` is x.
static bool is_neutral(Opcode op, Value x, Value neutral) {
    if (neutral->op != OP_CONSTANT || !type_is_integer(x->type) || neutral->lanes > x->lanes) {
        return false;
    }
    return op == OP_MULTIPLY ? neutral->bits == 1
                             : neutral->bits == 0 && (op == OP_ADD || op == OP_SUBTRACT);
}

Value emit_binary(Lowering *lowering, Opcode op, Value a, Value b) {
    if (is_neutral(op, a, b)) {
        return a;
    }
    if (opcode_is(op, COMMUTES) && is_neutral(op, b, a)) {
        return b;
    }
    Type type = opcode_is(op, GIVES_BOOL) ? TYPE_BOOL : a->type;
    return emit_operation(lowering, op, type, 2, (Value[]){a, b});
}

Value emit_select(Lowering *lowering, Value condition, Value a, Value b) {
    return emit_operation(lowering, OP_SELECT, a->type, 3, (Value[]){condition, a, b});
}

Value emit_index(Lowering *lowering, int64_t value) {
    return lower(lowering, expr_integer(lowering->ir, TYPE_I64, value));
}

Value emit_nullary(Lowering *lowering, Opcode op) {
    return emit_instruction(lowering, op, TYPE_I64, 1, 0, NULL);
}

Value emit_variable(Lowering *lowering, const char *name, Value initial, int lanes) {
    initial = with_lanes(lowering, initial, lanes);
    Instruction *variable =
        emit_instruction(lowering, OP_VARIABLE, initial->type, lanes, 1, &initial);
    variable->name = name;
    return variable;
}

Value declare_before_all_else(Lowering *lowering, const char *name, int64_t initial) {
    InstructionList body = {0};
    Scope *current = lowering->scope;
    Scope start = {.block = &body, .lanes = 1};
    lowering->scope = &start;
    Value variable = emit_variable(lowering, name, emit_index(lowering, initial), 1);
    lowering->scope = current;
    FOR_EACH (instruction, lowering->kernel->body) {
        PUSH(lowering->ir->arena, body, *instruction);
    }
    lowering->kernel->body = body;
    return variable;
}

Value emit_get(Lowering *lowering, Value variable) {
    return emit_instruction(lowering, OP_GET, variable->type, variable->lanes, 1, &variable);
}

void emit_set(Lowering *lowering, Value variable, Value value) {
    Value operands[] = {variable, with_lanes(lowering, value, variable->lanes)};
    emit_instruction(lowering, OP_SET, variable->type, variable->lanes, 2, operands);
}

void name_value(Lowering *lowering, Value value, const char *name) {
    InstructionList *block = lowering->scope->block;
    if (block->count > 0 && LAST(*block) == value && !value->name) {
        LAST(*block)->name = name;
    }
}

const Symbol *declare_thread(Lowering *lowering) {
    const Poly *threads = poly_constant(lowering->ir, lowering->kernel->group_threads);
    const Symbol *thread = symbol_index(lowering->ir, "thread", threads);
    bind_value(lowering, thread, emit_nullary(lowering, OP_THREAD));
    return thread;
}

Value masked(Lowering *lowering, Value condition) {
    Value mask = lowering->scope->mask;
    if (!mask || !condition) {
        return mask ? mask : condition;
    }
    return emit_binary(lowering, OP_AND, mask, condition);
}

Value in_any_lane(Lowering *lowering, Value condition) {
    if (condition->lanes == 1) {
        return condition;
    }
    Value counted = masked(lowering, condition);
    return emit_instruction(lowering, OP_ANY_LANE, TYPE_BOOL, 1, 1, &counted);
}

void open_scope(Lowering *lowering) {
    Scope *scope = arena_copy(lowering->ir->arena, lowering->scope, sizeof *scope);
    scope->outer = lowering->scope;
    scope->values = (Map){0};
    lowering->scope = scope;
}

static void open_body(Lowering *lowering, Instruction *instruction) {
    open_scope(lowering);
    lowering->scope->block = &instruction->body;
}

void open_if(Lowering *lowering, Value condition) {
    open_body(lowering, emit_instruction(lowering, OP_IF, TYPE_BOOL, 1, 1, &condition));
}

Value open_for(Lowering *lowering, const char *name, Value begin, Value end, Value step) {
    Instruction *loop =
        emit_instruction(lowering, OP_FOR, TYPE_I64, 1, 3, (Value[]){begin, end, step});
    loop->name = name;
    open_body(lowering, loop);
    return loop;
}

Value open_count(Lowering *lowering, const char *name, int64_t count) {
    Value begin = emit_index(lowering, 0);
    Value end = emit_index(lowering, count);
    return open_for(lowering, name, begin, end, emit_index(lowering, 1));
}

void close_scope(Lowering *lowering) {
    lowering->scope = lowering->scope->outer;
}

void bind_value(Lowering *lowering, const void *key, const void *value) {
    map_put(lowering->ir->arena, &lowering->scope->values, key, value);
}

const void *bound_to(const Lowering *lowering, const void *key) {
    for (const Scope *scope = lowering->scope; scope; scope = scope->outer) {
        const void *value = map_get(&scope->values, key);
        if (value) {
            return value;
        }
    }
    return NULL;
}
