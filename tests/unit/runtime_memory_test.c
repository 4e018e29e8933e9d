// Where memory lives, and how long the pools keep it.
#include "runtime/buffer.h"
#include "tests/unit/execution_fixture.h"

static const char SOURCE[] = "const k: f32[2] = [1, 2]\n"
                             "graph g(x: f32[N]) -> (y: f32[N]) { y[i] = x[i] * k[i % 2] }";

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

int main(void) {
    const struct CMUnitTest tests[] = {
        EXECUTION_TEST(the_strategy_places_buffers_constants_and_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
