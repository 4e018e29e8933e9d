// Compiling a string in one call, and null arguments to all of libdcg.
#include "tests/unit/runtime_fixture.h"

static const char TWICE[] = "graph twice(x: f32[N]) -> (y: f32[N]) { y = 2 * x }";

static void a_string_is_compiled_for_this_machine_alone(void **state) {
    Fixture *f = *state;
    assert_succeeds(f, dcg_module_compile(f->context, TWICE, NULL, &f->module, &f->error));
    assert_int_equal(dcg_module_describe(f->module)->variant_count, 1);
    f->graph = dcg_module_graph(f->module, "twice");
    float x[] = {1, 2};
    float y[2];
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 2), dcg_tensor_f32(y, 2)));
    assert_floats(y, 2, 4);
}

static void the_options_target_comes_first(void **state) {
    Fixture *f = *state;
    assert_succeeds(f, dcg_compiler_add_backend(f->options, "metal", &f->error));
    assert_succeeds(f, dcg_compiler_add_backend(f->options, "cpu", &f->error));
    assert_succeeds(f, dcg_module_compile(NULL, TWICE, f->options, &f->module, &f->error));
    assert_int_equal(dcg_module_describe(f->module)->variant_count, 2);
}

static void an_error_has_its_line_and_no_colour(void **state) {
    Fixture *f = *state;
    dcg_compiler_set_color(f->options, true);
    const char *text = "graph g(x: f32[N]) -> (y: f32[N]) {\n    y = z\n}";
    assert_fails(f, dcg_module_compile(f->context, text, f->options, &f->module, &f->error),
                 DCG_ERROR_SOURCE, "y = z");
    assert_ptr_equal(strstr(f->error.message, "<text>:2:9: error: "), f->error.message);
    assert_int_not_equal(f->error.message[strlen(f->error.message) - 1], '\n');
    assert_int_equal(f->error.line, 2);
    assert_null(f->module);

    assert_int_equal(dcg_module_compile(f->context, "", NULL, &f->module, &f->error),
                     DCG_ERROR_SOURCE);
    assert_ptr_equal(strstr(f->error.message, "'<text>' declares no graph"), f->error.message);
    assert_int_equal(f->error.line, 0);
}

#define REFUSES(function, ...)                                                                     \
    assert_fails(f, function(__VA_ARGS__, &f->error), DCG_ERROR_ARGUMENT,                          \
                 #function " was given a null")

static void setters_refuse_null(void **state) {
    Fixture *f = *state;
    REFUSES(dcg_compiler_options_create, NULL);
    REFUSES(dcg_compiler_set_level, NULL, 1);
    REFUSES(dcg_compiler_set_threads, NULL, 1);
    REFUSES(dcg_compiler_set_timeout, NULL, 1);
    REFUSES(dcg_compiler_set_cache, NULL, "folder", 1);
    REFUSES(dcg_compiler_register, f->options, "name", NULL, NULL);
    REFUSES(dcg_compiler_add_device, f->options, NULL);
    dcg_compiler_set_color(NULL, true);
    dcg_compiler_allow_tf32(NULL, true);
    dcg_compiler_set_cross_checking(NULL, true);
    for (int has_options = 0; has_options < 2; has_options++) {
        dcg_compiler_options *options = has_options ? f->options : NULL;
        const char *name = has_options ? NULL : "name";
        REFUSES(dcg_compiler_set_platform, options, name);
        REFUSES(dcg_compiler_set_graph, options, name);
        REFUSES(dcg_compiler_fix_dimension, options, name, 1);
        REFUSES(dcg_compiler_hint_dimension, options, name, 1);
        REFUSES(dcg_compiler_add_backend, options, name);
        REFUSES(dcg_compiler_add_cpu, options, name);
        REFUSES(dcg_compiler_add_profile, options, name);
    }
}

static void assert_call_refused(dcg_status status, dcg_output **output, const char *words) {
    assert_int_equal(status, DCG_ERROR_ARGUMENT);
    assert_non_null(strstr(dcg_output_diagnostics(*output), words));
    dcg_output_destroy(*output);
}

static void calls_refuse_null(void **state) {
    Fixture *f = *state;
    dcg_source *source = NULL;
    dcg_output *output = NULL;
    REFUSES(dcg_source_load, NULL, &source);
    REFUSES(dcg_source_load, "path", NULL);
    REFUSES(dcg_source_create, NULL, "", 0, &source);
    REFUSES(dcg_source_create, "path", NULL, 1, &source);
    REFUSES(dcg_source_create, "path", "", 0, NULL);
    REFUSES(dcg_compile_text, NULL, NULL, NULL, &output);
    REFUSES(dcg_compile_text, TWICE, NULL, NULL, NULL);

    assert_succeeds(f, dcg_source_create("path", TWICE, strlen(TWICE), &source, &f->error));
    assert_int_equal(dcg_compile(source, NULL, NULL), DCG_ERROR_ARGUMENT);
    assert_call_refused(dcg_check(NULL, NULL, &output), &output, "null source");
    assert_call_refused(dcg_compile(NULL, NULL, &output), &output, "null source");
    assert_call_refused(dcg_report(NULL, NULL, &output), &output, "null source");
    assert_call_refused(dcg_emit(source, NULL, NULL, &output), &output, "null form");
    assert_call_refused(dcg_interpret(source, NULL, NULL, 2, &output), &output, "null list");
    dcg_source_destroy(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_string_is_compiled_for_this_machine_alone),
        FIXTURE_TEST(the_options_target_comes_first),
        FIXTURE_TEST(an_error_has_its_line_and_no_colour),
        FIXTURE_TEST(setters_refuse_null),
        FIXTURE_TEST(calls_refuse_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
