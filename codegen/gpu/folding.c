// Chooses the values that are written inside the expression that uses them.
//
// A stretch is a run of instructions in one block with no effect among them. A value is folded only
// within its stretch, so a load never moves past a store, nor any work into a loop.
#include "codegen/gpu/printer.h"

// In operations. Deeper expressions are harder to read than the names that they would save.
enum { MAX_FOLDED_DEPTH = 4 };

typedef struct {
    int use_count;
    int stretch;
    int depth; // of its definition, with what is folded into that
} Facts;

typedef struct {
    const Printer *printer;
    Facts *facts; // by id
    bool *is_folded;
    int stretch;
} Folder;

// These are the same everywhere, and no longer than a name.
static bool is_leaf(Opcode op) {
    return op == OP_CONSTANT || op == OP_SYMBOL || op == OP_GROUP || op == OP_GROUP_COUNT ||
           op == OP_THREAD;
}

static void count_uses(Folder *folder, const InstructionList *block) {
    FOR_EACH (item, *block) {
        for (int i = 0; i < (*item)->operand_count; i++) {
            folder->facts[(*item)->operands[i]->id].use_count++;
        }
        count_uses(folder, &(*item)->body);
    }
}

// These are written as a list of all their lanes, in which an operand may appear several times.
static bool builds_vector(Opcode op) {
    return op == OP_SPLAT || op == OP_WITH_LANE;
}

// Whether the user's text would repeat the operand, or take it apart.
static bool needs_name(const Folder *folder, const Instruction *value, const Instruction *user) {
    if (user->op == OP_SPLAT || user->op == OP_LANE ||
        (user->buffer && is_written_by_lanes(folder->printer, user))) {
        return true;
    }
    if (user->op == OP_WITH_LANE) {
        return value->lanes > 1 && !builds_vector(value->op);
    }
    return user->op == OP_ATOMIC && !folder->printer->dialect->is_cpp;
}

// An exchange must not land where only some threads evaluate it, such as after a `?`.
static bool can_fold(const Folder *folder, const Instruction *value, const Instruction *user) {
    const Facts *facts = &folder->facts[value->id];
    return facts->use_count == 1 && facts->stretch == folder->stretch &&
           facts->depth < MAX_FOLDED_DEPTH && !value->name && value->op != OP_VARIABLE &&
           value->op != OP_FOR && value->op != OP_EXCHANGE && !is_leaf(value->op) &&
           !needs_name(folder, value, user);
}

// glslang would do an operation on constants itself, in double precision, and it refuses a constant
// subscript outside an array even where that is never reached. A variable stops it.
static bool computes_with_constants(const Instruction *user) {
    if (user->buffer) {
        const Instruction *offset = user->operands[0];
        return user->buffer->space == SPACE_SHARED && offset->op == OP_CONSTANT &&
               offset->bits >= (Bits)user->buffer->length;
    }
    bool computes = opcode_is(user->op, ON_ANY) || user->op == OP_SELECT ||
                    user->op == OP_CONVERT || user->op == OP_TO_INTEGER || user->op == OP_BITCAST;
    for (int i = 0; i < user->operand_count; i++) {
        computes &= user->operands[i]->op == OP_CONSTANT;
    }
    return computes;
}

static void fold_operands(Folder *folder, const Instruction *user) {
    Facts *facts = &folder->facts[user->id];
    // C evaluates a loop's end and step again on every pass.
    int count = user->op == OP_FOR ? 1 : user->operand_count;
    int deepest = 0;
    for (int i = 0; i < count; i++) {
        const Instruction *operand = user->operands[i];
        if (can_fold(folder, operand, user)) {
            folder->is_folded[operand->id] = true;
            int depth = folder->facts[operand->id].depth;
            deepest = depth > deepest ? depth : deepest;
        }
    }
    facts->depth = is_leaf(user->op) || user->op == OP_GET ? 0 : deepest + !builds_vector(user->op);
    facts->stretch = folder->stretch;
}

static void fold_block(Folder *folder, const InstructionList *block) {
    FOR_EACH (item, *block) {
        const Instruction *instruction = *item;
        folder->is_folded[instruction->id] = is_leaf(instruction->op);
        fold_operands(folder, instruction);
        if (!folder->printer->dialect->is_cpp && computes_with_constants(instruction)) {
            folder->is_folded[instruction->operands[0]->id] = false;
        }
        if (instruction->op == OP_FOR || opcode_is(instruction->op, GIVES_NOTHING)) {
            folder->stretch++;
            fold_block(folder, &instruction->body);
            folder->stretch++;
        }
    }
}

void choose_folded_values(Printer *printer) {
    Arena *arena = printer->text->arena;
    const Kernel *kernel = printer->kernel;
    Folder folder = {
        .printer = printer,
        .facts = NEW_ARRAY(arena, Facts, kernel->instruction_count),
        .is_folded = NEW_ARRAY(arena, bool, kernel->instruction_count),
    };
    count_uses(&folder, &kernel->body);
    fold_block(&folder, &kernel->body);
    printer->is_folded = folder.is_folded;
}
