// Scalar values, and the language's rules for their types.
#pragma once

#include "frontend/reporter.h"
#include "frontend/syntax/tree.h"

typedef enum {
    UNTYPED_CONSTANT,
    UNTYPED_LEAF, // `expr`, converted: a typed integer inside a float expression
    UNTYPED_OPERATION,
    UNTYPED_SELECT, // `expr` is the condition
    UNTYPED_REDUCE, // `expr` is the count
} UntypedKind;

// An expression that waits for the type that it will meet. Naming a value settles its type, so only
// constants are ever shared, and each of these is instantiated once.
typedef struct Untyped {
    UntypedKind kind;
    Type fallback; // the type if it meets none: f32 for a float, and otherwise i32 or i64
    Location location;
    int depth;

    Wide integer;
    double real;
    bool is_complement; // negative only because `~` knew no width, so it may fit an unsigned type

    Opcode op;
    const struct Untyped *operands[3];
    const Expr *expr; // for a shift, the count
    Reducer reducer;
    const Symbol *index;
} Untyped;

// Has an `expr`, or an `untyped`, or after an error neither. An operation on an error gives an
// error in silence, which is why one mistake has one message.
typedef struct {
    const Expr *expr;
    const Untyped *untyped;
    Location location;
} Value;

// What is known of a value's type. That of an untyped one is its fallback.
typedef struct {
    Type type;
    bool is_untyped;
} Typing;

// What the rules need of the translator.
typedef struct {
    Ir *ir;
    Reporter *reporter;
} Builder;

// value.c
bool is_error(Value value);
bool is_untyped_constant(Value value);
Value typed_value(const Expr *expr, Location location); // an error if `expr` is null
Value untyped_value(const Builder *builder, Untyped fields);
Value integer_value(const Builder *builder, Wide integer, Location location);
Value real_value(const Builder *builder, double real, Location location);
Wide integer_of(const Expr *constant); // of an integer or a bool
Typing typing_of(Value value);
const char *describe_typing(Typing typing); // such as "f32" or "an untyped float"

// The type of two operands together. Gives false if they do not mix.
bool join_typings(Typing a, Typing b, Typing *joined);

// Each gives null after an error.
const Expr *value_as(const Builder *builder, Value value, Type type); // unchecked, once joined
const Expr *settle(const Builder *builder, Value value);              // where it meets nothing
const Expr *convert_explicitly(const Builder *builder, Value value, Type type);

// Where the type is fixed. `role` and `name` say by what, as in "the result" and "y".
const Expr *coerce(const Builder *builder, Value value, Type type, const char *role,
                   const char *name);

// `role` is such as "a subscript". An untyped integer becomes an i64.
const Expr *expect_integer(const Builder *builder, Value value, const char *role);
const Expr *expect_bool(const Builder *builder, Value value, const char *role);

// Leaves no conversion around an integer constant, so that it can be part of a polynomial.
const Expr *converted(Ir *ir, Type type, const Expr *expr);

// Any operation with an ON_ flag, on operands of one type.
const Expr *build_operation(Ir *ir, Opcode op, const Expr *const *operands);

// operators.c

typedef struct {
    Opcode op;
    const char *spelling; // as written
    Location sign;        // where errors point
    Location whole;
} Operation;

Value apply_operation(const Builder *builder, Operation operation, const Value *operands);
Value apply_select(const Builder *builder, const Expr *condition, Value a, Value b, Location whole);

// The operation at one sign of a chain, and whether its operands change places.
Operation chain_operation(const Syntax *chain, int position, bool *is_swapped);

// fold.c: the operation on untyped constants, in f64 if `is_real` and otherwise in 128 bits.
Value fold_operation(const Builder *builder, Operation operation, const Value *operands,
                     bool is_real);
