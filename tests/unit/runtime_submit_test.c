// Submitted runs: the four ways that they complete, their order, and the limits on them.
#include "tests/unit/execution_fixture.h"

#include <poll.h>

#define MODE "execution.synchronization_mode"

static const char SOURCE[] =
    "extern kernel visit(tag: i32)\n"
    "graph append(inout x: i32[1], tag: i32) { visit(tag); x = x * 10 + tag }\n"
    "graph twice(x: i32[N], inout total: i32[N]) { total = total + 2 * x }";

#define APPEND(f, x, tag) SUBMIT(f, note_completion, dcg_tensor_i32(&(x), 1), dcg_scalar_i32(tag))

static struct {
    _Atomic(int) count;
    dcg_status status;
    bool has_error;
    pthread_t thread;
} completions;

static void note_completion(void *user_data, dcg_status status, const dcg_error *error) {
    (void)user_data;
    completions.status = status;
    completions.has_error = error && error->status == status;
    completions.thread = pthread_self();
    completions.count++;
}

static void start(Fixture *f, const char *const *settings) {
    restart(f, SOURCE, settings);
    completions.count = 0;
}

// A runner is started or woken before dcg_submit returns, so with none idle it is left waiting.
static bool is_held_back(const dcg_submission *submission) {
    Scheduler *scheduler = submission->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    bool is_held = submission->is_waiting && scheduler->idle_runners == 0;
    pthread_mutex_unlock(&scheduler->lock);
    return is_held;
}

static void a_synchronous_run_is_over_when_submit_returns(void **state) {
    Fixture *f = *state;
    start(f, SETTINGS(MODE, "synchronous"));
    visits.let_through = 1;
    int32_t x = 0;
    dcg_submission *run = APPEND(f, x, 1);
    assert_true(dcg_submission_has_ended(run) && x == 1 && completions.count == 1);
    assert_true(pthread_equal(visits.thread, pthread_self()));
    assert_null(f->context->scheduler.runners);
    assert_succeeds(f, finish_run(f, run));
}

static void an_asynchronous_run_calls_back_from_another_thread(void **state) {
    Fixture *f = *state;
    start(f, DEFAULTS);
    assert_int_equal(dcg_context_descriptor(f->context), -1);
    int32_t x = 0;
    dcg_submission *run = APPEND(f, x, 1);
    AWAIT(visits.arrivals == 1);
    assert_false(dcg_submission_has_ended(run));
    visits.let_through = 1;
    assert_succeeds(f, finish_run(f, run));
    assert_true(x == 1 && completions.count == 1 && !completions.has_error);
    assert_false(pthread_equal(completions.thread, pthread_self()));

    run = SUBMIT(f, note_completion, dcg_tensor_i32(&x, 1), dcg_scalar_f32(1));
    assert_fails(f, finish_run(f, run), DCG_ERROR_ARGUMENT, "'tag'");
    assert_true(completions.status == DCG_ERROR_ARGUMENT && completions.has_error);
    assert_int_equal(dcg_submit(f->graph, NULL, 0, note_completion, NULL, &run, NULL),
                     DCG_ERROR_ARGUMENT);
    assert_true(!run && completions.count == 2);
}

static void an_event_driven_run_is_delivered_where_it_is_polled(void **state) {
    Fixture *f = *state;
    start(f, SETTINGS(MODE, "event_driven"));
    struct pollfd event = {.fd = dcg_context_descriptor(f->context), .events = POLLIN};
    int32_t x = 0;
    dcg_submission_destroy(APPEND(f, x, 1));
    assert_int_equal(poll(&event, 1, 0), 0);
    visits.let_through = 2;
    assert_int_equal(poll(&event, 1, 60000), 1);
    assert_int_equal(completions.count, 0);
    dcg_context_deliver(f->context);
    assert_true(x == 1 && completions.count == 1);
    assert_true(pthread_equal(completions.thread, pthread_self()));
    assert_int_equal(poll(&event, 1, 0), 0);

    dcg_submission_destroy(APPEND(f, x, 2));
    restart(f, SOURCE,
            DEFAULTS); // destroying the module waits, and destroying the context delivers
    assert_true(x == 12 && completions.count == 2);
}

static void a_pipelined_run_uploads_while_the_one_before_computes(void **state) {
    Fixture *f = *state;
    use_mock_gpu(f);
    for (int is_pipelined = 0; is_pipelined < 2; is_pipelined++) {
        start(f, SETTINGS(MODE, is_pipelined ? "pipelined" : "asynchronous"));
        f->graph = dcg_module_graph(f->module, "twice");
        int32_t x[2] = {0};
        dcg_buffer *buffer = create_buffer(f, sizeof x);
        dcg_tensor total = dcg_tensor_in(buffer, 0, dcg_tensor_i32(NULL, 2));
        mock.is_shared = mock.is_stalled = true;
        mock.kernel_batches = mock.submitted = 0;
        dcg_submission *first = SUBMIT(f, NULL, dcg_tensor_i32(x, 2), total);
        AWAIT(mock.submitted == 1 + is_pipelined);
        dcg_submission *second = SUBMIT(f, NULL, dcg_tensor_i32(x, 2), total);
        AWAIT(is_pipelined ? mock.submitted >= 3 : is_held_back(second));
        int polls = mock.polls;
        AWAIT(mock.polls > polls + 100);
        assert_int_equal(mock.kernel_batches, 1);
        mock.is_stalled = false;
        assert_succeeds(f, finish_run(f, first));
        assert_succeeds(f, finish_run(f, second));
        assert_int_equal(mock.kernel_batches, 2);
        dcg_buffer_destroy(buffer);
    }
}

static void only_throughput_has_runs_side_by_side_and_only_independent_ones(void **state) {
    Fixture *f = *state;
    for (int is_throughput = 0; is_throughput < 2; is_throughput++) {
        start(f, SETTINGS("execution.strategy", is_throughput ? "throughput" : "balanced",
                          "compute.max_concurrent_executions", "4"));
        int32_t x[2] = {0};
        dcg_submission_destroy(APPEND(f, x[0], 1));
        dcg_submission *other = APPEND(f, x[1], 2);
        AWAIT(visits.arrivals == 1 + is_throughput);
        assert_int_equal(is_held_back(other), !is_throughput);
        dcg_submission *dependent = APPEND(f, x[0], 3);
        assert_true(is_held_back(dependent));
        visits.let_through = 3;
        assert_succeeds(f, finish_run(f, other));
        assert_succeeds(f, finish_run(f, dependent));
        assert_true(x[0] == 13 && x[1] == 2);
    }
}

static void a_waiting_run_is_cancelled_without_its_turn(void **state) {
    Fixture *f = *state;
    start(f, DEFAULTS);
    int32_t x = 0;
    dcg_submission *runs[] = {APPEND(f, x, 1), APPEND(f, x, 2), APPEND(f, x, 3), APPEND(f, x, 4)};
    AWAIT(visits.arrivals == 1);
    dcg_submission_cancel(runs[2]);
    assert_fails(f, finish_run(f, runs[2]), DCG_ERROR_CANCELLED, "'append' was cancelled");
    visits.let_through = 4;
    assert_succeeds(f, finish_run(f, runs[3]));
    dcg_submission_cancel(runs[0]); // too late
    assert_succeeds(f, finish_run(f, runs[0]));
    dcg_submission_destroy(runs[1]);
    assert_true(x == 124 && completions.count == 4);
}

// Gives null if it succeeds.
static void *run_plainly(void *graph) {
    int32_t x = 0;
    return dcg_run(graph, (dcg_tensor[]){dcg_tensor_i32(&x, 1), dcg_scalar_i32(1)}, 2, NULL) ? graph
                                                                                             : NULL;
}

static void runs_past_the_limit_wait(void **state) {
    static const struct {
        const char *setting;
        int limit;
    } CASES[] = {{"1", 1}, {"2", 2}, {"0", 3}};
    Fixture *f = *state;
    use_mock_gpu(f)->concurrent_runs = 3;
    mock.is_shared = true;
    for (int i = 0; i < 3; i++) {
        start(f, SETTINGS("compute.max_concurrent_executions", CASES[i].setting));
        visits.let_through = -1; // the mock's memory may read as 0
        pthread_t threads[4];
        for (int j = 0; j < 4; j++) {
            assert_int_equal(pthread_create(&threads[j], NULL, run_plainly, (void *)f->graph), 0);
        }
        AWAIT(visits.arrivals + f->module->device->gate.waiting == 4 &&
              visits.arrivals >= CASES[i].limit);
        assert_int_equal(visits.arrivals, CASES[i].limit);
        visits.let_through = 1;
        for (int j = 0; j < 4; j++) {
            void *failure = NULL;
            pthread_join(threads[j], &failure);
            assert_null(failure);
        }
    }
}

static int run_again(void *user_data, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    (void)arguments, (void)count, (void)error;
    return ++visits.arrivals < 3 && run_plainly(user_data);
}

static void a_host_functions_own_run_does_not_wait_for_its_caller(void **state) {
    Fixture *f = *state;
    start(f, SETTINGS("compute.max_concurrent_executions", "1"));
    test_clock.step = MS(100);
    assert_succeeds(
        f, dcg_context_register(f->context, "visit", run_again, (void *)f->graph, &f->error));
    assert_null(run_plainly((void *)f->graph));
    assert_int_equal(visits.arrivals, 3);
}

static void the_pool_keeps_as_many_events_as_it_may(void **state) {
    static const char *const SIZES[] = {"0", "1", "2"};
    Fixture *f = *state;
    for (int size = 0; size < 3; size++) {
        start(f, SETTINGS("execution.max_event_pool_size", SIZES[size]));
        int32_t x = 0;
        dcg_submission *runs[] = {APPEND(f, x, 0), APPEND(f, x, 0), APPEND(f, x, 0)};
        for (int i = 0; i < 3; i++) {
            assert_succeeds(f, finish_run(f, runs[i]));
        }
        assert_int_equal(f->context->scheduler.spare_count, size);
        dcg_submission *next = APPEND(f, x, 0);
        assert_true(size == 0 || next == runs[size - 1]);
        assert_succeeds(f, finish_run(f, next));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXECUTION_TEST(a_synchronous_run_is_over_when_submit_returns),
        EXECUTION_TEST(an_asynchronous_run_calls_back_from_another_thread),
        EXECUTION_TEST(an_event_driven_run_is_delivered_where_it_is_polled),
        EXECUTION_TEST(a_pipelined_run_uploads_while_the_one_before_computes),
        EXECUTION_TEST(only_throughput_has_runs_side_by_side_and_only_independent_ones),
        EXECUTION_TEST(a_waiting_run_is_cancelled_without_its_turn),
        EXECUTION_TEST(runs_past_the_limit_wait),
        EXECUTION_TEST(a_host_functions_own_run_does_not_wait_for_its_caller),
        EXECUTION_TEST(the_pool_keeps_as_many_events_as_it_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
