// Each of the prefetcher's options has its effect.
#include "tests/unit/prefetch_fixture.h"

#define WINDOW (64 * KIB)
#define STRIDE (4 * WINDOW)

// The windows that it takes for something to be fetched, from an offset on.
static int windows_until_fetch(Fixture *f, int64_t offset, int64_t stride) {
    uint64_t before = statistics_of(f).requests;
    int count = 0;
    for (; statistics_of(f).requests == before && count < 100; count++) {
        offset = read_windows(f, offset, WINDOW, stride, 1);
    }
    return count;
}

static void each_preset_has_its_own_effect(void **state) {
    static const struct {
        const char *name;
        int windows;
        int64_t ahead;
        int requests_for_8_mib;
    } PRESETS[] = {{"default", 3, 2 * WINDOW, 8},
                   {"aggressive", 2, 4 * WINDOW, 2},
                   {"conservative", 5, 3 * WINDOW / 2, 32},
                   {"off", 100, 0, 0}};
    Fixture *f = *state;
    for (size_t i = 0; i < sizeof PRESETS / sizeof *PRESETS; i++) {
        START(f, "prefetch.preset", PRESETS[i].name);
        assert_int_equal(windows_until_fetch(f, 0, STRIDE), PRESETS[i].windows);
        assert_int_equal(all_fetched_bytes(), PRESETS[i].ahead);
        uint64_t before = statistics_of(f).requests;
        hint(f, DCG_HINT_SOON, 32 * MIB, 8 * MIB);
        assert_int_equal(statistics_of(f).requests - before, PRESETS[i].requests_for_8_mib);
    }
}

static void a_key_overrides_the_preset_in_either_order(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.preset", "aggressive", "prefetch.prefetch_multiplier", "3");
    read_windows(f, 0, WINDOW, STRIDE, 2);
    assert_int_equal(all_fetched_bytes(), 3 * WINDOW);
    START(f, "prefetch.prefetch_multiplier", "3", "prefetch.preset", "aggressive");
    read_windows(f, 0, WINDOW, STRIDE, 2);
    assert_int_equal(all_fetched_bytes(), 3 * WINDOW);
}

static void max_concurrent_prefetches(void **state) {
    static const char *const SETTINGS[][2] = {{"prefetch.max_concurrent_prefetches", "3"},
                                              {"prefetch.preset", "default"},
                                              {"prefetch.preset", "aggressive"},
                                              {"prefetch.preset", "conservative"}};
    static const int MOST[] = {3, 8, 16, 4};
    Fixture *f = *state;
    for (size_t i = 0; i < sizeof MOST / sizeof *MOST; i++) {
        START(f, SETTINGS[i][0], SETTINGS[i][1], "prefetch.max_prefetch_size", "64KiB");
        disk.is_slow = true;
        hint(f, DCG_HINT_SOON, 0, 24 * WINDOW);
        assert_int_equal(all_fetched_bytes(), 24 * WINDOW);
        assert_int_equal(disk.most_in_flight, MOST[i]);
    }
}

static void min_prefetch_size(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.min_prefetch_size", "128KiB");
    hint(f, DCG_HINT_SOON, MIB, 100);
    assert_int_equal(all_fetched_bytes(), 128 * KIB);
    assert_int_equal(fetched_bytes(MIB, 128 * KIB), 128 * KIB);
}

static void max_prefetch_size(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.max_prefetch_size", "100KiB");
    hint(f, DCG_HINT_SOON, 0, MIB);
    assert_int_equal(statistics_of(f).requests, 11);
    assert_int_equal(all_fetched_bytes(), MIB);
}

static void min_accesses_for_prediction(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.min_accesses_for_prediction", "7");
    assert_int_equal(windows_until_fetch(f, 0, STRIDE), 7);
}

// How many windows ahead it is, after some that each came too late.
static uint64_t lead_after_late_windows(Fixture *f, int count) {
    disk.is_slow = true;
    read_windows(f, 0, WINDOW, STRIDE, count);
    return statistics_of(f).pending_bytes / WINDOW;
}

static void min_accesses_for_optimization(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.min_accesses_for_optimization", "6");
    assert_int_equal(lead_after_late_windows(f, 5), 2);
    START(f, "prefetch.min_accesses_for_optimization", "6");
    assert_int_equal(lead_after_late_windows(f, 6), 4);
}

static void enable_auto_optimization(void **state) {
    Fixture *f = *state;
    START(f, "compute.enable_auto_optimization", "true");
    assert_true(lead_after_late_windows(f, 30) > 2);
    START(f, "compute.enable_auto_optimization", "false");
    assert_int_equal(lead_after_late_windows(f, 30), 2);
}

// The windows at a new stride, until that is the one that is fetched.
static int windows_until_new_stride(Fixture *f) {
    int64_t offset = read_windows(f, 0, WINDOW, STRIDE, 30) - STRIDE;
    int count = 0;
    for (; fetched_bytes(offset + STRIDE + WINDOW, WINDOW) == 0 && count < 20; count++) {
        offset += STRIDE + WINDOW;
        hint(f, DCG_HINT_READING, offset, WINDOW);
    }
    return count;
}

static void prediction_window_size(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.prediction_window_size", "2");
    assert_int_equal(windows_until_new_stride(f), 1);
    START(f, "prefetch.prediction_window_size", "4");
    assert_int_equal(windows_until_new_stride(f), 2);
}

static void analysis_window_size(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.analysis_window_size", "20");
    read_randomly(f, 100);
    assert_int_equal(windows_until_fetch(f, 0, STRIDE), 11);
    START(f, "prefetch.analysis_window_size", "80");
    read_randomly(f, 100);
    assert_int_equal(windows_until_fetch(f, 0, STRIDE), 41);
}

static void prefetch_multiplier(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.prefetch_multiplier", "2.25");
    int64_t next = read_windows(f, 0, WINDOW, STRIDE, 3);
    assert_int_equal(all_fetched_bytes(), 9 * WINDOW / 4);
    assert_int_equal(fetched_bytes(next + 2 * STRIDE, WINDOW / 4), WINDOW / 4);
}

static void maintenance_interval(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.maintenance_interval", "20min", "prefetch.pattern_retention_time", "1min");
    read_windows(f, 0, WINDOW, STRIDE, 3);
    disk.now_ns = 19 * MINUTE_NS;
    assert_int_equal(statistics_of(f).patterns, 1);
    disk.now_ns = 20 * MINUTE_NS;
    assert_int_equal(statistics_of(f).patterns, 0);
}

static void maintenance_shortens_a_tuned_distance(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.maintenance_interval", "1min");
    assert_true(lead_after_late_windows(f, 30) > 2);
    disk.is_slow = false;
    set_blocks(BLOCK_IN_MEMORY);
    for (int block = 100 * STRIDE / BLOCK_BYTES; block < FILE_BLOCKS; block++) {
        disk.blocks[block] = BLOCK_ON_DISK;
    }
    disk.now_ns = MINUTE_NS;
    read_windows(f, 30 * STRIDE, WINDOW, STRIDE, 200);
    assert_int_equal(statistics_of(f).pending_bytes, 2 * WINDOW);
}

static void pattern_retention_time(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.pattern_retention_time", "3h", "prefetch.maintenance_interval", "0");
    read_windows(f, 0, WINDOW, STRIDE, 3);
    disk.now_ns = 179 * MINUTE_NS;
    assert_int_equal(statistics_of(f).patterns, 1);
    disk.now_ns = 180 * MINUTE_NS;
    assert_int_equal(statistics_of(f).patterns, 0);
    assert_int_equal(statistics_of(f).wasted_bytes, 2 * WINDOW);
}

static void synchronous_mode(void **state) {
    Fixture *f = *state;
    START(f, "prefetch.synchronous_mode", "true");
    disk.is_slow = true;
    hint(f, DCG_HINT_SOON, 0, WINDOW);
    assert_int_equal(disk.requests_by_caller, 1);
    assert_int_equal(disk.blocks[0], BLOCK_IN_MEMORY);

    START(f, "prefetch.synchronous_mode", "false");
    disk.is_slow = true;
    hint(f, DCG_HINT_SOON, 0, WINDOW);
    assert_int_equal(disk.requests_by_caller, 0);
    assert_int_equal(disk.blocks[0], BLOCK_ASKED_FOR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_preset_has_its_own_effect),
        FIXTURE_TEST(a_key_overrides_the_preset_in_either_order),
        FIXTURE_TEST(max_concurrent_prefetches),
        FIXTURE_TEST(min_prefetch_size),
        FIXTURE_TEST(max_prefetch_size),
        FIXTURE_TEST(min_accesses_for_prediction),
        FIXTURE_TEST(min_accesses_for_optimization),
        FIXTURE_TEST(enable_auto_optimization),
        FIXTURE_TEST(prediction_window_size),
        FIXTURE_TEST(analysis_window_size),
        FIXTURE_TEST(prefetch_multiplier),
        FIXTURE_TEST(maintenance_interval),
        FIXTURE_TEST(maintenance_shortens_a_tuned_distance),
        FIXTURE_TEST(pattern_retention_time),
        FIXTURE_TEST(synchronous_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
