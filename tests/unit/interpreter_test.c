// What the cases cannot see of the interpreter: its shapes, its memory, and faults in the IR
// itself.
#include "ir/interpreter/interpreter.h"
#include "source_graph.h"

static TensorValue vector(float *data, int64_t length) {
    return (TensorValue){TYPE_F32, 1, {length}, data};
}

// Gives the diagnostics, which are empty after a run that succeeds.
static const char *run(Ir *ir, const Graph *graph, const TensorValue *arguments) {
    Diagnostics diagnostics = {.text = {.arena = ir->arena}};
    bool succeeded = interpret_graph(ir, graph, arguments, (ExternKernels){0}, &diagnostics);
    assert_int_equal(diagnostics.error_count, !succeeded);
    return text_string(&diagnostics.text);
}

static void result_shapes_follow_from_the_arguments(void **state) {
    Ir *ir = *state;
    Graph *graph = graph_of(ir, "graph g(x: f32[N], K: dim) -> (y: u8[K, N / 2]) { y = 0 }");
    TensorValue arguments[3] = {vector(NULL, 7), {TYPE_I64, .data = &(int64_t){5}}};
    Diagnostics diagnostics = {.text = {.arena = ir->arena}};
    assert_true(interpret_shapes(ir, graph, arguments, &diagnostics));
    assert_int_equal(arguments[2].type, TYPE_U8);
    assert_int_equal(arguments[2].rank, 2);
    assert_int_equal(arguments[2].shape[0], 5);
    assert_int_equal(arguments[2].shape[1], 3);
}

static void an_argument_that_does_not_fit_is_named(void **state) {
    Graph *graph = graph_of(*state, "graph g(a: f32[N], b: f32[N]) -> (y: f32[N]) { y = a + b }");
    float data[3] = {0};
    TensorValue two = vector(data, 2);
    TensorValue three = vector(data, 3);
    TensorValue bytes = {TYPE_U8, 1, {2}, data};
    assert_mentions(run(*state, graph, (TensorValue[]){two, three, two}), "'b' is 3");
    assert_mentions(run(*state, graph, (TensorValue[]){two, two, three}), "'y' is 3");
    assert_mentions(run(*state, graph, (TensorValue[]){bytes, two, two}), "'a' must be f32[N]");
    assert_mentions(run(*state, graph, (TensorValue[]){vector(data, -1), two, two}), "negative");
}

static void an_unchecked_read_outside_is_a_bug_of_the_compiler(void **state) {
    Graph *graph = graph_of(*state, "graph g(inout x: f32[N]) { x[i] = x[i] + x[2] }");
    graph->requirements.count = 0;
    float x[2] = {1, 2};
    assert_mentions(run(*state, graph, (TensorValue[]){vector(x, 2)}), "held to be safe");
    assert_true(x[0] == 1 && x[1] == 2);
}

static void a_missing_extern_kernel_is_named(void **state) {
    Graph *graph = graph_of(*state, "extern kernel show(x: f32[N]) graph g(x: f32[N]) { show(x) }");
    assert_mentions(run(*state, graph, (TensorValue[]){vector(NULL, 0)}), "'show'");
}

static size_t bytes_used(const char *passes) {
    Arena arena = {0};
    Ir ir = {.arena = &arena};
    Graph *graph = graph_of(&ir, arena_format(&arena,
                                              "graph g(inout x: f32[N]) { repeat %s {"
                                              "  x = x + 1.0; update x[0] += 1.0"
                                              "} }",
                                              passes));
    float x[2] = {0};
    size_t room = arena.room;
    assert_string_equal(run(&ir, graph, (TensorValue[]){vector(x, 2)}), "");
    assert_true(x[0] == 2 * x[1] && x[1] > 0);
    size_t used = room - arena.room;
    arena_release(&arena);
    return used;
}

static void passes_of_a_repeat_take_no_more_memory(void **state) {
    (void)state;
    assert_int_equal(bytes_used("100"), bytes_used("999"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IR_TEST(result_shapes_follow_from_the_arguments),
        IR_TEST(an_argument_that_does_not_fit_is_named),
        IR_TEST(an_unchecked_read_outside_is_a_bug_of_the_compiler),
        IR_TEST(a_missing_extern_kernel_is_named),
        cmocka_unit_test(passes_of_a_repeat_take_no_more_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
