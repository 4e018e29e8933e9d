// Timeouts and cancellation. Left alone, each long run here would take hours or more.
#include "tests/unit/execution_fixture.h"

#define TIMEOUT "compute.execution_timeout_ms"

static const char SOURCE[] =
    "extern kernel visit(tag: i32)\n"
    "graph one_kernel(inout y: f32[N], n: dim) { y[i] = sum[j < n](sin(f32(i + j))) }\n"
    "graph many_passes(inout y: f32[N], n: dim) { repeat n { y[i] = y.wrap[i + 1] + 1 } }\n"
    "graph own_passes(inout y: f32[N], n: dim) { repeat n { y = y * 0.5 + 1 } }\n"
    "graph never_done(inout y: f32[N], n: dim) { repeat n { y = y + 1 } until sum[i](y[i]) < 0 }\n"
    "graph host_calls(inout y: f32[N], n: dim) { repeat n { visit(0) } }";

static const struct {
    const char *graph;
    int64_t length;
    int64_t n;
} LONG_RUNS[] = {
    {"one_kernel", 1 << 22, 1 << 18},     {"many_passes", 16, INT64_C(1) << 40},
    {"many_passes", 0, INT64_C(1) << 40}, {"own_passes", 16, INT64_C(1) << 40},
    {"never_done", 16, INT64_C(1) << 40}, {"host_calls", 16, INT64_C(1) << 40},
};

enum { LONG_RUN_COUNT = sizeof LONG_RUNS / sizeof *LONG_RUNS };

static float y[1 << 22];

#define LONG_RUN(i) dcg_tensor_f32(y, LONG_RUNS[i].length), dcg_dim(LONG_RUNS[i].n)

static dcg_status run_briefly(Fixture *f) {
    f->graph = dcg_module_graph(f->module, "many_passes");
    return RUN(f, dcg_tensor_f32(y, 2), dcg_dim(3));
}

static void assert_usable(Fixture *f) {
    test_clock.step = 0;
    y[0] = y[1] = 1;
    assert_succeeds(f, run_briefly(f));
    assert_floats(y, 4, 4);
}

static void a_timeout_stops_any_long_run(void **state) {
    Fixture *f = *state;
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        restart(f, SOURCE, SETTINGS(TIMEOUT, "50", "compute.threads", is_shared ? "4" : "1"));
        for (int i = 0; i < LONG_RUN_COUNT; i++) {
            f->graph = dcg_module_graph(f->module, LONG_RUNS[i].graph);
            test_clock.now = MS(1000) * i;
            test_clock.step = MS(10);
            assert_fails(f, RUN(f, LONG_RUN(i)), DCG_ERROR_TIMEOUT, "timed out after 50 ms");
            assert_in_range(test_clock.now - (MS(1000) * i), MS(50), MS(200));
            assert_usable(f);
        }
    }
}

static void cancelling_stops_any_long_run(void **state) {
    Fixture *f = *state;
    restart(f, SOURCE, SETTINGS(TIMEOUT, "0", "execution.enable_auto_cleanup", "false"));
    for (int i = 0; i < LONG_RUN_COUNT; i++) {
        f->graph = dcg_module_graph(f->module, LONG_RUNS[i].graph);
        test_clock.now = 0;
        test_clock.step = MS(100000); // each is past the default timeout
        dcg_submission *run = SUBMIT(f, NULL, LONG_RUN(i));
        AWAIT(test_clock.now > 6 * test_clock.step || dcg_submission_has_ended(run));
        dcg_submission_cancel(run);
        assert_fails(f, finish_run(f, run), DCG_ERROR_CANCELLED, LONG_RUNS[i].graph);
        assert_usable(f);
    }
}

static void waiting_for_room_counts_towards_the_timeout(void **state) {
    Fixture *f = *state;
    restart(f, SOURCE, SETTINGS(TIMEOUT, "50", "compute.max_concurrent_executions", "1"));
    f->graph = dcg_module_graph(f->module, "host_calls");
    visits.let_through = -1;
    dcg_submission *first = SUBMIT(f, NULL, dcg_tensor_f32(y + 2, 2), dcg_dim(1));
    AWAIT(visits.arrivals == 1);
    test_clock.step = MS(10);
    assert_fails(f, run_briefly(f), DCG_ERROR_TIMEOUT, "many_passes");
    visits.let_through = 0;
    assert_fails(f, finish_run(f, first), DCG_ERROR_TIMEOUT, "host_calls");
    assert_usable(f);
}

static void *destroy_buffer(void *buffer) {
    dcg_buffer_destroy(buffer);
    mock.misuses += mock.is_stalled;
    return NULL;
}

static void a_gpus_memory_is_kept_until_its_dispatch_ends(void **state) {
    Fixture *f = *state;
    use_mock_gpu(f);
    restart(f, SOURCE, SETTINGS(TIMEOUT, "50"));
    dcg_buffer *buffer = create_buffer(f, 16);
    mock.is_stalled = true;
    test_clock.step = MS(10);
    assert_fails(f, run_briefly(f), DCG_ERROR_TIMEOUT, "timed out");
    int alive = mock.alive;
    dcg_context_trim(f->context);
    assert_fails(f, run_briefly(f), DCG_ERROR_TIMEOUT, "timed out");
    assert_true(mock.alive == alive && mock.kernel_batches == 1);

    mock.is_stalled = false;
    test_clock.step = 0;
    assert_succeeds(f, run_briefly(f));
    assert_int_equal(mock.alive, alive); // it has the first run's memory

    mock.is_stalled = true;
    int polls = mock.polls;
    dcg_submission *run =
        SUBMIT(f, NULL, dcg_tensor_in(buffer, 0, dcg_tensor_f32(NULL, 4)), dcg_dim(2));
    AWAIT(mock.polls > polls);
    dcg_submission_cancel(run);
    assert_fails(f, finish_run(f, run), DCG_ERROR_CANCELLED, "cancelled");
    pthread_t thread;
    polls = mock.polls;
    assert_int_equal(pthread_create(&thread, NULL, destroy_buffer, buffer), 0);
    AWAIT(mock.polls > polls);
    mock.is_stalled = false;
    pthread_join(thread, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXECUTION_TEST(a_timeout_stops_any_long_run),
        EXECUTION_TEST(cancelling_stops_any_long_run),
        EXECUTION_TEST(waiting_for_room_counts_towards_the_timeout),
        EXECUTION_TEST(a_gpus_memory_is_kept_until_its_dispatch_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
