// What the GPU printer writes for small built kernels. tests/gpu/ compiles and runs its output.
#include "kernel_builder.h"

#include <math.h>

static void test_names_are_kept_and_made_safe(void **state) {
    Builder *b = *state;
    start_plan(b, "apple-m1");
    PUSH(&b->arena, b->kernel->sizes, symbol_dimension(&b->ir, "M_PI", DEFAULT_HINT));
    KernelBuffer *first = add_buffer(b, "thread", TYPE_I64, false);
    KernelBuffer *second = add_buffer(b, "thread", TYPE_I64, true);
    Instruction *size = leaf(b, OP_SYMBOL, TYPE_I64, 1, 0);
    Instruction *value = load(b, first, 1, size, NULL);
    value->name = "__half__2.x";
    store(b, second, size, value, NULL);
    assert_contains(listing_of(b, LISTING_MSL), "    const i64 n0_M_PI = sizes[0];\n"
                                                "    i64 v1_half_2_x = b0_thread[n0_M_PI];\n"
                                                "    b1_thread[n0_M_PI] = v1_half_2_x;\n");
}

static void test_a_file_name_stays_in_its_comment(void **state) {
    Builder *b = *state;
    start_plan(b, "sm_75");
    Source source = {.path = "folder/a\n#error\r\\"};
    static const int LINES[] = {3, 3, 8};
    for (int i = 0; i < COUNT_OF(LINES); i++) {
        PUSH(&b->arena, b->kernel->origins, (Origin){{.source = &source, .line = LINES[i]}, NULL});
    }
    assert_contains(listing_of(b, LISTING_CUDA), "\n// From a\\x0a#error\\x0d\\:3, 8\nextern");
}

static void test_a_load_is_not_folded_past_a_store_or_into_a_loop(void **state) {
    Builder *b = *state;
    start_plan(b, "sm_75");
    KernelBuffer *x = add_buffer(b, "x", TYPE_I64, true);
    Instruction *zero = number(b, TYPE_I64, 0);
    Instruction *one = number(b, TYPE_I64, 1);
    Instruction *old = load(b, x, 1, zero, NULL);
    store(b, x, zero, load(b, x, 1, one, NULL), NULL);
    store(b, x, one, old, NULL);
    store(b, x, zero, open_for(b, zero, load(b, x, 1, zero, NULL)), NULL);
    assert_contains(listing_of(b, LISTING_CUDA), "    i64 v2 = b0_x[0];\n"
                                                 "    b0_x[0] = b0_x[1];\n"
                                                 "    b0_x[1] = v2;\n"
                                                 "    i64 v6 = b0_x[0];\n"
                                                 "    for (i64 v8 = 0; v8 < v6; v8 += 1) {\n");
}

static void test_a_long_chain_does_not_nest(void **state) {
    Builder *b = *state;
    start_plan(b, "sm_75");
    Instruction *value = unknown(b, TYPE_F32, 1);
    for (int i = 0; i < 100; i++) {
        value = unary(b, OP_NEGATE, TYPE_F32, value);
    }
    keep(b, value);
    const char *source = listing_of(b, LISTING_CUDA);
    assert_contains(source, "= -(-(-(-v");
    assert_null(strstr(source, "-(-(-(-("));
}

static void test_signed_arithmetic_is_done_unsigned(void **state) {
    Builder *b = *state;
    start_plan(b, "sm_75");
    Instruction *x = unknown(b, TYPE_I32, 1);
    Instruction *product = binary(b, OP_MULTIPLY, x, x);
    Instruction *sum = binary(b, OP_ADD, product, number(b, TYPE_I32, 3));
    keep(b, binary(b, OP_SHIFT_RIGHT, sum, number(b, TYPE_I32, 1)));
    assert_contains(listing_of(b, LISTING_CUDA), "= i32(u32(v1) * u32(v1) + 3u) >> 1;");
}

static void test_constants_are_exact(void **state) {
    static const struct {
        Type type;
        double value;
        const char *text;
    } CONSTANTS[] = {
        {TYPE_F32, 0.1, "= 0.1f;"},
        {TYPE_F32, -0.0, "= -0.0f;"},
        {TYPE_F32, 16777215, "= 16777215.0f;"},
        {TYPE_F32, 1e-45, "= as_type<f32>(0x1u);"},
        {TYPE_F32, -INFINITY, "= as_type<f32>(0xff800000u);"},
        {TYPE_F64, 0.30000000000000004, "= 0.30000000000000004;"},
        {TYPE_F64, NAN, "= as_type<f64>(0x7ff8000000000000ull);"},
        {TYPE_F16, 1, "= f16(15360);"},
        {TYPE_I8, -128, "= i8(-128);"},
        {TYPE_I32, INT32_MIN, "= i32(2147483648u);"},
        {TYPE_I64, -0x1p63, "= i64(9223372036854775808ull);"},
    };
    Builder *b = *state;
    for (int i = 0; i < COUNT_OF(CONSTANTS); i++) {
        start_plan(b, "sm_75");
        keep(b, number(b, CONSTANTS[i].type, CONSTANTS[i].value));
        assert_contains(listing_of(b, LISTING_CUDA), CONSTANTS[i].text);
    }
}

static void test_buffers_past_metals_slots_go_in_a_table(void **state) {
    Builder *b = *state;
    start_plan(b, "apple-m1");
    b->kernel->can_fail = true;
    PUSH(&b->arena, b->kernel->sizes, symbol_dimension(&b->ir, "N", DEFAULT_HINT));
    while (b->kernel->buffers.count < 29) {
        add_buffer(b, "x", TYPE_F32, false);
    }
    assert_contains(listing_of(b, LISTING_MSL), "    device const f32 *b28_x [[buffer(28)]],\n"
                                                "    constant i64 *sizes [[buffer(29)]],\n"
                                                "    device atomic_uint *status [[buffer(30)]],\n");
    add_buffer(b, "x", TYPE_F32, false);
    assert_contains(listing_of(b, LISTING_MSL),
                    "    constant test_0_buffers *buffers [[buffer(0)]],\n"
                    "    constant i64 *sizes [[buffer(29)]],\n");
}

static KernelBuffer *add_space(Builder *b, Type type, AddressSpace space) {
    KernelBuffer *buffer = add_buffer(b, "z", type, true);
    buffer->space = space;
    buffer->length = 4;
    return buffer;
}

static void try_vector_moves(Builder *b, Type type, int lanes, AddressSpace space) {
    start_kernel(b);
    Instruction *loaded = unknown(b, type, lanes);
    Instruction *first = add(b, OP_LANE, type, 1, loaded, NULL, NULL);
    Instruction *splat = add(b, OP_SPLAT, type, lanes, first, NULL, NULL);
    Instruction *changed = binary(b, OP_WITH_LANE, splat, unknown(b, type, 1));
    keep(b, binary(b, OP_WITH_LANE, loaded, first));
    Instruction *offset = unknown(b, TYPE_I64, 1);
    KernelBuffer *buffer = add_space(b, type, space);
    store(b, buffer, offset, changed, NULL);
    store(b, buffer, number(b, TYPE_I64, 0), load(b, buffer, lanes, number(b, TYPE_I64, 0), NULL),
          NULL);
    b->plan->kernels.count -= kernel_fault(b) != NULL;
}

static void try_atomic(Builder *b, Type type, Opcode op, AddressSpace space) {
    start_kernel(b);
    KernelBuffer *buffer = add_space(b, type, space);
    atomic(b, buffer, op);
    LAST(b->kernel->buffers)->binding = space == SPACE_DEVICE;
    b->plan->kernels.count -= kernel_fault(b) != NULL;
}

// Adds a kernel for everything that a GPU may be given.
static void add_every_gpu_operation(Builder *b) {
    static const AddressSpace SPACES[] = {SPACE_DEVICE, SPACE_SHARED};
    add_every_operation(b, 1);
    for (Type type = 0; type < TYPE_COUNT; type++) {
        try_operation(b, OP_EXCHANGE, type, type, 1);
        for (int i = 0; i < COUNT_OF(SPACES); i++) {
            try_vector_moves(b, type, 2, SPACES[i]);
            try_vector_moves(b, type, 4, SPACES[i]);
            try_atomic(b, type, OP_ADD, SPACES[i]);
            try_atomic(b, type, OP_MIN, SPACES[i]);
            try_atomic(b, type, OP_MAX, SPACES[i]);
        }
    }
}

static void test_nvrtc_takes_every_allowed_operation(void **state) {
    Builder *b = *state;
    start_plan(b, "sm_75");
    add_every_gpu_operation(b);
    Variant variant = variant_of(b);
    if (!generate(b, &variant, 0)) {
        assert_contains(text_string(&b->diagnostics.text), "install the CUDA toolkit");
        skip();
    }
    const char *first = variant.code.bytes + variant.entries.items[0].code.offset;
    assert_contains(first, ".target sm_75");
    assert_contains(first, "mul.rn.f32"); // which ptxas may not fuse
    Entry last = LAST(variant.entries);
    assert_contains(variant.code.bytes + last.code.offset, last.name);
    assert_contains(variant.code.bytes + last.code.offset, "shfl.sync.bfly");
    assert_contains(variant.code.bytes + last.code.offset, "st.global.v4.");
    assert_contains(variant.code.bytes + last.code.offset, ".shared.add.f32");
    assert_memory_equal(variant.code.bytes + last.binary.offset, "\177ELF", 4);
}

static Variant spirv_of(Builder *b) {
    Variant variant = variant_of(b);
    if (!generate(b, &variant, 0)) {
        assert_contains(text_string(&b->diagnostics.text), "install glslang-dev");
        skip();
    }
    return variant;
}

static void test_glslang_takes_every_allowed_operation(void **state) {
    Builder *b = *state;
    start_plan(b, "vulkan-1.2");
    add_every_gpu_operation(b);
    assert_int_equal(spirv_of(b).needs, DCGX_NEEDS_F64 | DCGX_NEEDS_SHUFFLES);
}

static void test_spirv_is_strict_about_floats_and_needs_only_what_it_uses(void **state) {
    Builder *b = *state;
    start_plan(b, "vulkan-1.2");
    Instruction *x = unknown(b, TYPE_F32, 1);
    keep(b, binary(b, OP_LESS, binary(b, OP_MULTIPLY, x, x), x));
    keep(b, binary(b, OP_REMAINDER, x, x));
    assert_int_equal(spirv_of(b).needs, 0);
    const char *assembly = listing_of(b, LISTING_SPIRV);
    assert_contains(assembly, " NoContraction");
    assert_contains(assembly, "SignedZeroInfNanPreserve 32");
    assert_null(strstr(assembly, "Float64"));
}

static void test_glslang_is_given_no_constants_to_compute_with(void **state) {
    Builder *b = *state;
    start_plan(b, "vulkan-1.2");
    Instruction *large = number(b, TYPE_F32, 0x1p24);
    keep(b, binary(b, OP_ADD, large, number(b, TYPE_F32, 1)));
    assert_contains(listing_of(b, LISTING_GLSL), "    f32 v0 = 16777216.0f;\n"
                                                 "    f32_at(b0_y, 0) = v0 + 1.0f;\n");
}

static void test_words_past_the_push_constants_go_behind_an_address(void **state) {
    Builder *b = *state;
    start_plan(b, "vulkan-1.2");
    while (b->kernel->buffers.count < DCGX_VULKAN_DIRECT_WORDS - 1) {
        keep(b, number(b, TYPE_F32, 1));
    }
    assert_contains(listing_of(b, LISTING_GLSL), "layout(push_constant) uniform Arguments {");
    keep(b, number(b, TYPE_F32, 1));
    assert_contains(listing_of(b, LISTING_GLSL), "u64 status = arguments.status;");
    spirv_of(b);
}

static void test_too_many_sizes_are_refused(void **state) {
    Builder *b = *state;
    start_plan(b, "apple-m1");
    while (b->kernel->sizes.count < DCGX_MAX_GPU_SIZES) {
        PUSH(&b->arena, b->kernel->sizes, symbol_dimension(&b->ir, "N", DEFAULT_HINT));
    }
    Variant variant = variant_of(b);
    assert_true(generate(b, &variant, 1));
    PUSH(&b->arena, b->kernel->sizes, symbol_dimension(&b->ir, "N", DEFAULT_HINT));
    assert_false(generate(b, &variant, 1));
    assert_contains(text_string(&b->diagnostics.text),
                    "256 dimensions in one kernel, and the limit on apple-m1 is 255");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BUILDER_TEST(test_names_are_kept_and_made_safe),
        BUILDER_TEST(test_a_file_name_stays_in_its_comment),
        BUILDER_TEST(test_a_load_is_not_folded_past_a_store_or_into_a_loop),
        BUILDER_TEST(test_a_long_chain_does_not_nest),
        BUILDER_TEST(test_signed_arithmetic_is_done_unsigned),
        BUILDER_TEST(test_constants_are_exact),
        BUILDER_TEST(test_buffers_past_metals_slots_go_in_a_table),
        BUILDER_TEST(test_nvrtc_takes_every_allowed_operation),
        BUILDER_TEST(test_glslang_takes_every_allowed_operation),
        BUILDER_TEST(test_spirv_is_strict_about_floats_and_needs_only_what_it_uses),
        BUILDER_TEST(test_glslang_is_given_no_constants_to_compute_with),
        BUILDER_TEST(test_words_past_the_push_constants_go_behind_an_address),
        BUILDER_TEST(test_too_many_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
