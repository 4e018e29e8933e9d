// Gives a test the graph that some source text translates to.
#pragma once

#include "frontend/frontend.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

// A cmocka fixture whose state is an Ir.
static inline int open_ir(void **state) {
    Arena *arena = test_calloc(1, sizeof *arena);
    Ir *ir = NEW(arena, Ir);
    ir->arena = arena;
    *state = ir;
    return 0;
}

static inline int close_ir(void **state) {
    Arena *arena = ((Ir *)*state)->arena;
    arena_release(arena);
    test_free(arena);
    return 0;
}

#define IR_TEST(test) cmocka_unit_test_setup_teardown(test, open_ir, close_ir)

static inline Graph *graph_of(Ir *ir, const char *text) {
    Source *source = NEW(ir->arena, Source);
    *source = (Source){.path = "test.dcg", .text = text, .size = strlen(text)};
    Diagnostics diagnostics = {.text = {.arena = ir->arena}};
    Program program = {0};
    translate_source(ir, source, &(FrontendOptions){0}, &diagnostics, &program, &(Paths){0});
    assert_string_equal(diagnostics.error_count ? text_string(&diagnostics.text) : "", "");
    return program.items[0];
}

static inline void assert_mentions(const char *text, const char *words) {
    if (!text || !strstr(text, words)) {
        fail_msg("no \"%s\" in: %s", words, text ? text : "(nothing)");
    }
}
