// Kernels that differ only in names compile once, and threads change no byte of the code.
#include "kernel_builder.h"

static const char *const TARGETS[] = {"x86-64-v3", "arm64", "sm_75", "apple-m1", "vulkan-1.2"};

// A kernel that raises a number to a power, and scales it.
static void add_power(Builder *b, const char *name, int exponent, double scale) {
    start_kernel(b);
    Instruction *x = unknown(b, TYPE_F32, 1);
    x->name = name;
    Instruction *power = number(b, TYPE_F32, scale);
    for (int i = 0; i < exponent; i++) {
        power = binary(b, OP_MULTIPLY, power, x);
    }
    keep(b, power);
}

// Gives false if the target's tools are not installed.
static bool generate_or_miss_tools(Builder *b, Variant *variant, int threads) {
    if (generate(b, variant, threads)) {
        return true;
    }
    assert_contains(text_string(&b->diagnostics.text), "install ");
    return false;
}

static void test_twins_share_an_entry(void **state) {
    Builder *b = *state;
    for (int i = 0; i < COUNT_OF(TARGETS); i++) {
        start_plan(b, TARGETS[i]);
        add_power(b, "first", 2, 3);
        add_power(b, "first", 2, 5);
        Variant without_twin = variant_of(b);
        if (!generate_or_miss_tools(b, &without_twin, 1)) {
            continue;
        }
        add_power(b, "second", 2, 3);
        Variant variant = variant_of(b);
        assert_true(generate(b, &variant, 1));
        assert_string_equal(variant.entries.items[2].name, "test_2");
        assert_string_equal(variant.entries.items[3].name, "test_1");
        assert_int_equal(variant.code.size, without_twin.code.size);
    }
}

static void test_the_code_is_the_same_on_any_number_of_threads(void **state) {
    Builder *b = *state;
    for (int i = 0; i < COUNT_OF(TARGETS); i++) {
        start_plan(b, TARGETS[i]);
        for (int scale = 2; scale < 18; scale++) {
            add_power(b, "x", 250, scale);
        }
        Variant alone = variant_of(b);
        Variant shared = variant_of(b);
        if (generate_or_miss_tools(b, &alone, 1)) {
            assert_true(generate(b, &shared, 5));
            assert_int_equal(shared.code.size, alone.code.size);
            assert_memory_equal(shared.code.bytes, alone.code.bytes, alone.code.size);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BUILDER_TEST(test_twins_share_an_entry),
        BUILDER_TEST(test_the_code_is_the_same_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
