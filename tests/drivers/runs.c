// Runs whose arguments are on the host.
#include "tests/drivers/suite.h"

#include <pthread.h>

static void centre(Fixture *f, const int32_t *x, int count, int32_t gain, int32_t *y) {
    memset(y, 0, (size_t)count * sizeof *y);
    assert_succeeds(
        f, RUN(f, dcg_tensor_i32(x, count), dcg_scalar_i32(gain), dcg_tensor_i32(y, count)));
    assert_centred(x, count, gain, y);
}

void a_replay_follows_each_change(void **state) {
    Fixture *f = use_graph(state, "centre");
    int32_t x[2][COUNT];
    int32_t y[2][COUNT];
    fill_with_steps(x[0], COUNT, 7);
    fill_with_steps(x[1], COUNT, 11);
    centre(f, x[0], COUNT - 300, 2, y[0]);
    centre(f, x[0], COUNT - 300, 2, y[0]);
    centre(f, x[1], COUNT - 300, 2, y[1]); // the pointers
    centre(f, x[1], COUNT - 300, 5, y[1]); // the scalar
    centre(f, x[1], COUNT - 301, 5, y[1]); // the size, by too little to move anything
    centre(f, x[1], COUNT, 5, y[1]);       // and by enough to need more memory
    centre(f, x[1], 3, 5, y[1]);
    centre(f, x[0], COUNT - 300, 2, y[0]);
}

void a_repeated_run_allocates_nothing(void **state) {
    int32_t x[COUNT];
    int32_t y[COUNT];
    size_t before = 0;
    for (int run = 0; run < 3; run++) {
        before = run <= 1 ? allocation_count() : before;
        fill_with_steps(x, COUNT, 7);
        centre(use_graph(state, "centre"), x, COUNT, run, y);
        Fixture *f = use_graph(state, "rotate");
        assert_succeeds(f, RUN(f, dcg_tensor_i32(x, 5), dcg_dim(301)));
        use_graph(state, "halve");
        assert_succeeds(f, RUN(f, dcg_tensor_i32(x, 5), dcg_tensor_i32(y)));
    }
    assert_int_not_equal(before, 0);
    assert_int_equal(allocation_count(), before);
}

void empty_and_odd_tensors_run(void **state) {
    Fixture *f = use_graph(state, "centre");
    assert_succeeds(f, RUN(f, dcg_tensor_i32(NULL, 0), dcg_scalar_i32(1), dcg_tensor_i32(NULL, 0)));
    use_graph(state, "bump");
    uint8_t bytes[] = {1, 2, 3, 4, 5};
    assert_succeeds(f, RUN(f, dcg_tensor_u8(bytes + 1, 3)));
    assert_memory_equal(bytes, ((uint8_t[]){1, 3, 4, 5, 5}), sizeof bytes);
}

// The longest takes several batches, and an odd number of passes ends in the spare buffer.
void passes_see_their_counters_and_swaps(void **state) {
    enum { LENGTH = 37 };
    Fixture *f = use_graph(state, "rotate");
    static const int PASSES[] = {0, 1, 2, 3, 3, 777, 777, 2};
    for (size_t run = 0; run < sizeof PASSES / sizeof *PASSES; run++) {
        int passes = PASSES[run];
        int32_t u[LENGTH];
        fill_with_steps(u, LENGTH, 1);
        assert_succeeds(f, RUN(f, dcg_tensor_i32(u, LENGTH), dcg_dim(passes)));
        for (int i = 0; i < LENGTH; i++) {
            assert_int_equal(u[i], ((i + passes) % LENGTH) + (passes * (passes - 1) / 2));
        }
    }
}

void until_ends_a_loop(void **state) {
    Fixture *f = use_graph(state, "halve");
    for (int bits = 1; bits < 30; bits += 7) {
        int32_t u[] = {1, 1 << (bits - 1), 0};
        int32_t passes = -1;
        assert_succeeds(f, RUN(f, dcg_tensor_i32(u, 3), dcg_tensor_i32(&passes)));
        assert_int_equal(passes, bits);
        assert_memory_equal(u, (int32_t[3]){0}, sizeof u);
    }
}

static int visit(void *unused, const dcg_tensor *arguments, size_t count, dcg_error *error) {
    (void)unused, (void)count, (void)error;
    const int32_t *seen = arguments[0].data;
    for (int64_t i = 0; i < arguments[0].shape[0]; i++) {
        *(int32_t *)arguments[1].data += seen[i];
        ((int32_t *)arguments[2].data)[i] = 2 * seen[i];
    }
    return 0;
}

void host_functions_see_and_change_tensors(void **state) {
    Fixture *f = use_graph(state, "call");
    assert_succeeds(f, dcg_context_register(f->context, "visit", visit, NULL, &f->error));
    int32_t x[] = {1, 2, 3};
    for (int run = 0; run < 2; run++) {
        int32_t tally = run;
        int32_t y[3] = {0};
        assert_succeeds(f,
                        RUN(f, dcg_tensor_i32(x, 3), dcg_tensor_i32(&tally), dcg_tensor_i32(y, 3)));
        assert_memory_equal(y, ((int32_t[]){10, 14, 18}), sizeof y);
        assert_int_equal(tally, (((run + 2 + 3 + 4) * 10) + 5 + 7 + 9) * 10);
    }
}

typedef struct {
    const dcg_graph *graph;
    int32_t gain;
    int failures;
    int32_t x[COUNT];
    int32_t y[COUNT];
} Caller;

static void *centre_repeatedly(void *argument) {
    Caller *caller = argument;
    for (int count = COUNT - 9; count <= COUNT; count++) {
        dcg_tensor arguments[] = {dcg_tensor_i32(caller->x, count), dcg_scalar_i32(caller->gain),
                                  dcg_tensor_i32(caller->y, count)};
        caller->failures += dcg_run(caller->graph, arguments, 3, NULL) != DCG_OK;
    }
    return NULL;
}

void threads_share_a_graph(void **state) {
    enum { CALLERS = 3 };
    Fixture *f = use_graph(state, "centre");
    Caller callers[CALLERS];
    pthread_t threads[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        callers[i] = (Caller){.graph = f->graph, .gain = i};
        fill_with_steps(callers[i].x, COUNT, i + 2);
        assert_int_equal(pthread_create(&threads[i], NULL, centre_repeatedly, &callers[i]), 0);
    }
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < CALLERS; i++) {
        assert_int_equal(callers[i].failures, 0);
        assert_centred(callers[i].x, COUNT, i, callers[i].y);
    }
}

void submitted_runs_follow_each_other_and_allocate_nothing(void **state) {
    enum { CHAIN = 3 };
    Fixture *f = use_graph(state, "bump");
    uint8_t x[5] = {0};
    dcg_tensor argument = dcg_tensor_u8(x, 5);
    size_t before = 0;
    for (int round = 0; round < 2; round++) {
        before = allocation_count();
        dcg_submission *runs[CHAIN];
        for (int i = 0; i < CHAIN; i++) {
            assert_succeeds(f, dcg_submit(f->graph, &argument, 1, NULL, NULL, &runs[i], &f->error));
        }
        for (int i = 0; i < CHAIN; i++) {
            assert_succeeds(f, dcg_submission_wait(runs[i], &f->error));
            dcg_submission_destroy(runs[i]);
        }
    }
    assert_int_equal(allocation_count(), before);
    assert_int_equal(x[4], 2 * CHAIN);
}
