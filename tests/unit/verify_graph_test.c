// The verifier refuses each kind of malformed graph. Every test spoils a sound graph in one way.
#include "ir/verify.h"
#include "source_graph.h"

static Graph *sound(Ir *ir, const char *text) {
    Graph *graph = graph_of(ir, text);
    assert_null(verify_graph(ir, graph));
    return graph;
}

static Graph *chain(Ir *ir) {
    return sound(ir, "graph g(x: f32[N]) -> (y: f32[N]) { t[i] = x[i] + 1; y[i] = t[i] * 2 }");
}

static Node *find_node(Ir *ir, const Graph *graph, NodeKind kind) {
    Block nodes = graph_all_nodes(ir, graph);
    int place = 0;
    while (nodes.items[place]->kind != kind) {
        place++;
    }
    return nodes.items[place];
}

static void refuses_a_use_before_its_definition(void **state) {
    Graph *graph = chain(*state);
    Node *first = graph->body.items[0];
    graph->body.items[0] = graph->body.items[1];
    graph->body.items[1] = first;
    assert_mentions(verify_graph(*state, graph), "'t' is used where it is not defined");
}

static void refuses_a_second_definition(void **state) {
    Graph *graph = chain(*state);
    graph->body.items[1] = graph->body.items[0];
    assert_mentions(verify_graph(*state, graph), "'t' is defined twice");
}

static void refuses_an_index_of_another_node(void **state) {
    Graph *graph = chain(*state);
    graph->body.items[1]->value = graph->body.items[0]->value;
    assert_mentions(verify_graph(*state, graph), "'i' is used outside its scope");
}

static void refuses_an_extent_that_is_not_the_size(void **state) {
    Graph *graph = chain(*state);
    graph->body.items[0]->indices.items[0] = symbol_index(*state, "i", poly_constant(*state, 3));
    assert_mentions(verify_graph(*state, graph), "is not the size of its axis");
}

static void refuses_a_foreign_dimension(void **state) {
    Ir *ir = *state;
    Graph *graph = chain(ir);
    const Expr *size = expr_symbol(ir, symbol_dimension(ir, "M", DEFAULT_HINT));
    graph->body.items[0]->value = expr_convert(ir, TYPE_F32, size);
    assert_mentions(verify_graph(ir, graph), "'M' is not a dimension of this graph");
}

static void refuses_wrong_types(void **state) {
    Ir *ir = *state;
    Graph *graph = chain(ir);
    Node *node = graph->body.items[0];
    const Expr *real = node->value;
    const Expr *half = expr_convert(ir, TYPE_F16, real);
    const struct {
        const Expr *value;
        const char *words;
    } faults[] = {
        {half, "its value is not of its type"},
        {expr_binary(ir, OP_ADD, real, half), "its operands differ in type"},
        {expr_binary(ir, OP_XOR, real, real), "does not take operands of that type"},
        {expr_convert(ir, TYPE_F32, expr_unary(ir, OP_ABS, half)), "operands of that type"},
        {expr_select(ir, real, real, real), "it needs a bool"},
        {expr_cast(ir, OP_BITCAST, TYPE_F32, half), "it changes the width"},
        {expr_binary(ir, OP_REMAINDER, real, real), "no such operation"},
    };
    for (int i = 0; i < COUNT_OF(faults); i++) {
        node->value = faults[i].value;
        assert_mentions(verify_graph(ir, graph), faults[i].words);
    }
}

static void refuses_a_count_that_is_not_the_extent(void **state) {
    Ir *ir = *state;
    Graph *graph = chain(ir);
    Node *node = graph->body.items[0];
    const Symbol *index = symbol_index(ir, "k", poly_constant(ir, 3));
    node->value = expr_reduce(ir, REDUCER_SUM, index, expr_integer(ir, TYPE_I64, 4), node->value);
    assert_mentions(verify_graph(ir, graph), "its count is not the extent of its index");
}

static void refuses_a_scan_in_a_definition(void **state) {
    Graph *graph =
        sound(*state, "graph g(x: f32[N]) -> (y: f32[N]) { y[i] = scan[i](s = 0.0, s + x[i]) }");
    find_node(*state, graph, NODE_SCAN)->kind = NODE_DEFINE;
    assert_mentions(verify_graph(*state, graph), "a scan is not the whole value");
}

static void refuses_an_update_that_reads_its_result(void **state) {
    Graph *graph = sound(*state, "graph g(inout x: f32[N]) { update[i] x[i] += 1.0 }");
    Node *update = find_node(*state, graph, NODE_UPDATE);
    update->value = update->element;
    assert_mentions(verify_graph(*state, graph), "'x' is used where it is not defined");
}

static void refuses_an_unlisted_site(void **state) {
    Graph *graph = sound(*state, "graph g(x: f32[N], at: i32) -> (y: f32) { y = x[at] }");
    graph->sites.count = 0;
    assert_mentions(verify_graph(*state, graph), "a check site is not among the graph's");
}

static void refuses_a_tensor_that_escapes_a_repeat(void **state) {
    Graph *graph = sound(*state, "graph g(inout x: f32[N]) { repeat 3 { x = x * x } }");
    const Repeat *repeat = find_node(*state, graph, NODE_REPEAT)->repeat;
    graph->parameters.items[0].after = repeat->carried.items[0].next;
    assert_mentions(verify_graph(*state, graph), "is used where it is not defined");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IR_TEST(refuses_a_use_before_its_definition),
        IR_TEST(refuses_a_second_definition),
        IR_TEST(refuses_an_index_of_another_node),
        IR_TEST(refuses_an_extent_that_is_not_the_size),
        IR_TEST(refuses_a_foreign_dimension),
        IR_TEST(refuses_wrong_types),
        IR_TEST(refuses_a_count_that_is_not_the_extent),
        IR_TEST(refuses_a_scan_in_a_definition),
        IR_TEST(refuses_an_update_that_reads_its_result),
        IR_TEST(refuses_an_unlisted_site),
        IR_TEST(refuses_a_tensor_that_escapes_a_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
