// Building and interning expressions.
#include "ir/expr.h"

#include "ir/graph.h"

#include <string.h>

// Walks over a polynomial are not memoised, so index arithmetic longer than this many atoms goes on
// as ordinary operations.
enum { LONGEST_INDEX_POLY = 200 };

static bool may_wrap(Opcode op) {
    return op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_NEGATE ||
           op == OP_ABS || op == OP_SHIFT_LEFT || op == OP_DIVIDE;
}

static Range range_of_arithmetic(const Expr *expr) {
    Range a = expr->operands[0]->range;
    Range b = expr->operands[expr->operand_count - 1]->range;
    bool is_shift = expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT;
    if (is_shift && !range_contains((Range){0, type_bits(expr->type) - 1}, b)) {
        b = RANGE_UNBOUNDED;
    }
    Range exact = range_apply(expr->op, a, b);
    return may_wrap(expr->op) && !range_is_bounded(exact) ? RANGE_UNBOUNDED : exact;
}

// The range if nothing wraps. One that the type cannot hold means that something may.
static Range range_before_wrapping(const Expr *expr) {
    if (expr->poly) {
        return range_is_bounded(expr->poly->range) ? expr->poly->range : RANGE_UNBOUNDED;
    }
    switch (expr->op) {
    case OP_CONSTANT:
        return (Range){(int64_t)expr->bits, (int64_t)expr->bits};
    case OP_READ:
        return expr->tensor->range;
    case OP_SELECT:
        return range_union(expr->operands[1]->range, expr->operands[2]->range);
    case OP_CONVERT:
        return range_is_bounded(expr->operands[0]->range) ? expr->operands[0]->range
                                                          : RANGE_UNBOUNDED;
    default:
        return opcode_is(expr->op, ON_INTEGERS) ? range_of_arithmetic(expr) : RANGE_UNBOUNDED;
    }
}

static Range range_of(const Expr *expr) {
    Range whole = range_of_type(expr->type);
    if (type_is_float(expr->type)) {
        return whole;
    }
    Range exact = range_before_wrapping(expr);
    return range_contains(whole, exact) ? exact : whole;
}

static void derive_fields(Ir *ir, Expr *expr) {
    expr->symbols = expr->poly ? expr->poly->symbols : symbols_none();
    if (expr->symbol) {
        expr->symbols = symbols_only(ir, expr->symbol);
    }
    expr->has_loop = expr->binder_count > 0;
    expr->has_check = expr->site != NULL;
    for (int i = 0; i < expr->operand_count; i++) {
        const Expr *operand = expr->operands[i];
        expr->symbols = symbols_union(ir, expr->symbols, operand->symbols);
        expr->has_loop |= operand->has_loop;
        expr->has_check |= operand->has_check;
        expr->depth = operand->depth > expr->depth ? operand->depth : expr->depth;
    }
    for (int i = 0; i < expr->binder_count; i++) {
        expr->symbols = symbols_without(ir, expr->symbols, expr->binders[i]);
    }
    expr->depth++;
    expr->range = range_of(expr);
}

// It lasts until the next is made.
static InternKey key_of(Ir *ir, const Expr *expr) {
    // No operation has more than one of a polynomial, a symbol and a tensor.
    const uint64_t fixed[] = {
        expr->op | (uint64_t)expr->type << 16 | (uint64_t)expr->edge << 32 |
            (uint64_t)expr->reducer << 48,
        expr->bits, (uintptr_t)expr->poly | (uintptr_t)expr->symbol | (uintptr_t)expr->tensor,
        (uintptr_t)expr->site};
    Text *key = &ir->expr_key;
    *key = (Text){ir->arena, key->bytes, 0, key->capacity};
    text_append_bytes(key, fixed, sizeof fixed);
    text_append_bytes(key, (const void *)expr->operands,
                      (size_t)expr->operand_count * sizeof *expr->operands);
    text_append_bytes(key, (const void *)expr->binders,
                      (size_t)expr->binder_count * sizeof *expr->binders);
    int newest_id = expr->poly ? expr->poly->id : 0;
    for (int i = 0; i < expr->operand_count; i++) {
        newest_id = newer_id(newest_id, expr->operands[i]->id);
    }
    return (InternKey){INTERNED_EXPR, key->bytes, key->size, newest_id};
}

static const Expr *intern(Ir *ir, Expr fields) {
    InternKey key = key_of(ir, &fields);
    Expr *expr = find_interned(ir, key);
    if (!expr) {
        expr = arena_copy(ir->arena, &fields, sizeof fields);
        expr->id = ++ir->last_id;
        expr->operands =
            (const Expr **)arena_copy(ir->arena, (const void *)fields.operands,
                                      (size_t)fields.operand_count * sizeof *fields.operands);
        expr->binders =
            (const Symbol **)arena_copy(ir->arena, (const void *)fields.binders,
                                        (size_t)fields.binder_count * sizeof *fields.binders);
        derive_fields(ir, expr);
        add_interned(ir, key, expr);
    }
    return expr;
}

static const Expr *operation(Ir *ir, Opcode op, Type type, int count, const Expr *const *operands) {
    return intern(ir, (Expr){.op = op,
                             .type = opcode_is(op, GIVES_BOOL) ? TYPE_BOOL : type,
                             .operand_count = count,
                             .operands = operands});
}

const Expr *expr_constant(Ir *ir, Type type, Bits bits) {
    const Poly *poly = type == TYPE_I64 ? poly_constant(ir, (int64_t)bits) : NULL;
    return intern(ir, (Expr){.op = OP_CONSTANT, .type = type, .bits = bits, .poly = poly});
}

const Expr *expr_integer(Ir *ir, Type type, int64_t value) {
    return expr_constant(ir, type,
                         type_is_float(type) ? bits_from_whole(type, value)
                                             : bits_from_integer(type, (uint64_t)value));
}

const Expr *expr_real(Ir *ir, Type type, double value) {
    return expr_constant(ir, type, bits_from_real(type, value));
}

const Expr *expr_bool(Ir *ir, bool value) {
    return expr_constant(ir, TYPE_BOOL, value);
}

const Expr *expr_poly(Ir *ir, const Poly *poly) {
    int64_t value = 0;
    if (poly_is_constant(poly, &value)) {
        return expr_integer(ir, TYPE_I64, value);
    }
    return intern(ir, (Expr){.op = OP_POLY, .type = TYPE_I64, .poly = poly});
}

const Expr *expr_symbol(Ir *ir, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_STATE) {
        return expr_poly(ir, poly_symbol(ir, symbol));
    }
    return intern(ir, (Expr){.op = OP_SYMBOL, .type = symbol->type, .symbol = symbol});
}

// Wrapping and exact arithmetic agree in their low 64 bits through + - and *, but through anything
// else only if the operands have not wrapped.
static bool stays_polynomial(Opcode op, const Poly *a, const Poly *b) {
    if (!a || !b || a->written_length + b->written_length > LONGEST_INDEX_POLY) {
        return false;
    }
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
        return true;
    case OP_SHIFT_LEFT:
        return poly_is_constant(b, NULL) || range_is_bounded(range_apply(op, a->range, b->range));
    case OP_DIVIDE:
    case OP_MODULO:
    case OP_SHIFT_RIGHT:
    case OP_MIN:
    case OP_MAX:
    case OP_ILOG2:
        return range_is_bounded(a->range) && range_is_bounded(b->range);
    default:
        return false;
    }
}

const Expr *expr_unary(Ir *ir, Opcode op, const Expr *a) {
    if (op == OP_NOT && a->type == TYPE_BOOL && a->op == OP_CONSTANT) {
        return expr_bool(ir, !a->bits);
    }
    if (op == OP_NEGATE && a->poly) {
        return expr_poly(ir, poly_scale(ir, a->poly, -1));
    }
    if (op == OP_ILOG2 && stays_polynomial(op, a->poly, a->poly)) {
        return expr_poly(ir, poly_apply(ir, op, a->poly, poly_constant(ir, 0)));
    }
    return operation(ir, op, a->type, 1, &a);
}

// `decisive` is the value that settles the operation: false for AND, and true for OR.
static const Expr *join_conditions(const Expr *a, const Expr *b, bool decisive) {
    if (a->op == OP_CONSTANT) {
        return a->bits == decisive ? a : b;
    }
    if (b->op == OP_CONSTANT) {
        return b->bits == decisive ? b : a;
    }
    return a == b ? a : NULL;
}

const Expr *expr_binary(Ir *ir, Opcode op, const Expr *a, const Expr *b) {
    if (stays_polynomial(op, a->poly, b->poly)) {
        return expr_poly(ir, poly_apply(ir, op, a->poly, b->poly));
    }
    if (a->type == TYPE_BOOL && (op == OP_AND || op == OP_OR)) {
        const Expr *joined = join_conditions(a, b, op == OP_OR);
        if (joined) {
            return joined;
        }
    }
    return operation(ir, op, a->type, 2, (const Expr *[]){a, b});
}

const Expr *expr_fma(Ir *ir, const Expr *a, const Expr *b, const Expr *c) {
    return operation(ir, OP_FMA, a->type, 3, (const Expr *[]){a, b, c});
}

const Expr *expr_select(Ir *ir, const Expr *condition, const Expr *a, const Expr *b) {
    if (condition->op == OP_CONSTANT) {
        return condition->bits ? a : b;
    }
    return operation(ir, OP_SELECT, a->type, 3, (const Expr *[]){condition, a, b});
}

const Expr *expr_convert(Ir *ir, Type type, const Expr *a) {
    return expr_cast(ir, OP_CONVERT, type, a);
}

const Expr *expr_cast(Ir *ir, Opcode op, Type type, const Expr *a) {
    return type == a->type ? a : operation(ir, op, type, 1, &a);
}

const Expr *expr_read(Ir *ir, const Tensor *tensor, const Expr *const *subscripts,
                      const Expr *guard, EdgeMode edge, const CheckSite *site) {
    const Expr *operands[1 + MAX_RANK] = {guard};
    for (int axis = 0; axis < tensor->rank; axis++) {
        operands[1 + axis] = subscripts[axis];
    }
    return intern(ir, (Expr){.op = OP_READ,
                             .type = tensor->type,
                             .operand_count = 1 + tensor->rank,
                             .operands = operands,
                             .tensor = tensor,
                             .edge = edge,
                             .site = site});
}

const Expr *expr_element(Ir *ir, const Tensor *tensor, const Symbol *const *indices) {
    const Expr *subscripts[MAX_RANK] = {0};
    for (int axis = 0; axis < tensor->rank; axis++) {
        subscripts[axis] = expr_symbol(ir, indices[axis]);
    }
    return expr_read(ir, tensor, subscripts, expr_bool(ir, true), EDGE_NONE, NULL);
}

const Expr *expr_check(Ir *ir, const Expr *guard, const Expr *condition, const CheckSite *site) {
    if (expr_is_true(condition) || expr_is_false(guard)) {
        return guard;
    }
    return intern(ir, (Expr){.op = OP_CHECK,
                             .type = TYPE_BOOL,
                             .operand_count = 2,
                             .operands = (const Expr *[]){guard, condition},
                             .site = site});
}

const Expr *expr_reduce(Ir *ir, Reducer reducer, const Symbol *index, const Expr *count,
                        const Expr *term) {
    return intern(ir, (Expr){.op = OP_REDUCE,
                             .type = reducer_gives_index(reducer) ? TYPE_I64 : term->type,
                             .operand_count = 2,
                             .operands = (const Expr *[]){count, term},
                             .binder_count = 1,
                             .binders = &index,
                             .reducer = reducer});
}

// Appends the states to the operands and the binders that `fields` already has.
static const Expr *with_states(Ir *ir, Expr fields, States states) {
    ARRAY(const Expr *) operands = {0};
    ARRAY(const Symbol *) binders = {0};
    for (int i = 0; i < fields.operand_count; i++) {
        PUSH(ir->arena, operands, fields.operands[i]);
    }
    for (int i = 0; i < fields.binder_count; i++) {
        PUSH(ir->arena, binders, fields.binders[i]);
    }
    for (int i = 0; i < states.count; i++) {
        PUSH(ir->arena, operands, states.initial[i]);
        PUSH(ir->arena, binders, states.symbols[i]);
    }
    for (int i = 0; i < states.count; i++) {
        PUSH(ir->arena, operands, states.steps[i]);
    }
    fields.operand_count = operands.count;
    fields.operands = operands.items;
    fields.binder_count = binders.count;
    fields.binders = binders.items;
    return intern(ir, fields);
}

const Expr *expr_loop(Ir *ir, const Symbol *index, const Expr *count, States states,
                      const Expr *stop) {
    Expr fields = {.op = OP_LOOP,
                   .operand_count = LOOP_FIRST_INITIAL,
                   .operands = (const Expr *[]){count, stop},
                   .binder_count = 1,
                   .binders = &index};
    return with_states(ir, fields, states);
}

const Expr *expr_loop_result(Ir *ir, const Expr *loop, int state) {
    return intern(ir, (Expr){.op = OP_LOOP_RESULT,
                             .type = expr_states(loop).symbols[state]->type,
                             .operand_count = 1,
                             .operands = &loop,
                             .bits = (Bits)state});
}

const Expr *expr_scan(Ir *ir, const Symbol *along, States states) {
    Expr fields = {.op = OP_SCAN, .type = states.symbols[0]->type, .symbol = along};
    return with_states(ir, fields, states);
}

States expr_states(const Expr *loop_or_scan) {
    bool is_loop = loop_or_scan->op == OP_LOOP;
    int count = loop_or_scan->binder_count - is_loop;
    const Expr *const *initial = loop_or_scan->operands + (is_loop ? LOOP_FIRST_INITIAL : 0);
    return (States){count, loop_or_scan->binders + is_loop, initial, initial + count};
}

// Whether converting `a` to this type only gives back the integer that it was narrowed from.
static bool undoes_narrowing(Type type, const Expr *a) {
    return a->op == OP_CONVERT && a->operands[0]->type == type && type_is_integer(type) &&
           type_is_integer(a->type) && type_bytes(a->type) < type_bytes(type) &&
           range_contains(range_of_type(a->type), a->operands[0]->range);
}

const Expr *expr_rebuild(Ir *ir, const Expr *expr, const Expr *const *operands,
                         const Symbol *const *binders) {
    size_t operand_bytes = (size_t)expr->operand_count * sizeof *operands;
    if (!binders &&
        (operand_bytes == 0 ||
         memcmp((const void *)operands, (const void *)expr->operands, operand_bytes) == 0)) {
        return expr;
    }
    if (expr->op == OP_SELECT) {
        return expr_select(ir, operands[0], operands[1], operands[2]);
    }
    if (expr->op == OP_CONVERT && undoes_narrowing(expr->type, operands[0])) {
        return operands[0]->operands[0];
    }
    if (expr->op == OP_CHECK) {
        return expr_check(ir, operands[0], operands[1], expr->site);
    }
    if (opcode_is(expr->op, ON_ANY) && expr->operand_count < 3) {
        return expr->operand_count == 1 ? expr_unary(ir, expr->op, operands[0])
                                        : expr_binary(ir, expr->op, operands[0], operands[1]);
    }
    Expr fields = *expr;
    fields.operands = operands;
    fields.binders = binders ? binders : expr->binders;
    fields.depth = 0;
    return intern(ir, fields);
}

const Expr *read_guard(const Expr *read) {
    return read->operands[0];
}

const Expr *const *read_subscripts(const Expr *read) {
    return read->operands + 1;
}

int read_axis_of(const Expr *read, const Symbol *index) {
    for (int axis = 0; axis < read->tensor->rank; axis++) {
        if (expr_is_symbol(read_subscripts(read)[axis], index)) {
            return axis;
        }
    }
    return -1;
}

bool expr_is_symbol(const Expr *expr, const Symbol *symbol) {
    return expr->poly && poly_as_symbol(expr->poly) == symbol;
}

bool expr_is_true(const Expr *expr) {
    return expr->op == OP_CONSTANT && expr->type == TYPE_BOOL && expr->bits;
}

bool expr_is_false(const Expr *expr) {
    return expr->op == OP_CONSTANT && expr->type == TYPE_BOOL && !expr->bits;
}

bool expr_uses(const Expr *expr, const Symbol *symbol) {
    return symbols_have(expr->symbols, symbol);
}

Opcode reducer_op(Reducer reducer) {
    static const Opcode OPS[] = {
        [REDUCER_SUM] = OP_ADD, [REDUCER_PROD] = OP_MULTIPLY, [REDUCER_MIN] = OP_MIN,
        [REDUCER_MAX] = OP_MAX, [REDUCER_ARGMIN] = OP_MIN,    [REDUCER_ARGMAX] = OP_MAX,
        [REDUCER_ANY] = OP_OR,  [REDUCER_ALL] = OP_AND,
    };
    return OPS[reducer];
}

bool reducer_gives_index(Reducer reducer) {
    return reducer == REDUCER_ARGMIN || reducer == REDUCER_ARGMAX;
}

const char *reducer_name(Reducer reducer) {
    static const char *const NAMES[] = {"sum",    "prod",   "min", "max",
                                        "argmin", "argmax", "any", "all"};
    return NAMES[reducer];
}

const char *edge_name(EdgeMode edge) {
    static const char *const NAMES[] = {"", "zero", "clamp", "wrap", "mirror"};
    return NAMES[edge];
}
