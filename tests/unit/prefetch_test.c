// The prefetcher fetches what is about to be read and little else, and says so truthfully.
#include "formats/stored_array.h"
#include "tests/unit/prefetch_fixture.h"

#include <sys/wait.h>

#define WINDOW (64 * KIB)
#define START_PLAINLY(f) START(f, "compute.threads", "1")

static const char TOTAL[] = "graph total(x: u8[N]) -> (y: i32) { y = sum[i](i32(x[i])) }";

static void run_window(Fixture *f, const char *start, int64_t bytes) {
    int32_t y = 0;
    assert_succeeds(f, RUN(f, dcg_tensor_u8((const uint8_t *)start, bytes), dcg_tensor_i32(&y)));
    let_requests_be_made(f);
}

static void assert_account(Fixture *f, int64_t hit, int64_t wasted, int64_t pending) {
    dcg_prefetch_statistics statistics = statistics_of(f);
    assert_int_equal(statistics.hit_bytes, hit);
    assert_int_equal(statistics.wasted_bytes, wasted);
    assert_int_equal(statistics.pending_bytes, pending);
    assert_int_equal(hit + wasted + pending + statistics.planned_bytes, all_fetched_bytes());
}

// ---- Observed accesses

static void strided_runs_are_fetched_without_their_gaps(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    load_source(f, TOTAL);
    for (int i = 0; i < 20; i++) {
        assert_int_equal(fetched_bytes(4 * WINDOW * i, WINDOW), i < 3 ? 0 : WINDOW);
        run_window(f, disk.file + 4 * WINDOW * i, WINDOW);
    }
    assert_account(f, 17 * WINDOW, 0, 2 * WINDOW);
    assert_int_equal(statistics_of(f).strided_accesses, 18);
}

static void windows_of_any_lengths_are_sequential(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    int64_t offset = 0;
    for (int i = 0; i < 30; i++) {
        int64_t bytes = WINDOW + (i % 3) * 8 * KIB;
        assert_int_equal(fetched_bytes(offset, bytes), i < 3 ? 0 : bytes);
        offset = read_windows(f, offset, bytes, bytes, 1);
    }
    assert_int_equal(statistics_of(f).sequential_accesses, 28);
    assert_int_equal(statistics_of(f).wasted_bytes, 0);
}

static void backward_and_overlapping_windows_are_fetched_once(void **state) {
    static const int64_t STRIDES[] = {-WINDOW, -3 * WINDOW, WINDOW / 2, -WINDOW / 2};
    Fixture *f = *state;
    for (size_t i = 0; i < sizeof STRIDES / sizeof *STRIDES; i++) {
        START_PLAINLY(f);
        int64_t next = read_windows(f, 32 * MIB, WINDOW, STRIDES[i], 9);
        int64_t fresh = llabs(STRIDES[i]) < WINDOW ? WINDOW / 2 : WINDOW;
        assert_int_equal(fetched_bytes(next, WINDOW), WINDOW);
        assert_account(f, 6 * fresh, 0, 2 * fresh);
    }
}

static void small_rows_are_fetched_many_at_a_time(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    read_windows(f, 0, 64, 64, 640);
    assert_in_range(statistics_of(f).requests, 10, 11);
    assert_int_equal(statistics_of(f).hit_bytes, 637 * 64);
}

static void short_gaps_are_read_through_and_counted_as_waste(void **state) {
    Fixture *f = *state;
    for (int direction = -1; direction <= 1; direction += 2) {
        START_PLAINLY(f);
        read_windows(f, 32 * MIB, WINDOW / 4, direction * WINDOW, 9);
        assert_account(f, 6 * WINDOW / 4, 18 * WINDOW / 4, 2 * WINDOW);
    }
}

static void it_backs_off_from_random_access_and_counts_the_waste(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    read_windows(f, 0, WINDOW, 4 * WINDOW, 5);
    read_randomly(f, 10);
    int looks = disk.looks;
    assert_account(f, 2 * WINDOW, all_fetched_bytes() - 2 * WINDOW, 0);
    dcg_prefetch_statistics before = statistics_of(f);
    assert_true(before.wasted_bytes >= 2 * WINDOW);
    read_randomly(f, 200);
    assert_int_equal(statistics_of(f).requests, before.requests);
    assert_int_equal(statistics_of(f).random_accesses, before.random_accesses + 200);
    assert_int_equal(disk.looks, looks);
}

static void data_in_memory_is_seldom_looked_at_until_it_turns_cold(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    set_blocks(BLOCK_IN_MEMORY);
    int64_t next = read_windows(f, 0, WINDOW, WINDOW, 640);
    assert_in_range(disk.looks, 1, 16);
    assert_int_equal(statistics_of(f).requests, 0);
    assert_false(f->context->prefetcher->thread_process);
    set_blocks(BLOCK_ON_DISK);
    next = read_windows(f, next, WINDOW, WINDOW, 64);
    assert_int_equal(fetched_bytes(next, WINDOW), WINDOW);
}

static void a_file_whose_state_is_hidden_is_fetched_while_the_disk_is_busy(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    disk.hides_state = true;
    for (int64_t offset = 0; offset < 30 * WINDOW; offset += WINDOW) {
        hint(f, DCG_HINT_READING, offset, WINDOW);
        disk.reads += fetched_bytes(offset, WINDOW) == 0; // the reader's own fault
    }
    assert_int_equal(statistics_of(f).hit_bytes, 25 * WINDOW);
}

static void memory_that_was_never_touched_is_soon_left_alone(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    disk.is_anonymous = true;
    read_windows(f, 0, WINDOW, WINDOW, 500);
    assert_in_range(statistics_of(f).requests, 1, 8);
}

static void tiny_and_repeated_runs_are_not_watched(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    load_source(f, TOTAL);
    for (int i = 0; i < 10; i++) {
        run_window(f, disk.file + i * KIB, KIB);
    }
    assert_int_equal(statistics_of(f).patterns, 0);
    for (int i = 0; i < 10; i++) {
        run_window(f, disk.file, MIB);
    }
    assert_int_equal(statistics_of(f).requests, 1);
}

// ---- The plan

static void the_plan_fetches_arguments_in_the_order_of_their_use(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    assert_succeeds(f, dcg_compiler_set_level(f->options, 0, &f->error));
    load_source(f, "graph g(late: u8[N], early: u8[N]) -> (y: i32) {\n"
                   "    first = sum[i](i32(early[i]))\n"
                   "    y = sum[i](i32(late[i]) * first)\n"
                   "}");
    int32_t y = 0;
    const uint8_t *file = (const uint8_t *)disk.file;
    assert_succeeds(f, RUN(f, dcg_tensor_u8(file, 2 * MIB), dcg_tensor_u8(file + 8 * MIB, 2 * MIB),
                           dcg_tensor_i32(&y)));
    let_requests_be_made(f);
    assert_int_equal(disk.first_asked, 8 * MIB);
    assert_int_equal(statistics_of(f).planned_bytes, 4 * MIB);
    assert_account(f, 0, 0, 0);
}

static void the_plan_spares_a_table_that_is_only_looked_up(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    load_source(f, "graph g(table: u8[N], keys: i32[K]) -> (y: u8[K]) { y[k] = table[keys[k]] }");
    int32_t keys[4] = {0};
    uint8_t y[4];
    assert_succeeds(f, RUN(f, dcg_tensor_u8((const uint8_t *)disk.file, FILE_BYTES),
                           dcg_tensor_i32(keys, 4), dcg_tensor_u8(y, 4)));
    let_requests_be_made(f);
    assert_int_equal(all_fetched_bytes(), 0);
}

static void the_plan_fetches_a_mapped_modules_constants_once(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    char path[] = "/tmp/dcg-prefetch-XXXXXX.npy";
    FILE *file = fdopen(mkstemps(path, strlen(".npy")), "wb");
    bool is_written =
        file && write_npy(file, &(StoredArray){ELEMENT_U8, 1, {MIB}, .data = disk.file});
    assert_true(file && fclose(file) == 0 && is_written);
    char text[200];
    snprintf(text, sizeof text,
             "const W = load(\"%s\")\ngraph g(x: u8) -> (y: u8) { y = max[i](W[i] ^ x) }", path);
    f->compiled = compile_as(f, "test.dcg", text);
    unlink(path);
    size_t size = dcg_output_size(f->compiled);
    memcpy(disk.file, dcg_output_data(f->compiled), size);
    assert_succeeds(f,
                    dcg_module_load_in_place(f->context, disk.file, size, &f->module, &f->error));
    f->graph = dcg_module_graph_at(f->module, 0);
    for (int run = 0; run < 2; run++) {
        set_blocks(BLOCK_ON_DISK);
        assert_succeeds(f, RUN(f, dcg_scalar_u8(1), dcg_tensor_u8(&(uint8_t){0})));
        let_requests_be_made(f);
        assert_int_equal(statistics_of(f).planned_bytes, MIB);
    }
}

// ---- Hints

static void nothing_is_predicted_outside_the_tensor(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    dcg_tensor part = dcg_tensor_u8((const uint8_t *)disk.file, 4 * WINDOW);
    for (int i = 0; i < 4; i++) {
        assert_succeeds(f, dcg_prefetch_hint(f->context, DCG_HINT_READING, &part, i * WINDOW,
                                             WINDOW, &f->error));
        let_requests_be_made(f);
    }
    assert_account(f, WINDOW, 0, 0);
}

static void hints_that_are_never_used_make_way_as_waste(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    for (int i = 0; i < MAX_FETCHES + 10; i++) {
        hint(f, DCG_HINT_SOON, 2 * WINDOW * i, WINDOW);
    }
    hint(f, DCG_HINT_READING, 40 * WINDOW, WINDOW / 4);
    assert_account(f, WINDOW / 4, 10 * WINDOW, MAX_FETCHES * WINDOW - WINDOW / 4);
}

static void only_a_long_stretch_is_left_to_read_ahead(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    disk.is_slow = true;
    hint(f, DCG_HINT_SOON, 0, MIB);
    hint(f, DCG_HINT_SOON, 8 * MIB, 4 * MIB);
    assert_int_equal(disk.blocks[0], BLOCK_ASKED_FOR);
    assert_int_equal(disk.blocks[8 * MIB / BLOCK_BYTES], BLOCK_IN_MEMORY);
}

static void a_series_becomes_a_long_stretch(void **state) {
    Fixture *f = *state;
    START_PLAINLY(f);
    disk.is_slow = true;
    int64_t next = read_windows(f, 0, WINDOW, WINDOW, 4);
    assert_int_equal(disk.blocks[(next + WINDOW) / BLOCK_BYTES], BLOCK_ASKED_FOR);
    next = read_windows(f, next, WINDOW, WINDOW, 2 * MIB / WINDOW);
    assert_int_equal(disk.blocks[(next + WINDOW) / BLOCK_BYTES], BLOCK_IN_MEMORY);
}

static void a_bad_hint_is_refused(void **state) {
    Fixture *f = *state;
    float x[4] = {0};
    dcg_tensor tensor = dcg_tensor_f32(x, 4);
    assert_fails(f, dcg_prefetch_hint(f->context, DCG_HINT_SOON, &tensor, 8, 9, &f->error),
                 DCG_ERROR_ARGUMENT, "do not fit in a tensor of 16");
    tensor = dcg_tensor_f32(x, INT64_MAX, 2);
    assert_fails(f, dcg_prefetch_hint(f->context, DCG_HINT_SOON, &tensor, 0, 1, &f->error),
                 DCG_ERROR_ARGUMENT, "valid tensor");
    assert_fails(f, dcg_prefetch_hint(f->context, DCG_HINT_SOON, NULL, 0, 1, &f->error),
                 DCG_ERROR_ARGUMENT, "null");
}

// ---- The real system

// Each file is unmapped while its requests are queued or in flight.
static void *hint_and_unmap(void *context) {
    for (int round = 0; round < 50; round++) {
        FILE *file = tmpfile();
        bool is_ready = file && ftruncate(fileno(file), 2 * MIB) == 0;
        // Its second half is past the end of the file, where a read would be a bus error.
        void *map = is_ready ? mmap(NULL, 4 * MIB, PROT_READ, MAP_SHARED, fileno(file), 0) : NULL;
        dcg_tensor tensor = dcg_tensor_u8(map, 4 * MIB);
        is_ready = is_ready && map != MAP_FAILED &&
                   dcg_prefetch_hint(context, DCG_HINT_SOON, &tensor, 0, 4 * MIB, NULL) == DCG_OK &&
                   munmap(map, 4 * MIB) == 0;
        if (!file || fclose(file) != 0 || !is_ready) {
            return NULL;
        }
    }
    return context;
}

static void threads_may_unmap_what_is_being_fetched(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.max_concurrent_prefetches", "1");
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, hint_and_unmap, f->context), 0);
    }
    for (int i = 0; i < 3; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    let_requests_be_made(f);
    dcg_prefetch_statistics statistics = statistics_of(f);
    assert_true(statistics.requests > 0);
    assert_int_equal(statistics.wasted_bytes + statistics.pending_bytes, statistics.requests * MIB);
}

static void the_child_of_a_fork_can_prefetch_and_destroy_the_context(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.preset", "default");
    hint(f, DCG_HINT_SOON, 0, WINDOW);
    pid_t child = fork();
    if (child == 0) {
        alarm(60); // rather than hang
        hint(f, DCG_HINT_SOON, MIB, WINDOW);
        dcg_context_destroy(f->context);
        _exit(fetched_bytes(MIB, WINDOW) == WINDOW ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(strided_runs_are_fetched_without_their_gaps),
        FIXTURE_TEST(windows_of_any_lengths_are_sequential),
        FIXTURE_TEST(backward_and_overlapping_windows_are_fetched_once),
        FIXTURE_TEST(small_rows_are_fetched_many_at_a_time),
        FIXTURE_TEST(short_gaps_are_read_through_and_counted_as_waste),
        FIXTURE_TEST(it_backs_off_from_random_access_and_counts_the_waste),
        FIXTURE_TEST(data_in_memory_is_seldom_looked_at_until_it_turns_cold),
        FIXTURE_TEST(a_file_whose_state_is_hidden_is_fetched_while_the_disk_is_busy),
        FIXTURE_TEST(memory_that_was_never_touched_is_soon_left_alone),
        FIXTURE_TEST(tiny_and_repeated_runs_are_not_watched),
        FIXTURE_TEST(the_plan_fetches_arguments_in_the_order_of_their_use),
        FIXTURE_TEST(the_plan_spares_a_table_that_is_only_looked_up),
        FIXTURE_TEST(the_plan_fetches_a_mapped_modules_constants_once),
        FIXTURE_TEST(nothing_is_predicted_outside_the_tensor),
        FIXTURE_TEST(hints_that_are_never_used_make_way_as_waste),
        FIXTURE_TEST(only_a_long_stretch_is_left_to_read_ahead),
        FIXTURE_TEST(a_series_becomes_a_long_stretch),
        FIXTURE_TEST(a_bad_hint_is_refused),
        FIXTURE_TEST(threads_may_unmap_what_is_being_fetched),
        FIXTURE_TEST(the_child_of_a_fork_can_prefetch_and_destroy_the_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
