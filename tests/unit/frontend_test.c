// What the frontend promises the passes and cannot be seen in a result: which nodes, requirements
// and check sites a source becomes.
#include "frontend/frontend.h"
#include "ir/verify.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    Arena arena;
    Ir ir;
    Diagnostics diagnostics;
    FrontendOptions options;
    Program program;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture) {
        return -1;
    }
    fixture->ir.arena = &fixture->arena;
    *state = fixture;
    return 0;
}

static int tear_down(void **state) {
    arena_release(&((Fixture *)*state)->arena);
    free(*state);
    return 0;
}

// Gives what was said.
static const char *try_source(Fixture *fixture, const char *text) {
    Source *source = NEW(&fixture->arena, Source);
    *source = (Source){.path = "folder/test.dcg", .text = text, .size = strlen(text)};
    fixture->diagnostics.text = (Text){.arena = &fixture->arena};
    fixture->program.count = 0;
    translate_source(&fixture->ir, source, &fixture->options, &fixture->diagnostics,
                     &fixture->program, &(Paths){0});
    return text_string(&fixture->diagnostics.text);
}

static const Graph *graph_of(Fixture *fixture, const char *text) {
    assert_string_equal(try_source(fixture, text), "");
    assert_int_equal(fixture->program.count, 1);
    assert_null(verify_graph(&fixture->ir, fixture->program.items[0]));
    return fixture->program.items[0];
}

static void renaming_makes_no_node(void **state) {
    const Graph *graph = graph_of(*state, "kernel next(v: T[N]) -> (w: T[N]) { u = v; w = u + 1 }"
                                          "graph g(x: f32[N]) -> (y: f32[N]) {"
                                          "    a = x; hidden = next(a); b = hidden; y = b * 2 }");
    assert_int_equal(graph->body.count, 2);
    assert_string_equal(graph->body.items[0]->result->name, "hidden");
    assert_string_equal(graph->body.items[1]->result->name, "y");
}

static void outputs_that_live_elsewhere_are_copied(void **state) {
    const Graph *graph = graph_of(*state, "graph g(x: f32[N], inout kept: f32[N])"
                                          "    -> (a: f32[N], b: f32[N], c: f32[N]) {"
                                          "    a = x; b = x + 1; c = b }");
    assert_int_equal(graph->body.count, 3);
    assert_true(node_is_copy(graph->body.items[1]) && node_is_copy(graph->body.items[2]));
    assert_ptr_equal(graph->parameters.items[1].before, graph->parameters.items[1].after);
}

static void each_read_gets_the_cheapest_check(void **state) {
    static const struct {
        const char *read;
        int requirements;
        int sites;
    } READS[] = {
        {"x[i, N - 1 - i]", 0, 0},
        {"x[i / 2, (i + 1) % N]", 0, 0},
        {"x.zero[i - 1, ids[i]]", 0, 0},
        {"x[i, M] + x[M, i]", 1, 0},
        {"sum[k < M](x[i, k])", 1, 0},
        {"x[i, ids[i]]", 0, 1},
        {"x[M, ids[i]]", 1, 1},
        {"i > 0 ? x[i, M] : 0", 0, 1},
        {"sum[k < ids[i]](x[i, M])", 0, 1},
        {"sum[k < i](x[i, M])", 0, 1},
        {"other.clamp[i]", 0, 1},
    };
    Fixture *fixture = *state;
    for (int i = 0; i < COUNT_OF(READS); i++) {
        const Graph *graph =
            graph_of(fixture, arena_format(&fixture->arena,
                                           "graph g(x: f32[N, N], ids: i32[N], other: f32[M])"
                                           "    -> (y: f32[N]) { y[i] = %s }",
                                           READS[i].read));
        if (graph->requirements.count != READS[i].requirements ||
            graph->sites.count != READS[i].sites) {
            fail_msg("%s has %d requirements and %d sites", READS[i].read,
                     graph->requirements.count, graph->sites.count);
        }
    }
}

static void a_negative_size_is_checked_first(void **state) {
    const Graph *graph = graph_of(*state, "graph g(x: f32[N], M: dim) -> (y: f32) {"
                                          "    y = x[M]; _r = reshape(x, [M]); require M != 5;"
                                          "    _t[i < M - 2] = 0 }");
    static const char *const WORDS[] = {"negative", "require", "reshape", "out of range"};
    assert_int_equal(graph->requirements.count, COUNT_OF(WORDS));
    for (int i = 0; i < COUNT_OF(WORDS); i++) {
        assert_non_null(strstr(graph->requirements.items[i].message, WORDS[i]));
    }
}

static void a_host_call_is_a_node_and_keeps_its_checks(void **state) {
    const Graph *graph =
        graph_of(*state, "extern kernel show(x: f32[N], inout seen: i32, k: dim) -> (z: f32[k])"
                         "graph g(x: f32[N], M: dim) {"
                         "    t[i < M] = x[i]; seen = 0; _z = show(t, seen, 2 * N) }");
    const HostCall *host = LAST(graph->body)->host;
    assert_string_equal(host->name, "show");
    assert_int_equal(host->arguments.count, 4);
    const HostArgument *arguments = host->arguments.items;
    assert_true(arguments[0].before && !arguments[0].after);
    assert_true(arguments[1].before && arguments[1].after);
    assert_int_equal(arguments[2].before->type, TYPE_I64);
    assert_true(!arguments[3].before && arguments[3].after);
    assert_int_equal(graph->requirements.count, 1);
}

static const char TWO_GRAPHS[] = "graph a(x: f32[N], K: dim) -> (y: f32[N - K]) { y[i] = x[i] }"
                                 "graph b(x: f32[M]) {}";

static void dimensions_are_fixed_and_hinted_by_name(void **state) {
    Fixture *fixture = *state;
    fixture->options.only_graph = "a";
    PUSH(&fixture->arena, fixture->options.fixed, (DimensionValue){"K", 3});
    PUSH(&fixture->arena, fixture->options.hints, (DimensionValue){"N", 77});
    const Graph *graph = graph_of(fixture, TWO_GRAPHS);
    assert_int_equal(graph->dimensions.count, 1);
    assert_int_equal(graph->dimensions.items[0]->hint, 77);
    assert_true(poly_equals(graph->parameters.items[1].size, 3));
    assert_string_equal(tensor_type_string(&fixture->ir, LAST(graph->parameters).after),
                        "f32[N - 3]");

    PUSH(&fixture->arena, fixture->options.fixed, (DimensionValue){"N", 2});
    assert_non_null(strstr(try_source(fixture, TWO_GRAPHS), "negative (with K = 3, N = 2)"));
    LAST(fixture->options.fixed).name = "M";
    assert_non_null(strstr(try_source(fixture, TWO_GRAPHS), "no graph has a dimension 'M'"));
    fixture->options.only_graph = "c";
    assert_non_null(strstr(try_source(fixture, TWO_GRAPHS), "its graphs are: a, b"));
}

static void fixing_a_dimension_does_not_make_it_broadcast(void **state) {
    Fixture *fixture = *state;
    PUSH(&fixture->arena, fixture->options.fixed, (DimensionValue){"M", 1});
    assert_non_null(
        strstr(try_source(fixture, "graph g(a: f32[N], b: f32[M]) -> (y: f32[N]) { y = a + b }"),
               "cannot broadcast"));
}

static void colour_is_only_there_when_asked_for(void **state) {
    Fixture *fixture = *state;
    assert_null(strchr(try_source(fixture, "const A = B"), '\033'));
    fixture->diagnostics.in_colour = true;
    assert_non_null(strchr(try_source(fixture, "const A = B"), '\033'));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(renaming_makes_no_node),
        TEST(outputs_that_live_elsewhere_are_copied),
        TEST(each_read_gets_the_cheapest_check),
        TEST(a_negative_size_is_checked_first),
        TEST(a_host_call_is_a_node_and_keeps_its_checks),
        TEST(dimensions_are_fixed_and_hinted_by_name),
        TEST(fixing_a_dimension_does_not_make_it_broadcast),
        TEST(colour_is_only_there_when_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
