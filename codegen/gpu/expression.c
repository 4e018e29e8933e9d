// Values as C expressions. Each has exactly its instruction's type, so overloads and conversions
// pick what the IR means, and an operator inside another always has parentheses.
#include "codegen/gpu/printer.h"
#include "ir/print/number.h"

#include <inttypes.h>
#include <math.h>

static bool is_letter_or_digit(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

// Each run of other characters becomes one underscore, since C++ reserves names with two.
const char *safe_name(Arena *arena, char kind, int number, const char *name) {
    Text text = {.arena = arena};
    text_format(&text, "%c%d", kind, number);
    for (const char *c = name; c && *c; c++) {
        if (is_letter_or_digit(*c)) {
            text_append(&text, c == name || !is_letter_or_digit(c[-1]) ? "_" : "");
            text_append_bytes(&text, c, 1);
        }
    }
    return text_string(&text);
}

const char *size_name(const Printer *printer, int place) {
    return safe_name(printer->text->arena, 'n', place, printer->kernel->sizes.items[place]->name);
}

const char *type_of(Printer *printer, const Instruction *value) {
    if (value->lanes == 1) {
        return type_name(value->type);
    }
    printer->uses_helper[HELPER_VECTORS] = true;
    return arena_format(printer->text->arena, "%sx%d", type_name(value->type), value->lanes);
}

void print_name(Printer *printer, const Instruction *value) {
    text_append(printer->text, safe_name(printer->text->arena, 'v', value->id, value->name));
}

static void print_integer(Printer *printer, Type type, Bits bits) {
    Text *text = printer->text;
    // A narrow type has no literals, and the lowest value of a signed one is not minus a literal.
    bool is_narrow = type_widened(type) != type;
    if (is_narrow || (type_is_signed(type) && bits == bits_lowest(type))) {
        Type literal_type = is_narrow ? TYPE_I32 : type_unsigned(type);
        text_format(text, "%s(", type_name(type));
        print_integer(printer, literal_type, bits_from_integer(literal_type, bits));
        text_append(text, ")");
        return;
    }
    print_number(text, type, bits);
    text_append(text, type_is_signed(type) ? "" : "u");
    text_append(text, type_bits(type) == 64 ? printer->dialect->long_suffix : "");
}

// Infinities and NaNs have no literals, and a compiler may flush a subnormal one.
static void print_float(Printer *printer, Type type, Bits bits) {
    double value = bits_to_real(type, bits);
    if (value == 0 || (type == TYPE_F32 ? isnormal((float)value) : isnormal(value))) {
        print_number(printer->text, type, bits);
        text_append(printer->text, type == TYPE_F32 ? "f" : "");
    } else {
        text_format(printer->text, "as_type<%s>(%s(0x%" PRIx64 "))", type_name(type),
                    type_name(type_unsigned(type)), bits);
    }
}

static void print_constant(Printer *printer, Type type, Bits bits) {
    if (type == TYPE_BOOL) {
        print_number(printer->text, type, bits);
    } else if (type == TYPE_F32 || type == TYPE_F64) {
        print_float(printer, type, bits);
    } else {
        print_integer(printer, type, bits);
    }
}

// Signed overflow is undefined in C, so these are done in the unsigned type.
static bool needs_unsigned(const Instruction *value) {
    Opcode op = value->op;
    return type_is_signed(value->type) &&
           (op == OP_NEGATE || op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY ||
            op == OP_SHIFT_LEFT || op == OP_POPCOUNT);
}

// Null for an operation that is written as a call.
static const char *operator_of(const Instruction *value) {
    bool is_bool = value->type == TYPE_BOOL;
    switch (value->op) {
    case OP_NOT:
        return is_bool ? "!" : "~";
    case OP_AND:
        return is_bool ? "&&" : "&";
    case OP_OR:
        return is_bool ? "||" : "|";
    case OP_XOR:
        return is_bool ? "!=" : "^";
    case OP_QUOTIENT:
        return "/";
    case OP_REMAINDER:
        return type_is_float(value->type) ? NULL : "%";
    default:
        return opcode_is(value->op, ON_ANY) && !opcode_is(value->op, CALLED_BY_NAME)
                   ? opcode_facts(value->op)->spelling
                   : NULL;
    }
}

static void print_function_name(Printer *printer, const Instruction *call) {
    static const char *const C_NAMES[OPCODE_COUNT] = {
        [OP_ABS] = "fabs", [OP_ROUND] = "rint", [OP_REMAINDER] = "fmod"};
    const char *name = C_NAMES[call->op] ? C_NAMES[call->op] : opcode_facts(call->op)->spelling;
    Affixes affixes = call->type == TYPE_F32 ? printer->dialect->f32_function : (Affixes){"", ""};
    text_format(printer->text, "%s%s%s", affixes.before, name, affixes.after);
}

typedef void PrintOperand(Printer *printer, const Instruction *value);

static void print_operation(Printer *printer, const Instruction *value, PrintOperand *print_each) {
    const char *symbol = operator_of(value);
    if (!symbol) {
        print_function_name(printer, value);
        for (int i = 0; i < value->operand_count; i++) {
            text_append(printer->text, i ? ", " : "(");
            (needs_unsigned(value) ? print_each : print_value)(printer, value->operands[i]);
        }
        text_append(printer->text, ")");
    } else if (value->operand_count == 1) {
        text_append(printer->text, symbol);
        print_each(printer, value->operands[0]);
    } else {
        print_each(printer, value->operands[0]);
        text_format(printer->text, " %s ", symbol);
        print_each(printer, value->operands[1]);
    }
}

static void print_call(Printer *printer, const char *callee, const Instruction *argument) {
    text_format(printer->text, "%s(", callee);
    print_value(printer, argument);
    text_append(printer->text, ")");
}

// The dialect's unsigned built-in for a GROUP, GROUP_COUNT or THREAD, and otherwise null.
static const char *built_in_for(const Dialect *dialect, Opcode op) {
    switch (op) {
    case OP_GROUP:
        return dialect->group;
    case OP_GROUP_COUNT:
        return dialect->group_count;
    case OP_THREAD:
        return dialect->thread;
    default:
        return NULL;
    }
}

// A signed operand as an unsigned one. A tree of wrapping operations converts only at its edges.
static void print_as_unsigned(Printer *printer, const Instruction *value) {
    Type type = type_unsigned(value->type);
    const char *built_in = built_in_for(printer->dialect, value->op);
    if (built_in) {
        text_format(printer->text, "u64(%s)", built_in);
    } else if (value->op == OP_CONSTANT && (int64_t)value->bits >= 0) {
        print_integer(printer, type, value->bits);
    } else if (printer->is_folded[value->id] && needs_unsigned(value)) {
        text_append(printer->text, "(");
        print_operation(printer, value, print_as_unsigned);
        text_append(printer->text, ")");
    } else {
        print_call(printer, type_name(type), value);
    }
}

static void print_cast(Printer *printer, const Instruction *cast) {
    const Instruction *source = cast->operands[0];
    const char *callee = type_name(cast->type);
    if (cast->op == OP_BITCAST) {
        callee = arena_format(printer->text->arena, "as_type<%s>", callee);
    } else if (source->type == TYPE_F16 || cast->type == TYPE_F16) {
        printer->uses_helper[HELPER_HALVES] = true;
        callee = cast->type == TYPE_F16 ? "f32_to_f16" : "f16_to_f32";
    }
    print_call(printer, callee, source);
}

void print_element(Printer *printer, const Instruction *access) {
    const Instruction *value = access->op == OP_LOAD ? access : access->operands[1];
    if (value->lanes > 1) {
        const Dialect *dialect = printer->dialect;
        text_format(printer->text, "*(%s%s%s *)&",
                    access->buffer->space == SPACE_SHARED ? dialect->shared_pointer
                                                          : dialect->device,
                    access->op == OP_LOAD ? "const " : "", type_of(printer, value));
    }
    text_format(printer->text, "%s[",
                (const char *)map_get(&printer->buffer_names, access->buffer));
    print_value(printer, access->operands[0]);
    text_append(printer->text, "]");
}

static void print_load(Printer *printer, const Instruction *load) {
    const Instruction *mask = access_mask(load);
    if (mask) {
        print_operand(printer, mask);
        text_append(printer->text, " ? ");
    }
    print_element(printer, load);
    if (mask) {
        text_append(printer->text, " : ");
        print_constant(printer, load->type, 0);
    }
}

static void print_lane(Printer *printer, const Instruction *vector, int lane) {
    print_name(printer, vector);
    text_format(printer->text, ".%c", "xyzw"[lane]);
}

// One lane of a SPLAT or a WITH_LANE, through those that are folded into it.
static void print_built_lane(Printer *printer, const Instruction *vector, int lane) {
    const Instruction *source = vector->operands[0];
    if (vector->op == OP_SPLAT) {
        print_value(printer, source);
    } else if (vector->bits == (Bits)lane) {
        print_value(printer, vector->operands[1]);
    } else if (printer->is_folded[source->id]) {
        print_built_lane(printer, source, lane);
    } else {
        print_lane(printer, source, lane);
    }
}

static void print_built_vector(Printer *printer, const Instruction *vector) {
    text_append(printer->text, type_of(printer, vector));
    for (int lane = 0; lane < vector->lanes; lane++) {
        text_append(printer->text, lane ? ", " : "{");
        print_built_lane(printer, vector, lane);
    }
    text_append(printer->text, "}");
}

static void print_exchange(Printer *printer, const Instruction *exchange) {
    printer->uses_helper[HELPER_EXCHANGE] = true;
    text_append(printer->text, "exchange(");
    print_value(printer, exchange->operands[0]);
    text_format(printer->text, ", %" PRIu64 ")", exchange->bits);
}

static void print_select(Printer *printer, const Instruction *select) {
    print_operand(printer, select->operands[0]);
    text_append(printer->text, " ? ");
    print_operand(printer, select->operands[1]);
    text_append(printer->text, " : ");
    print_operand(printer, select->operands[2]);
}

static void print_arithmetic(Printer *printer, const Instruction *value) {
    if (needs_unsigned(value)) {
        text_format(printer->text, "%s(", type_name(value->type));
        print_operation(printer, value, print_as_unsigned);
        text_append(printer->text, ")");
    } else {
        print_operation(printer, value, print_operand);
    }
}

void print_definition(Printer *printer, const Instruction *value) {
    switch (value->op) {
    case OP_CONSTANT:
        print_constant(printer, value->type, value->bits);
        break;
    case OP_SYMBOL:
        text_append(printer->text, size_name(printer, (int)value->bits));
        break;
    case OP_GROUP:
    case OP_GROUP_COUNT:
    case OP_THREAD:
        text_format(printer->text, "i64(%s)", built_in_for(printer->dialect, value->op));
        break;
    case OP_VARIABLE:
    case OP_GET:
        print_value(printer, value->operands[0]);
        break;
    case OP_SELECT:
        print_select(printer, value);
        break;
    case OP_CONVERT:
    case OP_BITCAST:
    case OP_TO_INTEGER:
        print_cast(printer, value);
        break;
    case OP_LOAD:
        print_load(printer, value);
        break;
    case OP_LANE:
        print_lane(printer, value->operands[0], (int)value->bits);
        break;
    case OP_SPLAT:
    case OP_WITH_LANE:
        print_built_vector(printer, value);
        break;
    case OP_EXCHANGE:
        print_exchange(printer, value);
        break;
    default:
        print_arithmetic(printer, value);
        break;
    }
}

void print_value(Printer *printer, const Instruction *value) {
    if (printer->is_folded[value->id]) {
        print_definition(printer, value);
    } else {
        print_name(printer, value);
    }
}

// A negative constant counts, because `-` before it would make `--`.
static bool is_operator_expression(const Instruction *value) {
    switch (value->op) {
    case OP_CONSTANT:
        return type_is_float(value->type) ? signbit(bits_to_real(value->type, value->bits)) != 0
                                          : type_is_signed(value->type) && (int64_t)value->bits < 0;
    case OP_SELECT:
        return true;
    case OP_LOAD:
        return access_mask(value) != NULL;
    default:
        return operator_of(value) && !needs_unsigned(value);
    }
}

void print_operand(Printer *printer, const Instruction *value) {
    bool needs_parentheses = printer->is_folded[value->id] && is_operator_expression(value);
    text_append(printer->text, needs_parentheses ? "(" : "");
    print_value(printer, value);
    text_append(printer->text, needs_parentheses ? ")" : "");
}
