// From polynomials to size programs. Each polynomial and each operation is stored once.
#include "codegen/module/writer.h"

// NOLINTNEXTLINE(misc-redundant-expression): that they are the same is the point
_Static_assert(MAX_RANK == DCG_MAX_RANK && MAX_DIMENSION == DCGX_MAX_DIMENSION,
               "the compiler proves things within the limits that the runtime enforces");

static const dcg_type stored_types[TYPE_COUNT] = {
    [TYPE_BOOL] = DCG_BOOL, [TYPE_I8] = DCG_I8,   [TYPE_I16] = DCG_I16,   [TYPE_I32] = DCG_I32,
    [TYPE_I64] = DCG_I64,   [TYPE_U8] = DCG_U8,   [TYPE_U16] = DCG_U16,   [TYPE_U32] = DCG_U32,
    [TYPE_U64] = DCG_U64,   [TYPE_F16] = DCG_F16, [TYPE_BF16] = DCG_BF16, [TYPE_F32] = DCG_F32,
    [TYPE_F64] = DCG_F64,
};

static const SizeOp stored_ops[OPCODE_COUNT] = {
    [OP_ADD] = DCGX_SIZE_ADD,
    [OP_SUBTRACT] = DCGX_SIZE_SUBTRACT,
    [OP_MULTIPLY] = DCGX_SIZE_MULTIPLY,
    [OP_DIVIDE] = DCGX_SIZE_DIVIDE,
    [OP_MODULO] = DCGX_SIZE_MODULO,
    [OP_SHIFT_LEFT] = DCGX_SIZE_SHIFT_LEFT,
    [OP_SHIFT_RIGHT] = DCGX_SIZE_SHIFT_RIGHT,
    [OP_MIN] = DCGX_SIZE_MIN,
    [OP_MAX] = DCGX_SIZE_MAX,
    [OP_ILOG2] = DCGX_SIZE_ILOG2,
    [OP_LESS] = DCGX_SIZE_LESS,
    [OP_EQUAL] = DCGX_SIZE_EQUAL,
};

static const SizeIndex *append_operation(SizeProgram *program, SizeRecord operation) {
    Writer *writer = program->writer;
    SizeIndex *index = NEW(writer->ir->arena, SizeIndex);
    *index = RECORD_COUNT(writer->sizes, SizeRecord) - program->first;
    ADD_RECORD(writer->sizes, operation);
    return index;
}

static SizeIndex store_operation(SizeProgram *program, SizeOp op, SizeIndex left, SizeIndex right) {
    SizeRecord operation = {op, left, right};
    const SizeIndex *index = table_get(&program->operations, &operation, sizeof operation);
    if (!index) {
        index = append_operation(program, operation);
        table_put(program->writer->ir->arena, &program->operations, &operation, sizeof operation,
                  index);
    }
    return *index;
}

static SizeIndex store_integer(SizeProgram *program, int64_t value) {
    return store_operation(program, DCGX_SIZE_CONSTANT, (uint32_t)value,
                           (uint32_t)((uint64_t)value >> 32));
}

SizeIndex store_symbol(SizeProgram *program, const Symbol *dimension_or_counter) {
    const SizeIndex *index = map_get(&program->indices, dimension_or_counter);
    if (index) {
        return *index;
    }
    if (dimension_or_counter->kind != SYMBOL_COUNTER) {
        diagnose_bug(program->writer->diagnostics,
                     "a plan uses '%s', which its graph does not bind", dimension_or_counter->name);
    }
    index = append_operation(program, (SizeRecord){.op = DCGX_SIZE_COUNTER});
    map_put(program->writer->ir->arena, &program->indices, dimension_or_counter, index);
    return *index;
}

static SizeIndex store_atom(SizeProgram *program, const Atom *atom) {
    if (atom->symbol) {
        return store_symbol(program, atom->symbol);
    }
    SizeIndex left = store_size(program, atom->left);
    SizeIndex right = store_size(program, atom->right);
    return store_operation(program, stored_ops[atom->op], left, right);
}

static SizeIndex store_term(SizeProgram *program, Term term) {
    const Monomial *monomial = term.monomial;
    bool has_coefficient = term.coefficient != 1 || monomial->degree == 0;
    SizeIndex product = has_coefficient ? store_integer(program, term.coefficient)
                                        : store_atom(program, monomial->factors[0]);
    for (int i = has_coefficient ? 0 : 1; i < monomial->degree; i++) {
        SizeIndex factor = store_atom(program, monomial->factors[i]);
        product = store_operation(program, DCGX_SIZE_MULTIPLY, product, factor);
    }
    return product;
}

SizeIndex store_size(SizeProgram *program, const Poly *size) {
    const SizeIndex *known = map_get(&program->indices, size);
    if (known) {
        return *known;
    }
    Writer *writer = program->writer;
    if (!poly_is_size(size)) {
        diagnose_bug(writer->diagnostics, "a plan needs %s before the run, which is not a size",
                     poly_string(writer->ir, size));
    }
    SizeIndex sum =
        size->term_count == 0 ? store_integer(program, 0) : store_term(program, size->terms[0]);
    for (int i = 1; i < size->term_count; i++) {
        SizeIndex term = store_term(program, size->terms[i]);
        sum = store_operation(program, DCGX_SIZE_ADD, sum, term);
    }
    Arena *arena = writer->ir->arena;
    map_put(arena, &program->indices, size, arena_copy(arena, &sum, sizeof sum));
    return sum;
}

TensorRecord store_tensor(SizeProgram *program, const Tensor *tensor) {
    TensorRecord record = {.name = store_string(program->writer, tensor->name),
                           .type = stored_types[tensor->type],
                           .rank = (uint32_t)tensor->rank};
    for (int axis = 0; axis < tensor->rank; axis++) {
        record.shape[axis] = store_size(program, tensor->shape[axis]);
    }
    return record;
}

SizeProgram begin_size_program(Writer *writer, const Graph *graph) {
    SizeProgram program = {.writer = writer, .first = RECORD_COUNT(writer->sizes, SizeRecord)};
    for (int i = 0; i < graph->dimensions.count; i++) {
        SizeRecord dimension = {.op = DCGX_SIZE_DIMENSION, .left = (uint32_t)i};
        map_put(writer->ir->arena, &program.indices, graph->dimensions.items[i],
                append_operation(&program, dimension));
    }
    return program;
}
