// The verifier refuses each kind of malformed kernel, and says why.
#include "ir/print.h"
#include "kernel_builder.h"

// Checks the kernel in hand, and starts another.
static void refused(Builder *b, const char *words) {
    assert_contains(kernel_fault(b), words);
    start_kernel(b);
}

static void test_a_sound_kernel_passes_and_prints(void **state) {
    Builder *b = *state;
    start_plan(b, "x86-64-v3");
    KernelBuffer *x = add_buffer(b, "x", TYPE_F32, true);
    Instruction *first = leaf(b, OP_FIRST_TASK, TYPE_I64, 1, 0);
    Instruction *index = open_for(b, first, leaf(b, OP_END_TASK, TYPE_I64, 1, 0));
    index->name = "i";
    Instruction *tenth = leaf(b, OP_CONSTANT, TYPE_F32, 8, bits_from_real(TYPE_F32, 0.1));
    store(b, x, index, binary(b, OP_MULTIPLY, load(b, x, 8, index, NULL), tenth), NULL);
    assert_null(kernel_fault(b));

    Text text = {.arena = &b->arena};
    print_kernel(&text, b->kernel);
    assert_string_equal(text_string(&text), "kernel test_0() {\n"
                                            "    device @x.0: f32, written\n"
                                            "    %0: i64 = first_task\n"
                                            "    %1: i64 = end_task\n"
                                            "    %i.3: i64 = for %0, %1, 1 {\n"
                                            "        %5: f32x8 = load @x.0, %i.3\n"
                                            "        %6: f32x8 = %5 * 0.1\n"
                                            "        store @x.0, %i.3, %6\n"
                                            "    }\n"
                                            "}\n");
}

static void test_scopes(void **state) {
    Builder *b = *state;
    start_plan(b, "x86-64");
    open_if(b, unknown(b, TYPE_BOOL, 1));
    Instruction *inner = number(b, TYPE_I64, 1);
    b->block = &b->kernel->body;
    keep(b, inner);
    refused(b, "not in scope");

    keep(b, inner); // another kernel's
    refused(b, "not in scope");

    Instruction *zero = number(b, TYPE_I64, 0);
    Instruction *index = open_for(b, zero, zero);
    b->block = &b->kernel->body;
    keep(b, index);
    refused(b, "not in scope");

    Instruction *circular = unary(b, OP_NEGATE, TYPE_I32, number(b, TYPE_I32, 1));
    circular->operands[0] = circular;
    refused(b, "not in scope");

    number(b, TYPE_I32, 1);
    number(b, TYPE_I32, 2)->id = 0;
    refused(b, "no id of its own");
}

static void test_control_flow(void **state) {
    Builder *b = *state;
    start_plan(b, "x86-64");
    open_if(b, unknown(b, TYPE_BOOL, 1));
    leaf(b, OP_BREAK, TYPE_BOOL, 1, 0);
    refused(b, "outside every loop");

    leaf(b, OP_RETURN, TYPE_BOOL, 1, 0);
    refused(b, "does not end the body of an if");

    open_if(b, unknown(b, TYPE_BOOL, 4));
    refused(b, "needs a scalar bool");

    Instruction *zero = number(b, TYPE_I64, 0);
    add(b, OP_FOR, TYPE_I64, 1, zero, zero, zero);
    refused(b, "positive step");

    Instruction *narrow = number(b, TYPE_I32, 0);
    open_for(b, narrow, narrow);
    refused(b, "scalar indices");

    b->block = &number(b, TYPE_I32, 0)->body;
    number(b, TYPE_I32, 0);
    refused(b, "cannot have a body");

    leaf(b, OP_FAIL, TYPE_BOOL, 1, 1);
    refused(b, "able to fail");
}

static void test_variables(void **state) {
    Builder *b = *state;
    start_plan(b, "x86-64");
    keep(b, unary(b, OP_VARIABLE, TYPE_F32, number(b, TYPE_F32, 0)));
    refused(b, "without getting it");

    unary(b, OP_GET, TYPE_F32, number(b, TYPE_F32, 0));
    refused(b, "needs a variable");

    Instruction *variable = unary(b, OP_VARIABLE, TYPE_F32, number(b, TYPE_F32, 0));
    binary(b, OP_SET, variable, unknown(b, TYPE_F32, 4));
    refused(b, "change its variable's type");
}

static void test_operations(void **state) {
    static const struct {
        const char *target;
        Opcode op;
        Type from;
        Type to;
        const char *words;
    } FAULTS[] = {
        {"x86-64", OP_MODULO, TYPE_I32, TYPE_I32, "not an operation of kernels"},
        {"x86-64", OP_ADD, TYPE_U8, TYPE_U8, "does not apply"},
        {"x86-64", OP_ADD, TYPE_BOOL, TYPE_BOOL, "does not apply"},
        {"x86-64", OP_AND, TYPE_F32, TYPE_F32, "does not apply"},
        {"x86-64", OP_LESS, TYPE_F32, TYPE_F32, "wrong type"},
        {"x86-64", OP_DIVIDE, TYPE_I32, TYPE_I32, "must be expanded"},
        {"x86-64", OP_MIN, TYPE_F32, TYPE_F32, "must be expanded"},
        {"x86-64", OP_FLOOR, TYPE_F32, TYPE_F32, "must be expanded"},
        {"x86-64-v4", OP_EXP, TYPE_F32, TYPE_F32, "must be expanded"},
        {"h100", OP_RSQRT, TYPE_F64, TYPE_F64, "must be expanded"},
        {"apple-m1", OP_ERF, TYPE_F32, TYPE_F32, "must be expanded"},
        {"apple-m1", OP_CONVERT, TYPE_F32, TYPE_F64, "f64"},
        {"x86-64", OP_CONVERT, TYPE_F32, TYPE_F16, "can cast"},
        {"x86-64-v4", OP_CONVERT, TYPE_F64, TYPE_F16, "can cast"},
        {"x86-64-v4", OP_CONVERT, TYPE_F32, TYPE_BF16, "can cast"},
        {"x86-64", OP_CONVERT, TYPE_F32, TYPE_I32, "can cast"},
        {"x86-64", OP_CONVERT, TYPE_I32, TYPE_BOOL, "can cast"},
        {"x86-64", OP_TO_INTEGER, TYPE_F32, TYPE_U8, "can cast"},
        {"x86-64", OP_BITCAST, TYPE_F32, TYPE_I64, "can cast"},
        {"x86-64", OP_SELECT, TYPE_I32, TYPE_I32, "needs a bool"},
        {"x86-64", OP_THREAD, TYPE_I64, TYPE_I64, "with groups"},
        {"x86-64", OP_BARRIER, TYPE_I64, TYPE_I64, "with groups"},
        {"h100", OP_FIRST_TASK, TYPE_I64, TYPE_I64, "without groups"},
        {"h100", OP_THREAD, TYPE_I64, TYPE_I64, "scalar i32"},
        {"h100", OP_SYMBOL, TYPE_I64, TYPE_I64, "not one of the sizes"},
    };
    Builder *b = *state;
    for (int i = 0; i < COUNT_OF(FAULTS); i++) {
        start_plan(b, FAULTS[i].target);
        Instruction *x = unknown(b, FAULTS[i].from, 1);
        add(b, FAULTS[i].op, FAULTS[i].to, 1, x, x, x)->operand_count =
            opcode_facts(FAULTS[i].op)->operand_count;
        refused(b, FAULTS[i].words);
    }
}

static void test_operands(void **state) {
    Builder *b = *state;
    start_plan(b, "x86-64");
    binary(b, OP_ADD, number(b, TYPE_I32, 1), number(b, TYPE_I64, 1));
    refused(b, "different types");

    unary(b, OP_ADD, TYPE_I32, number(b, TYPE_I32, 1));
    refused(b, "wrong number of operands");

    binary(b, OP_SHIFT_LEFT, number(b, TYPE_I32, 1), number(b, TYPE_I32, 32));
    refused(b, "undefined");

    binary(b, OP_QUOTIENT, number(b, TYPE_I32, 1), number(b, TYPE_I32, 0));
    refused(b, "undefined");

    leaf(b, OP_CONSTANT, TYPE_I32, 1, UINT32_MAX); // not extended by its sign
    refused(b, "no value of its type");
}

static void test_lanes(void **state) {
    Builder *b = *state;
    start_plan(b, "x86-64");
    unknown(b, TYPE_F32, 3);
    refused(b, "power of two");

    binary(b, OP_ADD, unknown(b, TYPE_F32, 4), number(b, TYPE_F32, 1));
    refused(b, "other lanes");

    unary(b, OP_EXCHANGE, TYPE_F32, unknown(b, TYPE_F32, 4))->bits = 4;
    refused(b, "distance below its lanes");

    unary(b, OP_SPLAT, TYPE_F32, unknown(b, TYPE_F32, 4));
    refused(b, "from a scalar");

    unary(b, OP_ANY_LANE, TYPE_BOOL, unknown(b, TYPE_BOOL, 4));
    refused(b, "one bool");

    start_plan(b, "sm_75");
    unknown(b, TYPE_F64, 4);
    refused(b, "vector that the target lacks");

    unary(b, OP_NEGATE, TYPE_F32, unknown(b, TYPE_F32, 4));
    refused(b, "than move it");

    add(b, OP_LANE, TYPE_F32, 1, unknown(b, TYPE_F32, 2), NULL, NULL)->bits = 2;
    refused(b, "has that lane");

    unary(b, OP_EXCHANGE, TYPE_F32, unknown(b, TYPE_F32, 1))->bits = 32;
    refused(b, "within a subgroup");

    atomic(b, add_buffer(b, "x", TYPE_F32, true), OP_MIN);
    refused(b, "no such operation");
}

static Instruction *is_first(Builder *b, int threads_log2) {
    Instruction *block = binary(b, OP_SHIFT_RIGHT, leaf(b, OP_THREAD, TYPE_I32, 1, 0),
                                number(b, TYPE_I32, threads_log2));
    return binary(b, OP_EQUAL, block, number(b, TYPE_I32, 0));
}

static void barrier(Builder *b) {
    leaf(b, OP_BARRIER, TYPE_I64, 1, 0);
}

static void exchange(Builder *b) {
    unary(b, OP_EXCHANGE, TYPE_I32, number(b, TYPE_I32, 1))->bits = 1;
}

static void test_divergence(void **state) {
    Builder *b = *state;
    start_plan(b, "h100");
    open_if(b, is_first(b, 5));
    exchange(b);
    assert_null(kernel_fault(b));
    barrier(b);
    refused(b, "(barrier) is not reached by all");

    open_if(b, is_first(b, 4));
    exchange(b);
    refused(b, "(exchange) is not reached by all");

    open_for(b, unary(b, OP_CONVERT, TYPE_I64, leaf(b, OP_THREAD, TYPE_I32, 1, 0)),
             number(b, TYPE_I64, 9));
    barrier(b);
    refused(b, "not reached by all");

    open_for(b, number(b, TYPE_I64, 0), number(b, TYPE_I64, 9));
    barrier(b);
    open_if(b, is_first(b, 0));
    leaf(b, OP_BREAK, TYPE_I64, 1, 0);
    refused(b, "not reached by all");

    open_if(b, is_first(b, 0));
    leaf(b, OP_RETURN, TYPE_I64, 1, 0);
    b->block = &b->kernel->body;
    barrier(b);
    refused(b, "not reached by all");

    Instruction *flag = unary(b, OP_VARIABLE, TYPE_BOOL, unknown(b, TYPE_BOOL, 1));
    open_if(b, is_first(b, 0));
    binary(b, OP_SET, flag, unknown(b, TYPE_BOOL, 1));
    b->block = &b->kernel->body;
    open_if(b, unary(b, OP_GET, TYPE_BOOL, flag));
    barrier(b);
    refused(b, "not reached by all");
}

static void test_accesses(void **state) {
    Builder *b = *state;
    start_plan(b, "x86-64");
    KernelBuffer *x = add_buffer(b, "x", TYPE_I64, false);
    Instruction *zero = number(b, TYPE_I64, 0);
    store(b, x, zero, zero, NULL);
    refused(b, "not marked as written");

    load(b, x, 1, number(b, TYPE_I64, 0), NULL);
    refused(b, "not the kernel's");

    unknown(b, TYPE_F32, 1)->type = TYPE_I32;
    refused(b, "another type than its buffer");

    x = add_buffer(b, "x", TYPE_F32, false);
    load(b, x, 4, unknown(b, TYPE_I64, 2), NULL);
    refused(b, "an index as its offset");

    x = add_buffer(b, "x", TYPE_F32, false);
    load(b, x, 4, number(b, TYPE_I64, 0), unknown(b, TYPE_BOOL, 1));
    refused(b, "mask");
}

static void test_signatures(void **state) {
    Builder *b = *state;
    start_plan(b, "apple-m1");
    add_buffer(b, "x", TYPE_BOOL, false);
    refused(b, "cannot store");

    add_buffer(b, "x", TYPE_F32, false)->binding = 1;
    refused(b, "order of binding");

    add_buffer(b, "x", TYPE_F32, true)->space = SPACE_SCRATCH;
    refused(b, "space that the target lacks");

    KernelBuffer *tile = add_buffer(b, "tile", TYPE_F32, true);
    tile->space = SPACE_SHARED;
    tile->length = b->target->shared_bytes / 4;
    assert_null(kernel_fault(b));
    tile->length++;
    refused(b, "more shared memory");

    b->kernel->group_threads *= 2;
    refused(b, "groups of its size");

    b->kernel->name = "two words";
    refused(b, "not an identifier");

    PUSH(&b->arena, b->kernel->sizes, symbol_index(&b->ir, "i", NULL));
    refused(b, "neither a dimension nor a counter");
}

static KernelBuffer *add_shared(Builder *b, Type type) {
    KernelBuffer *buffer = add_buffer(b, "tile", type, true);
    buffer->space = SPACE_SHARED;
    buffer->length = 4096;
    return buffer;
}

static Instruction *load_matrix(Builder *b, Type type) {
    Instruction *matrix = load(b, add_shared(b, type), 256, number(b, TYPE_I64, 0), NULL);
    matrix->op = OP_MATRIX_LOAD;
    return matrix;
}

// Gives the store of their product.
static Instruction *multiply_matrices(Builder *b, Type left, Type right) {
    Instruction *sum = add(b, OP_SPLAT, TYPE_F32, 256, number(b, TYPE_F32, 0), NULL, NULL);
    sum =
        add(b, OP_MATRIX_PRODUCT, TYPE_F32, 256, load_matrix(b, left), load_matrix(b, right), sum);
    Instruction *result = store(b, add_shared(b, TYPE_F32), number(b, TYPE_I64, 0), sum, NULL);
    result->op = OP_MATRIX_STORE;
    result->bits = 24;
    return result;
}

static void test_matrices(void **state) {
    Builder *b = *state;
    start_plan(b, "h100");
    Instruction *result = multiply_matrices(b, TYPE_BF16, TYPE_BF16);
    assert_null(kernel_fault(b));
    result->bits = 18;
    refused(b, "not aligned");

    multiply_matrices(b, TYPE_F16, TYPE_BF16);
    refused(b, "factors of one type");

    load_matrix(b, TYPE_I16);
    refused(b, "a factor");

    unary(b, OP_CONVERT, TYPE_F32, load_matrix(b, TYPE_F16));
    refused(b, "does not apply to matrices");

    open_if(b, binary(b, OP_LESS, leaf(b, OP_THREAD, TYPE_I32, 1, 0), number(b, TYPE_I32, 5)));
    load_matrix(b, TYPE_F16);
    refused(b, "all of its threads");

    start_plan(b, "sm_75");
    load_matrix(b, TYPE_F16);
    refused(b, "the target lacks");
}

static void test_copies(void **state) {
    Builder *b = *state;
    start_plan(b, "h100");
    Instruction *zero = number(b, TYPE_I64, 0);
    Instruction *copy = add(b, OP_COPY, TYPE_F16, 1, zero, zero, binary(b, OP_EQUAL, zero, zero));
    copy->source = add_buffer(b, "x", TYPE_F16, false);
    copy->buffer = add_shared(b, TYPE_F16);
    assert_null(kernel_fault(b));
    b->target = target_named("apple-m2");
    assert_contains(kernel_fault(b), "copies in the background");
    b->target = target_named("h100");
    copy->source = copy->buffer;
    assert_contains(kernel_fault(b), "from a device's buffer");
    copy->source = NULL;
    refused(b, "not the kernel's");
}

static void test_layers_overlap(void **state) {
    Builder *b = *state;
    start_plan(b, "h100");
    add_shared(b, TYPE_F16)->layer = 1;
    add_shared(b, TYPE_F32);
    KernelBuffer *last = add_shared(b, TYPE_U8);
    last->layer = 1;
    assert_int_equal(shared_buffer_start(b->kernel, last), 8192);
    assert_int_equal(kernel_shared_bytes(b->kernel), 16384);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BUILDER_TEST(test_a_sound_kernel_passes_and_prints),
        BUILDER_TEST(test_scopes),
        BUILDER_TEST(test_control_flow),
        BUILDER_TEST(test_variables),
        BUILDER_TEST(test_operations),
        BUILDER_TEST(test_operands),
        BUILDER_TEST(test_lanes),
        BUILDER_TEST(test_divergence),
        BUILDER_TEST(test_accesses),
        BUILDER_TEST(test_signatures),
        BUILDER_TEST(test_matrices),
        BUILDER_TEST(test_copies),
        BUILDER_TEST(test_layers_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
