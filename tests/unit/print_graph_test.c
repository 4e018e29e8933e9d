// The text form of expressions and graphs.
#include "ir/print.h"
#include "source_graph.h"

static const char *expr_text(Ir *ir, const Expr *expr) {
    Text text = {.arena = ir->arena};
    print_expr(&text, expr);
    return text_string(&text);
}

static void a_shared_subexpression_is_printed_once(void **state) {
    Ir *ir = *state;
    const Expr *value = expr_unary(ir, OP_EXP, expr_real(ir, TYPE_F32, 0.5));
    value = expr_binary(ir, OP_MULTIPLY, value, value);
    assert_string_equal(expr_text(ir, value), "%1 * %1 with %1 = exp(0.5)");
    for (int i = 0; i < 100; i++) {
        value = expr_binary(ir, OP_ADD, value, value);
    }
    assert_in_range(strlen(expr_text(ir, value)), 1000, 3000);
}

static void indices_of_one_name_are_told_apart(void **state) {
    Ir *ir = *state;
    const Expr *count = expr_integer(ir, TYPE_I64, 3);
    const Symbol *outer = symbol_index(ir, "k", count->poly);
    const Symbol *inner = symbol_index(ir, "k", count->poly);
    const Expr *term = expr_binary(ir, OP_XOR, expr_symbol(ir, outer), expr_symbol(ir, inner));
    term = expr_reduce(ir, REDUCER_MAX, inner, count, term);
    assert_string_equal(expr_text(ir, expr_reduce(ir, REDUCER_SUM, outer, count, term)),
                        "sum[k < 3](max[k'2 < 3](k ^ k'2))");
}

static void constants_show_their_type_and_value(void **state) {
    Ir *ir = *state;
    assert_string_equal(expr_text(ir, expr_real(ir, TYPE_F32, -2)), "-2.0");
    assert_string_equal(expr_text(ir, expr_real(ir, TYPE_F32, 1e10)), "1e+10");
    assert_string_equal(expr_text(ir, expr_real(ir, TYPE_F64, 0.1)), "f64(0.10000000000000001)");
    assert_string_equal(expr_text(ir, expr_integer(ir, TYPE_U64, -1)), "u64(18446744073709551615)");
}

static void a_graph_reads_like_its_source(void **state) {
    Ir *ir = *state;
    Text text = {.arena = ir->arena};
    print_graph(&text, graph_of(ir, "graph g(inout u: f32[N], at: i32[M]) -> (top: f32) {"
                                    "  repeat t < 3 { u[i] = u.wrap[i - 1] }"
                                    "  update[m] u[at[m]] += 1.0 where m > 0"
                                    "  top = max[i](u[i])"
                                    "}"));
    assert_string_equal(text_string(&text),
                        "graph g(inout u: f32[N], at: i32[M]) -> (top: f32) {\n"
                        "    repeat t < 3 {\n"
                        "        carry u'2: f32[N] from u\n"
                        "        u'3[i < N]: f32 = u'2.wrap?[i - 1]\n"
                        "        next u'2 = u'3, finally u'4\n"
                        "    }\n"
                        "    u'5 = u'4; update[m < M] u'5?[i64((at[m] if %1))] += 1.0 where %1\n"
                        "        with %1 = 0 < m\n"
                        "    top: f32 = max[i < N](u'5[i])\n"
                        "    return u = u'5\n"
                        "    return top = top\n"
                        "}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IR_TEST(a_shared_subexpression_is_printed_once),
        IR_TEST(indices_of_one_name_are_told_apart),
        IR_TEST(constants_show_their_type_and_value),
        IR_TEST(a_graph_reads_like_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
