// Where memory lives, and how long the pools keep it.
#include "runtime/buffer.h"
#include "tests/unit/execution_fixture.h"

static const char SOURCE[] = "const k: f32[2] = [1, 2]\n"
                             "graph g(x: f32[N]) -> (y: f32[N]) { y[i] = x[i] * k[i % 2] }\n"
                             "graph other(inout x: f32) { x = x + 1 }";

static void run_small(Fixture *f) {
    float x[4] = {0};
    float y[4];
    assert_succeeds(f, RUN(f, dcg_tensor_f32(x, 4), dcg_tensor_f32(y, 4)));
}

static void the_strategy_places_buffers_constants_and_arguments(void **state) {
    static const struct {
        const char *strategy;
        bool is_mapped;
        bool copies_arguments[2]; // by whether the GPU's memory is unified
    } CASES[] = {
        {"default", false, {true, false}},        {"managed_memory", false, {true, false}},
        {"unified_memory", true, {false, false}}, {"shared_memory", true, {false, false}},
        {"balanced", false, {true, false}},       {"aggressive", false, {true, false}},
        {"private_memory", false, {true, true}},  {"discrete_gpu", false, {true, true}},
    };
    Fixture *f = *state;
    Device *gpu = use_mock_gpu(f);
    for (int is_unified = 0; is_unified < 2; is_unified++) {
        for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
            gpu->info.has_unified_memory = is_unified;
            restart(f, SOURCE, SETTINGS("execution.memory_strategy", CASES[i].strategy));
            dcg_buffer *buffer = create_buffer(f, 16);
            assert_int_equal(buffer->memory.mapped != NULL, CASES[i].is_mapped);
            assert_int_equal(f->module->constants.mapped != NULL, CASES[i].is_mapped);
            dcg_buffer_destroy(buffer);
            run_small(f);
            assert_int_equal(mock.launches[0].kernel == NULL,
                             CASES[i].copies_arguments[is_unified]);
        }
    }
}

static bool is_pooled(Fixture *f, uint64_t bytes) {
    dcg_buffer *buffer = create_buffer(f, bytes);
    uint64_t serial = buffer->memory.serial;
    dcg_buffer_destroy(buffer);
    buffer = create_buffer(f, bytes - 1);
    bool is_same = buffer->memory.serial == serial;
    assert_fails(f, dcg_buffer_write(buffer, bytes - 1, "", 1, &f->error), DCG_ERROR_ARGUMENT,
                 "do not fit");
    dcg_buffer_destroy(buffer);
    return is_same;
}

static void the_strategy_says_how_much_the_pool_keeps(void **state) {
    Fixture *f = *state;
    use_mock_gpu(f)->info.recommended_max_working_set_size = 400 << 20;
    for (int is_aggressive = 0; is_aggressive < 2; is_aggressive++) {
        restart(f, SOURCE,
                SETTINGS("execution.memory_strategy", is_aggressive ? "aggressive" : "balanced"));
        assert_true(is_pooled(f, 1000));
        assert_int_equal(is_pooled(f, 65 << 20), is_aggressive);
        assert_false(is_pooled(f, 201 << 20));
    }
}

static void the_pools_give_way_when_memory_runs_out(void **state) {
    Fixture *f = *state;
    use_mock_gpu(f);
    restart(f, SOURCE, DEFAULTS);
    dcg_buffer_destroy(create_buffer(f, 16));
    mock.requests_until_refusal = 1;
    dcg_buffer *buffer = create_buffer(f, 4096);
    assert_null(f->context->pools.buffers);
    dcg_buffer_destroy(buffer);
}

// Another graph's run is what notices the time.
static bool keeps_until(Fixture *f, int64_t time) {
    test_clock.now = time;
    float x = 0;
    assert_succeeds(f, dcg_run(dcg_module_graph(f->module, "other"),
                               (dcg_tensor[]){dcg_tensor_f32(&x)}, 1, &f->error));
    bool has_binding = f->graph->idle->first != NULL;
    assert_int_equal(f->context->pools.buffers != NULL, has_binding);
    assert_int_equal(f->context->scheduler.spare_count, has_binding);
    assert_null(f->context->scheduler.runners); // so little is not worth a thread
    return has_binding;
}

static void fill_pools(Fixture *f, const char *key, const char *value) {
    restart(f, SOURCE, SETTINGS(key, value, "execution.synchronization_mode", "synchronous"));
    test_clock.now = MS(1000);
    float x[4] = {0};
    float y[4];
    assert_succeeds(f, finish_run(f, SUBMIT(f, NULL, dcg_tensor_f32(x, 4), dcg_tensor_f32(y, 4))));
    dcg_buffer_destroy(create_buffer(f, 16));
}

static void idle_resources_go_after_the_interval(void **state) {
    Fixture *f = *state;
    fill_pools(f, "execution.enable_auto_cleanup", "true");
    assert_true(keeps_until(f, MS(301000) - 1));
    assert_false(keeps_until(f, MS(301000)));
    fill_pools(f, "execution.cleanup_interval", "2s");
    assert_true(keeps_until(f, MS(3000) - 1));
    assert_false(keeps_until(f, MS(3000)));
    fill_pools(f, "execution.enable_auto_cleanup", "false");
    assert_true(keeps_until(f, MS(100000000)));
    dcg_context_trim(f->context);
    assert_false(keeps_until(f, MS(100000000)));
}

static void much_idle_memory_goes_with_no_further_call(void **state) {
    Fixture *f = *state;
    use_mock_gpu(f);
    restart(f, SOURCE, SETTINGS("execution.cleanup_interval", "1ms"));
    int alive = mock.alive;
    dcg_buffer_destroy(create_buffer(f, 16 << 20));
    assert_int_equal(mock.alive, alive + 1);
    test_clock.now = MS(1);
    AWAIT(mock.alive == alive);
}

static void without_optimizations_nothing_is_batched_or_kept(void **state) {
    Fixture *f = *state;
    use_mock_gpu(f);
    for (int is_on = 0; is_on < 2; is_on++) {
        restart(f, SOURCE, SETTINGS("execution.enable_optimizations", is_on ? "true" : "false"));
        int alive = mock.alive;
        mock.submitted = mock.recorded = 0;
        run_small(f);
        run_small(f);
        assert_int_equal(mock.submitted, is_on ? 2 : 6);
        assert_int_equal(mock.recorded + mock.updated, is_on ? 1 : 6);
        assert_int_equal(mock.alive > alive, is_on);
        assert_int_equal(is_pooled(f, 1000), is_on);
        mock.updated = 0;
    }
}

static void without_optimizations_temporaries_share_no_memory(void **state) {
    Fixture *f = *state;
    assert_succeeds(f, dcg_compiler_set_level(f->options, 0, &f->error));
    int64_t peaks[2];
    for (int is_on = 0; is_on < 2; is_on++) {
        restart(f,
                "graph g(x: f32[N]) -> (y: f32[N]) { a = x + 1; b = a * a; c = b + 1; d = c * c; y "
                "= d + 1 }",
                SETTINGS("execution.enable_optimizations", is_on ? "true" : "false"));
        run_small(f);
        peaks[is_on] = f->context->metrics[METRIC_PEAK_BYTES];
    }
    assert_true(peaks[true] < peaks[false]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXECUTION_TEST(the_strategy_places_buffers_constants_and_arguments),
        EXECUTION_TEST(the_strategy_says_how_much_the_pool_keeps),
        EXECUTION_TEST(the_pools_give_way_when_memory_runs_out),
        EXECUTION_TEST(idle_resources_go_after_the_interval),
        EXECUTION_TEST(much_idle_memory_goes_with_no_further_call),
        EXECUTION_TEST(without_optimizations_nothing_is_batched_or_kept),
        EXECUTION_TEST(without_optimizations_temporaries_share_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
