// A timeline has each of the prefetcher's requests.
#include "tests/unit/prefetch_fixture.h"

static void add_bytes(void *total, const dcg_event_info *event) {
    assert_int_equal(event->kind, DCG_EVENT_PREFETCH);
    assert_string_equal(event->name, "from a file");
    *(int64_t *)total += (int64_t)event->bytes;
}

static int64_t bytes_in_events(Fixture *f, const char *level) {
    int64_t total = 0;
    START(f, "execution.profiling_level", level);
    assert_succeeds(f, dcg_options_set_events(&f->context->options, add_bytes, &total, &f->error));
    read_windows(f, 0, 64 * KIB, 256 * KIB, 10);
    assert_true(all_fetched_bytes() > 0);
    return total;
}

static void prefetches_are_events_from_comprehensive_on(void **state) {
    assert_int_equal(bytes_in_events(*state, "detailed"), 0);
    int64_t total = bytes_in_events(*state, "comprehensive");
    assert_int_equal(total, all_fetched_bytes());
}

int main(void) {
    const struct CMUnitTest tests[] = {FIXTURE_TEST(prefetches_are_events_from_comprehensive_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
