// The operations of both IRs, and the facts about each in one table.
#pragma once

#include <stdbool.h>

enum {
    IN_GRAPH = 1 << 0,  // the frontend may write it
    IN_KERNEL = 1 << 1, // an emitter may meet it
    ON_INTEGERS = 1 << 2,
    ON_FLOATS = 1 << 3,
    ON_BOOLS = 1 << 4,
    GIVES_BOOL = 1 << 5,
    COMMUTES = 1 << 6,
    CALLED_BY_NAME = 1 << 7, // a built-in function of the language
    APPROXIMATE = 1 << 8,    // its last bits depend on who computes it
    GIVES_NOTHING = 1 << 9,  // an instruction that is no value, and so has no type or lanes

    IN_BOTH = IN_GRAPH | IN_KERNEL,
    ON_NUMBERS = ON_INTEGERS | ON_FLOATS,
    ON_BITS = ON_INTEGERS | ON_BOOLS,
    ON_ANY = ON_NUMBERS | ON_BOOLS,
    EXACT_FUNCTION = IN_BOTH | ON_FLOATS | CALLED_BY_NAME,
    MATH_FUNCTION = EXACT_FUNCTION | APPROXIMATE,
};

// Columns: name, spelling, operands (-1 if that varies), cost in simple vector instructions, flags.
//
// An operation with an ON_ flag takes operands of one type, never a storage type. In the graph IR
// it means what the language says. In the kernel IR it means the same, but appears only where
// every machine agrees with the language; kernel.h lists those cases.
// clang-format off
#define OPCODES(X) \
    X(CONSTANT,    "constant",    0,  0, IN_BOTH) \
    X(SYMBOL,      "symbol",      0,  0, IN_BOTH) \
    X(POLY,        "poly",        0,  1, IN_GRAPH) \
    X(READ,        "read",       -1,  1, IN_GRAPH) \
    X(CHECK,       "check",       2,  3, 0) \
    X(REDUCE,      "reduce",      2,  1, IN_GRAPH) \
    X(SCAN,        "scan",       -1,  1, IN_GRAPH) \
    X(LOOP,        "loop",       -1,  2, IN_GRAPH) \
    X(LOOP_RESULT, "result",      1,  0, IN_GRAPH) \
    X(SELECT,      "select",      3,  1, IN_BOTH) \
    X(CONVERT,     "convert",     1,  1, IN_BOTH) \
    X(BITCAST,     "bitcast",     1,  0, IN_BOTH) \
    X(NEGATE,      "-",           1,  1, IN_BOTH | ON_NUMBERS) \
    X(NOT,         "~",           1,  1, IN_BOTH | ON_BITS) \
    X(ADD,         "+",           2,  1, IN_BOTH | ON_NUMBERS | COMMUTES) \
    X(SUBTRACT,    "-",           2,  1, IN_BOTH | ON_NUMBERS) \
    X(MULTIPLY,    "*",           2,  1, IN_BOTH | ON_NUMBERS | COMMUTES) \
    X(DIVIDE,      "/",           2,  8, IN_BOTH | ON_NUMBERS) \
    X(MODULO,      "%",           2, 16, IN_GRAPH | ON_NUMBERS) \
    X(SHIFT_LEFT,  "<<",          2,  1, IN_BOTH | ON_INTEGERS) \
    X(SHIFT_RIGHT, ">>",          2,  1, IN_BOTH | ON_INTEGERS) \
    X(AND,         "&",           2,  1, IN_BOTH | ON_BITS | COMMUTES) \
    X(OR,          "|",           2,  1, IN_BOTH | ON_BITS | COMMUTES) \
    X(XOR,         "^",           2,  1, IN_BOTH | ON_BITS | COMMUTES) \
    X(LESS,        "<",           2,  1, IN_BOTH | ON_NUMBERS | GIVES_BOOL) \
    X(LESS_EQUAL,  "<=",          2,  1, IN_BOTH | ON_NUMBERS | GIVES_BOOL) \
    X(EQUAL,       "==",          2,  1, IN_BOTH | ON_ANY | GIVES_BOOL | COMMUTES) \
    X(NOT_EQUAL,   "!=",          2,  1, IN_BOTH | ON_ANY | GIVES_BOOL | COMMUTES) \
    X(MIN,         "min",         2,  2, IN_BOTH | ON_NUMBERS | CALLED_BY_NAME | COMMUTES) \
    X(MAX,         "max",         2,  2, IN_BOTH | ON_NUMBERS | CALLED_BY_NAME | COMMUTES) \
    X(ABS,         "abs",         1,  1, IN_BOTH | ON_NUMBERS | CALLED_BY_NAME) \
    X(SIGN,        "sign",        1,  4, IN_GRAPH | ON_NUMBERS | CALLED_BY_NAME) \
    X(POPCOUNT,    "popcount",    1,  6, IN_BOTH | ON_INTEGERS | CALLED_BY_NAME) \
    X(ILOG2,       "ilog2",       1, 18, IN_GRAPH | ON_INTEGERS | CALLED_BY_NAME) \
    X(ISNAN,       "isnan",       1,  1, IN_GRAPH | ON_FLOATS | CALLED_BY_NAME | GIVES_BOOL) \
    X(ISINF,       "isinf",       1,  2, IN_GRAPH | ON_FLOATS | CALLED_BY_NAME | GIVES_BOOL) \
    X(FLOOR,       "floor",       1,  1, EXACT_FUNCTION) \
    X(CEIL,        "ceil",        1,  1, EXACT_FUNCTION) \
    X(TRUNC,       "trunc",       1,  1, EXACT_FUNCTION) \
    X(ROUND,       "round",       1,  1, EXACT_FUNCTION) \
    X(SQRT,        "sqrt",        1, 10, EXACT_FUNCTION) \
    X(FMA,         "fma",         3,  1, EXACT_FUNCTION) \
    X(RSQRT,       "rsqrt",       1, 18, MATH_FUNCTION) \
    X(EXP,         "exp",         1, 18, MATH_FUNCTION) \
    X(EXP2,        "exp2",        1, 16, MATH_FUNCTION) \
    X(EXPM1,       "expm1",       1, 22, MATH_FUNCTION) \
    X(LOG,         "log",         1, 26, MATH_FUNCTION) \
    X(LOG2,        "log2",        1, 26, MATH_FUNCTION) \
    X(LOG10,       "log10",       1, 26, MATH_FUNCTION) \
    X(LOG1P,       "log1p",       1, 32, MATH_FUNCTION) \
    X(POW,         "pow",         2, 90, MATH_FUNCTION) \
    X(SIN,         "sin",         1, 28, MATH_FUNCTION) \
    X(COS,         "cos",         1, 28, MATH_FUNCTION) \
    X(TAN,         "tan",         1, 36, MATH_FUNCTION) \
    X(ASIN,        "asin",        1, 30, MATH_FUNCTION) \
    X(ACOS,        "acos",        1, 30, MATH_FUNCTION) \
    X(ATAN,        "atan",        1, 28, MATH_FUNCTION) \
    X(ATAN2,       "atan2",       2, 40, MATH_FUNCTION) \
    X(SINH,        "sinh",        1, 36, MATH_FUNCTION) \
    X(COSH,        "cosh",        1, 30, MATH_FUNCTION) \
    X(TANH,        "tanh",        1, 26, MATH_FUNCTION) \
    X(ERF,         "erf",         1, 30, MATH_FUNCTION) \
    X(RSQRT_ESTIMATE, "rsqrt_estimate", 1, 1, IN_KERNEL | ON_FLOATS) \
    X(PAIR_PRODUCT, "pair_product", 2, 1, IN_KERNEL | ON_INTEGERS) \
    X(QUOTIENT,    "quotient",    2, 16, IN_KERNEL | ON_INTEGERS) \
    X(REMAINDER,   "remainder",   2, 16, IN_KERNEL | ON_NUMBERS) \
    X(TO_INTEGER,  "to_integer",  1,  1, IN_KERNEL) \
    X(FIRST_TASK,  "first_task",  0,  0, IN_KERNEL) \
    X(END_TASK,    "end_task",    0,  0, IN_KERNEL) \
    X(MUST_STOP,   "must_stop",   0,  0, IN_KERNEL) \
    X(GROUP,       "group",       0,  0, IN_KERNEL) \
    X(GROUP_COUNT, "group_count", 0,  0, IN_KERNEL) \
    X(THREAD,      "thread",      0,  0, IN_KERNEL) \
    X(LANE_NUMBER, "lane_number", 0,  0, IN_KERNEL) \
    X(SPLAT,       "splat",       1,  0, IN_KERNEL) \
    X(EXCHANGE,    "exchange",    1,  1, IN_KERNEL) \
    X(LANE,        "lane",        1,  0, IN_KERNEL) \
    X(WITH_LANE,   "with_lane",   2,  0, IN_KERNEL) \
    X(SHUFFLE,     "shuffle",     2,  1, IN_KERNEL) \
    X(FIRST_LANE,  "first_lane",  1,  0, IN_KERNEL) \
    X(ANY_LANE,    "any_lane",    1,  1, IN_KERNEL) \
    X(LOAD,        "load",       -1,  1, IN_KERNEL) \
    X(STORE,       "store",      -1,  1, IN_KERNEL | GIVES_NOTHING) \
    X(ATOMIC,      "atomic",     -1,  4, IN_KERNEL | GIVES_NOTHING) \
    X(STREAM,      "stream",      3,  1, IN_KERNEL | GIVES_NOTHING) \
    X(PREFETCH,    "prefetch",    1,  1, IN_KERNEL | GIVES_NOTHING) \
    X(COPY,        "copy",        3,  1, IN_KERNEL | GIVES_NOTHING) \
    X(END_BATCH,   "end_batch",   0,  0, IN_KERNEL | GIVES_NOTHING) \
    X(AWAIT,       "await",       0,  0, IN_KERNEL | GIVES_NOTHING) \
    X(MATRIX_LOAD, "matrix_load", 1,  1, IN_KERNEL) \
    X(TRANSPOSED_LOAD, "transposed_load", 1, 1, IN_KERNEL) \
    X(MATRIX_STORE, "matrix_store", 2, 1, IN_KERNEL | GIVES_NOTHING) \
    X(MATRIX_PRODUCT, "matrix_product", 3, 1, IN_KERNEL) \
    X(VARIABLE,    "variable",    1,  0, IN_KERNEL) \
    X(GET,         "get",         1,  0, IN_KERNEL) \
    X(SET,         "set",         2,  0, IN_KERNEL | GIVES_NOTHING) \
    X(FOR,         "for",         3,  0, IN_KERNEL) \
    X(IF,          "if",          1,  0, IN_KERNEL | GIVES_NOTHING) \
    X(BREAK,       "break",       0,  0, IN_KERNEL | GIVES_NOTHING) \
    X(RETURN,      "return",      0,  0, IN_KERNEL | GIVES_NOTHING) \
    X(BARRIER,     "barrier",     0,  0, IN_KERNEL | GIVES_NOTHING) \
    X(FAIL,        "fail",        0,  0, IN_KERNEL | GIVES_NOTHING)
// clang-format on

#define AS_ENUMERATOR(name, spelling, operands, cost, flags) OP_##name,
typedef enum { OP_NONE, OPCODES(AS_ENUMERATOR) OPCODE_COUNT } Opcode;
#undef AS_ENUMERATOR

typedef struct {
    const char *spelling;
    int operand_count;
    int cost;
    int flags;
} OpcodeFacts;

const OpcodeFacts *opcode_facts(Opcode op);

// Whether the operation has any of these flags.
bool opcode_is(Opcode op, int flags);
