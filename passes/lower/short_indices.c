// Each i64 whose range fits gets an i32 *twin*. If the twin can be computed from its operands'
// twins, the i64 becomes a conversion of it, which is dropped unless something still needs 64 bits.
#include "passes/lower/short_indices.h"

typedef struct {
    Range range;
    const Instruction *twin;
} Facts;

typedef struct {
    Arena *arena;
    Kernel *kernel;
    int64_t most_groups;
    Facts *facts; // by id, of the instructions that were there at the start
} Shortener;

static Range range_of(const Shortener *shortener, const Instruction *value) {
    return shortener->facts[value->id].range;
}

static bool is_exact_in(Type type, Range range) {
    return range_is_bounded(range) && range_contains(range_of_type(type), range);
}

static Range from_to_below(int64_t low, int64_t end) {
    return (Range){low, end > low ? end - 1 : low};
}

// What an integer's value would be if nothing wrapped.
static Range exact_range(const Shortener *shortener, const Instruction *value) {
    const Instruction *const *operands = value->operands;
    switch (value->op) {
    case OP_CONSTANT:
        return (Range){(int64_t)value->bits, (int64_t)value->bits};
    case OP_SYMBOL:
        return symbol_range(shortener->kernel->sizes.items[value->bits]);
    case OP_THREAD:
        return from_to_below(0, shortener->kernel->group_threads);
    case OP_GROUP:
        return from_to_below(0, shortener->most_groups);
    case OP_GROUP_COUNT:
        return from_to_below(1, shortener->most_groups + 1);
    case OP_CONVERT:
        return range_of(shortener, operands[0]);
    case OP_SELECT:
        return range_union(range_of(shortener, operands[1]), range_of(shortener, operands[2]));
    case OP_FOR: {
        // It ends up to a step past its end.
        Range end = range_of(shortener, operands[1]);
        Range last = range_apply(OP_ADD, end, range_of(shortener, operands[2]));
        return range_union(range_of(shortener, operands[0]), last);
    }
    default:
        return opcode_is(value->op, ON_INTEGERS)
                   ? range_apply(value->op, range_of(shortener, operands[0]),
                                 range_of(shortener, operands[value->operand_count - 1]))
                   : RANGE_UNBOUNDED;
    }
}

static bool can_wrap(Opcode op) {
    return op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_NEGATE;
}

static void find_range(Shortener *shortener, Instruction *value) {
    Range range = type_is_integer(value->type) ? exact_range(shortener, value) : RANGE_UNBOUNDED;
    bool is_exact = is_exact_in(value->type, range);
    shortener->facts[value->id].range = is_exact ? range : range_of_type(value->type);
    if (is_exact && can_wrap(value->op)) {
        value->bits = NEVER_WRAPS;
    }
}

// Gives false, and changes nothing, unless all of these operands have twins.
static bool use_twins(const Shortener *shortener, Instruction *user, int first, int end) {
    for (int i = first; i < end; i++) {
        if (!shortener->facts[user->operands[i]->id].twin) {
            return false;
        }
    }
    for (int i = first; i < end; i++) {
        user->operands[i] = shortener->facts[user->operands[i]->id].twin;
    }
    return true;
}

// For what gives the same result from operands of either width.
static void shorten_operands(const Shortener *shortener, Instruction *user) {
    if (user->source) {
        use_twins(shortener, user, 1, 2);
    }
    if (user->buffer || user->op == OP_CONVERT) {
        use_twins(shortener, user, 0, 1);
    } else if (opcode_is(user->op, GIVES_BOOL)) {
        use_twins(shortener, user, 0, user->operand_count);
    }
}

// Makes a copy of an i64 into the same operation in i32, if that gives the same number.
static bool compute_in_i32(const Shortener *shortener, Instruction *copy) {
    copy->type = TYPE_I32;
    switch (copy->op) {
    case OP_CONSTANT:
    case OP_THREAD:
    case OP_GROUP:
    case OP_GROUP_COUNT:
    case OP_CONVERT:
        return true;
    case OP_SELECT:
        return use_twins(shortener, copy, 1, 3);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return range_of(shortener, copy->operands[1]).high < type_bits(TYPE_I32) &&
               use_twins(shortener, copy, 0, 2);
    case OP_POPCOUNT:
        return false;
    default:
        return (copy->op == OP_FOR || opcode_is(copy->op, ON_INTEGERS)) &&
               use_twins(shortener, copy, 0, copy->operand_count);
    }
}

static Instruction conversion(int id, Type type, const Instruction *source) {
    return (Instruction){id,         OP_CONVERT,         type,
                         .lanes = 1, .operand_count = 1, .operands = {source}};
}

static void shorten_block(Shortener *shortener, InstructionList *block, Instruction *first);

// Appends the value and its twin, each after the one that it comes from.
static void add_with_twin(Shortener *shortener, Instruction *value, InstructionList *output) {
    Arena *arena = shortener->arena;
    Instruction *twin = arena_copy(arena, value, sizeof *value);
    twin->id = shortener->kernel->instruction_count++;
    shortener->facts[value->id].twin = twin;
    if (!compute_in_i32(shortener, twin)) {
        *twin = conversion(twin->id, TYPE_I32, value);
        PUSH(arena, *output, value);
        PUSH(arena, *output, twin);
        return;
    }
    if (twin->op == OP_CONVERT && twin->operands[0]->type == TYPE_I32) {
        shortener->facts[value->id].twin = twin->operands[0];
    } else if (value->op != OP_CONSTANT && value->op != OP_CONVERT) {
        *value = conversion(value->id, TYPE_I64, twin);
    }
    PUSH(arena, *output, twin);
    PUSH(arena, *output, value);
}

static Range range_in_body(const Shortener *shortener, const Instruction *loop) {
    Range begin = range_of(shortener, loop->operands[0]);
    Range step = range_of(shortener, loop->operands[2]);
    Range range = from_to_below(begin.low, range_of(shortener, loop->operands[1]).high);
    if (begin.low == begin.high && begin.low >= 0 && step.low == step.high) {
        range.high -= (range.high - range.low) % step.low;
    }
    return range;
}

static void add_loop(Shortener *shortener, Instruction *loop, InstructionList *output) {
    Facts *facts = &shortener->facts[loop->id];
    bool fits = is_exact_in(TYPE_I32, facts->range);
    if (range_is_bounded(facts->range)) {
        facts->range = range_in_body(shortener, loop);
    }
    Instruction *twin = arena_copy(shortener->arena, loop, sizeof *loop);
    if (!fits || !compute_in_i32(shortener, twin)) {
        PUSH(shortener->arena, *output, loop);
        shorten_block(shortener, &loop->body, NULL);
        return;
    }
    twin->id = shortener->kernel->instruction_count++;
    facts->twin = twin;
    *loop = conversion(loop->id, TYPE_I64, twin);
    PUSH(shortener->arena, *output, twin);
    shorten_block(shortener, &twin->body, loop);
}

// `first` is put at the start, unless it is null.
static void shorten_block(Shortener *shortener, InstructionList *block, Instruction *first) {
    InstructionList output = {0};
    if (first) {
        PUSH(shortener->arena, output, first);
    }
    FOR_EACH (place, *block) {
        Instruction *value = *place;
        find_range(shortener, value);
        if (value->op == OP_FOR) {
            add_loop(shortener, value, &output);
        } else if (value->type == TYPE_I64 && is_exact_in(TYPE_I32, range_of(shortener, value))) {
            add_with_twin(shortener, value, &output);
        } else {
            shorten_operands(shortener, value);
            PUSH(shortener->arena, output, value);
            shorten_block(shortener, &value->body, NULL);
        }
    }
    *block = output;
}

static bool only_computes(const Instruction *value) {
    Opcode op = value->op;
    return op == OP_CONSTANT || op == OP_CONVERT || op == OP_SELECT || op == OP_THREAD ||
           op == OP_GROUP || op == OP_GROUP_COUNT || opcode_is(op, ON_ANY);
}

// Backwards, so that all of a value's users have been seen when its turn comes.
static void drop_unused(InstructionList *block, bool *is_used) {
    int kept = block->count;
    for (int i = block->count - 1; i >= 0; i--) {
        Instruction *instruction = block->items[i];
        if (only_computes(instruction) && !is_used[instruction->id]) {
            continue;
        }
        drop_unused(&instruction->body, is_used);
        for (int j = 0; j < instruction->operand_count; j++) {
            is_used[instruction->operands[j]->id] = true;
        }
        block->items[--kept] = instruction;
    }
    if (kept > 0) {
        block->items += kept;
        block->capacity = block->count -= kept;
    }
}

static void number_in_order(Kernel *kernel, const InstructionList *block) {
    FOR_EACH (instruction, *block) {
        (*instruction)->id = kernel->instruction_count++;
        number_in_order(kernel, &(*instruction)->body);
    }
}

void shorten_indices(Arena *arena, Kernel *kernel, int64_t most_groups) {
    Shortener shortener = {arena, kernel, most_groups,
                           NEW_ARRAY(arena, Facts, kernel->instruction_count)};
    shorten_block(&shortener, &kernel->body, NULL);
    drop_unused(&kernel->body, NEW_ARRAY(arena, bool, kernel->instruction_count));
    kernel->instruction_count = 0;
    number_in_order(kernel, &kernel->body);
}
