// A context outlasts what its application may do to it: destroy a busy module, refuse memory, fork.
#include "tests/unit/execution_fixture.h"

#define CHECKING "compute.enable_production_debugging"

static const char SOURCE[] =
    "extern kernel visit(tag: i32)\n"
    "graph append(inout x: i32[1], tag: i32) { visit(tag); x = x * 10 + tag }\n"
    "graph waves(inout y: f32[N]) { y = sin(y) }";

// The pause only makes it likely that the module is being destroyed; the test holds either way.
static void *let_visits_through(void *unused) {
    dcgrt_nap(MS(50));
    visits.let_through = 2;
    return unused;
}

static void destroying_a_checked_module_waits_for_both_halves_of_its_runs(void **state) {
    Fixture *f = *state;
    dcg_compiler_set_cross_checking(f->options, true);
    restart(f, SOURCE, SETTINGS(CHECKING, "true"));
    int32_t x = 0;
    dcg_submission *running = SUBMIT(f, NULL, dcg_tensor_i32(&x, 1), dcg_scalar_i32(1));
    dcg_submission *waiting = SUBMIT(f, NULL, dcg_tensor_i32(&x, 1), dcg_scalar_i32(2));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, let_visits_through, NULL), 0);
    dcg_module_destroy(f->module);
    f->module = NULL;
    pthread_join(thread, NULL);
    assert_succeeds(f, finish_run(f, running));
    assert_succeeds(f, finish_run(f, waiting));
    assert_int_equal(x, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXECUTION_TEST(destroying_a_checked_module_waits_for_both_halves_of_its_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
