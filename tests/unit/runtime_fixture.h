// Compiles a string and loads it, for the tests of the runtime's public API.
#pragma once

#include <dcg/compiler.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Each test's state.
typedef struct {
    dcg_context *context; // with four threads, however many cores there are
    dcg_compiler_options *options;
    dcg_output *compiled;
    dcg_module *module;
    const dcg_graph *graph; // the module's first
    dcg_error error;
} Fixture;

static inline int create_fixture(void **state) {
    Fixture *f = calloc(1, sizeof *f);
    *state = f;
    dcg_options *options = NULL;
    bool has_failed = !f || dcg_options_create(&options, NULL) ||
                      dcg_options_set(options, "compute.threads", "4", NULL) ||
                      dcg_context_create(options, &f->context, NULL) ||
                      dcg_compiler_options_create(&f->options, NULL) ||
                      dcg_compiler_add_cpu(f->options, "native", NULL);
    dcg_options_destroy(options);
    return has_failed ? -1 : 0;
}

static inline int destroy_fixture(void **state) {
    Fixture *f = *state;
    dcg_module_destroy(f->module);
    dcg_output_destroy(f->compiled);
    dcg_compiler_options_destroy(f->options);
    dcg_context_destroy(f->context);
    free(f);
    return 0;
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, create_fixture, destroy_fixture)

static inline dcg_output *compile_as(const Fixture *f, const char *path, const char *text) {
    dcg_source *source = NULL;
    dcg_output *output = NULL;
    assert_int_equal(dcg_source_create(path, text, strlen(text), &source, NULL), DCG_OK);
    if (dcg_compile(source, f->options, &output) != DCG_OK) {
        fail_msg("%s", dcg_output_diagnostics(output));
    }
    dcg_source_destroy(source);
    return output;
}

static inline void assert_succeeds(const Fixture *f, dcg_status status) {
    if (status != DCG_OK) {
        fail_msg("%s", f->error.message);
    }
}

static inline void assert_fails(const Fixture *f, dcg_status status, dcg_status wanted,
                                const char *words) {
    assert_int_not_equal(status, DCG_OK);
    if (status != wanted || f->error.status != wanted || !strstr(f->error.message, words)) {
        fail_msg("wanted status %d and \"%s\", but got %d and:\n%s", wanted, words, status,
                 f->error.message);
    }
}

static inline void load_source(Fixture *f, const char *text) {
    f->compiled = compile_as(f, "some/folder/test.dcg", text);
    assert_succeeds(f, dcg_module_load_memory(f->context, dcg_output_data(f->compiled),
                                              dcg_output_size(f->compiled), &f->module, &f->error));
    f->graph = dcg_module_graph_at(f->module, 0);
}

#define RUN(f, ...)                                                                                \
    dcg_run((f)->graph, (dcg_tensor[]){__VA_ARGS__},                                               \
            sizeof((dcg_tensor[]){__VA_ARGS__}) / sizeof(dcg_tensor), &(f)->error)

#define assert_floats(actual, ...)                                                                 \
    assert_memory_equal(actual, ((float[]){__VA_ARGS__}), sizeof((float[]){__VA_ARGS__}))
