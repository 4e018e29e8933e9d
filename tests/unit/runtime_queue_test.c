// What a GPU's driver is given: batches in the right order, recorded no more often than need be.
#include "runtime/memory.h"
#include "tests/unit/mock_drivers.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SLOT_BYTES = 16, SLOTS = 64 };

typedef struct {
    dcg_context *context;
    Memory memory;
    Queue *queue;
} Rig;

// Writes its first buffer and reads its second.
static const KernelRecord KERNEL = {.buffer_count = 2, .size_count = 1};

static void launch_on(const Rig *rig, Region to, Region from, uint64_t size) {
    Operands operands;
    Launch model = {.kernel = &KERNEL, .word_count = 3, .task_count = 1};
    assert_int_equal(dcgrt_queue_launch(rig->queue, &model, &operands, NULL), DCG_OK);
    set_operand(operands, 0, to, true);
    set_operand(operands, 1, from, false);
    operands.words[2] = size;
}

static Region slots(const Rig *rig, uint64_t first, uint64_t count) {
    return region_of(&rig->memory, first * SLOT_BYTES, count * SLOT_BYTES);
}

static void launch(const Rig *rig, uint64_t to, uint64_t from, uint64_t size) {
    launch_on(rig, slots(rig, to, 1), slots(rig, from, 1), size);
}

static void finish(const Rig *rig) {
    assert_int_equal(dcgrt_finish(rig->queue, NULL), DCG_OK);
}

static void end_run(const Rig *rig) {
    finish(rig);
    dcgrt_begin_run(rig->queue, NULL);
}

static void assert_order(int place, unsigned predecessors, bool follows_barrier) {
    const Launch *launch = &mock.launches[place];
    unsigned found = 0;
    for (uint32_t i = 0; i < launch->predecessor_count; i++) {
        found |= 1U << launch->predecessors[i];
    }
    assert_int_equal(found, predecessors);
    assert_int_equal(launch->follows_barrier, follows_barrier);
}

static void only_conflicts_order_launches(void **state) {
    Rig *rig = *state;
    launch(rig, 1, 0, 0);
    launch(rig, 2, 0, 0);                                  // reads the same
    launch_on(rig, slots(rig, 3, 1), slots(rig, 1, 2), 0); // reads parts that both wrote
    launch(rig, 4, 1, 0);
    launch(rig, 1, 5, 0); // overwrites what those two read
    launch(rig, 1, 5, 0); // and again
    launch(rig, 7, 6, 0);
    finish(rig);
    assert_order(0, 0, false);
    assert_order(1, 0, false);
    assert_order(2, 1 << 0 | 1 << 1, true);
    assert_order(3, 1 << 0, false);
    assert_order(4, 1 << 2 | 1 << 3, true);
    assert_order(5, 1 << 4, true);
    assert_order(6, 0, false);
}

static void run_pair(const Rig *rig, uint64_t middle, uint64_t read, uint64_t size) {
    launch(rig, middle, 0, 0);
    launch(rig, 9, read, size);
    end_run(rig);
    const uint64_t *table = (const uint64_t *)host_pointer(&mock.launches[1].table);
    assert_int_equal(table[1], slots(rig, read, 1).address);
    assert_int_equal(table[2], size);
}

static void assert_counts(int recorded, int updated, int changed_launches) {
    assert_int_equal(mock.recorded, recorded);
    assert_int_equal(mock.updated, updated);
    assert_int_equal(mock.changed_launches, changed_launches);
}

static void a_recording_is_replayed_or_updated(void **state) {
    Rig *rig = *state;
    run_pair(rig, 1, 1, 5);
    run_pair(rig, 1, 1, 5);
    assert_counts(1, 0, 0);
    run_pair(rig, 1, 1, 6); // a size
    assert_counts(1, 1, 1);
    run_pair(rig, 2, 2, 6); // an address in both
    assert_counts(1, 2, 3);
    rig->memory.serial++; // other memory in the same place
    run_pair(rig, 2, 2, 6);
    assert_counts(1, 3, 5);
    run_pair(rig, 2, 3, 6); // no longer one after the other
    assert_counts(2, 3, 5);
}

static void run_passes(const Rig *rig, int passes, bool waits) {
    for (int pass = 0; pass < passes; pass++) {
        launch(rig, pass % 2, 1 - (pass % 2), waits ? 0 : pass);
        if (waits) {
            finish(rig);
        }
    }
    end_run(rig);
}

static void a_loop_that_waits_needs_a_recording_for_each_swap(void **state) {
    run_passes(*state, 101, true);
    run_passes(*state, 100, true);
    assert_counts(2, 0, 0);
}

static void a_long_loop_is_a_few_batches_that_are_all_replayed(void **state) {
    run_passes(*state, (3 * MAX_BATCH_LAUNCHES) + 1, false);
    run_passes(*state, (3 * MAX_BATCH_LAUNCHES) + 1, false);
    assert_int_equal(mock.submitted, 8);
    assert_counts(4, 0, 0);
}

static void a_run_with_too_many_batches_still_replays_most(void **state) {
    run_passes(*state, 40 * MAX_BATCH_LAUNCHES, false);
    int recorded = mock.recorded;
    assert_in_range(recorded, 2, 39);
    mock.updated = 0;
    run_passes(*state, 40 * MAX_BATCH_LAUNCHES, false);
    assert_int_equal(mock.recorded, recorded);
    assert_in_range(mock.updated, 1, 40 - recorded + 2);
}

static void recordings_of_many_shapes_do_not_pile_up(void **state) {
    for (int passes = 1; passes <= 50; passes++) {
        run_passes(*state, passes, false);
    }
    int alive = mock.alive;
    for (int passes = 51; passes <= 100; passes++) {
        run_passes(*state, passes, false);
    }
    assert_int_equal(mock.alive, alive);
}

static void set_option(const Rig *rig, const char *key, const char *value) {
    assert_int_equal(dcg_options_set(&rig->context->options, key, value, NULL), DCG_OK);
}

static void the_pool_keeps_as_many_recordings_as_it_may(void **state) {
    static const char *const SIZES[] = {"0", "1", "2", "3"};
    int alive = mock.alive;
    for (int size = 0; size < 4; size++) {
        set_option(*state, "execution.max_command_buffer_pool_size", SIZES[size]);
        run_passes(*state, (5 * MAX_BATCH_LAUNCHES) + 1, false);
        assert_int_equal(mock.alive, alive + (2 * size)); // each has its tables
    }
}

static void only_so_many_launches_are_in_flight(void **state) {
    Rig *rig = *state;
    set_option(rig, "execution.max_concurrent_operations", "2");
    launch(rig, 1, 0, 0);
    launch(rig, 2, 1, 0); // a chain counts as one
    launch(rig, 3, 2, 0);
    launch(rig, 4, 0, 0);
    launch(rig, 5, 0, 0);
    launch(rig, 6, 0, 0);
    launch(rig, 7, 0, 0);
    finish(rig);
    assert_order(3, 0, false);
    assert_order(4, 1 << 2, true);
    assert_order(5, 1 << 3, false);
    assert_order(6, 1 << 4, true);
}

static int create_rig(void **state) {
    static const char *const FAMILIES[] = {"apple7", NULL};
    static Rig rig;
    memset(&mock, 0, sizeof mock);
    add_mock_gpu(&mock.metal, FAMILIES);
    rig = (Rig){0};
    *state = &rig;
    return dcg_context_create_on(NULL, &(dcg_native_queue){.backend = "metal"}, &rig.context,
                                 NULL) ||
           dcgrt_reserve(rig.context->chosen_device, MEMORY_DEVICE, (uint64_t)SLOTS * SLOT_BYTES,
                         "a test", &rig.memory, NULL) ||
           dcgrt_create_queue(rig.context->chosen_device, NULL, 0, &rig.queue, NULL);
}

static int destroy_rig(void **state) {
    Rig *rig = *state;
    dcgrt_destroy_queue(rig->queue);
    dcgrt_release(rig->context->chosen_device, &rig->memory);
    dcg_context_destroy(rig->context);
    return mock.alive != 0 || mock.misuses != 0;
}

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, create_rig, destroy_rig)

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(only_conflicts_order_launches),
        RIG_TEST(a_recording_is_replayed_or_updated),
        RIG_TEST(a_loop_that_waits_needs_a_recording_for_each_swap),
        RIG_TEST(a_long_loop_is_a_few_batches_that_are_all_replayed),
        RIG_TEST(a_run_with_too_many_batches_still_replays_most),
        RIG_TEST(recordings_of_many_shapes_do_not_pile_up),
        RIG_TEST(the_pool_keeps_as_many_recordings_as_it_may),
        RIG_TEST(only_so_many_launches_are_in_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
