// Gives each test a context on the device that the command line names, with the test's own clock.
#include "tests/observe/suite.h"

#include "runtime/context.h"

#include <inttypes.h>
#include <stdio.h>

Seen seen;
const char *device_name;

static int64_t read_clock(void *state) {
    (void)state;
    seen.clock_reads++;
    return seen.now_ns += TICK_NS;
}

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

static void keep_event(void *user_data, const dcg_event_info *event) {
    assert_ptr_equal(user_data, &seen);
    if (event->bytes) {
        APPEND(seen.events, "%s %" PRIu64 "\n", event->name, event->bytes);
    } else {
        APPEND(seen.events, "%s %s\n", event->name, event->source ? event->source : "-");
    }
    seen.latest = *event;
}

static void keep_message(void *user_data, dcg_log_level level, const char *message) {
    (void)user_data;
    if (level == DCG_LOG_DEBUG) {
        APPEND(seen.log, "%s\n", message);
    }
}

void open_context(Fixture *f, const char *const *settings) {
    dcg_module_destroy(f->module);
    f->module = NULL;
    dcg_context_destroy(f->context);
    dcg_options *options = NULL;
    dcg_error *error = &f->error;
    assert_succeeds(f, dcg_options_create(&options, error));
    assert_succeeds(f, dcg_options_set(options, "compute.default_accelerator", device_name, error));
    for (; *settings; settings += 2) {
        assert_succeeds(f, dcg_options_set(options, settings[0], settings[1], error));
    }
    assert_succeeds(f, dcg_options_set_events(options, keep_event, &seen, error));
    assert_succeeds(f, dcg_options_set_log(options, keep_message, NULL, error));
    assert_succeeds(f, dcg_context_create(options, &f->context, error));
    dcg_options_destroy(options);
    f->context->clock = (Clock){read_clock, NULL};
    assert_succeeds(
        f, dcg_compiler_add_device(f->options, dcg_context_chosen_device(f->context), error));
}

void open_graph(Fixture *f, const char *source, const char *const *settings) {
    open_context(f, settings);
    dcg_output_destroy(f->compiled);
    load_source(f, source);
    seen = (Seen){.now_ns = seen.now_ns};
}

int64_t metric(const Fixture *f, const char *name) {
    int64_t value = 0;
    const char *listed = NULL;
    for (size_t i = 0; (listed = dcg_context_metric_at(f->context, i, &value)); i++) {
        if (strcmp(listed, name) == 0) {
            return value;
        }
    }
    return -1;
}

static int set_up(void **state) {
    Fixture *f = *state = calloc(1, sizeof *f);
    return f && dcg_compiler_options_create(&f->options, NULL) == DCG_OK ? 0 : -1;
}

int main(int count, char **words) {
    if (count != 2) {
        fputs("usage: observe-suite DEVICE\n", stderr);
        return 2;
    }
    device_name = words[1];
#define AS_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, destroy_fixture),
    const struct CMUnitTest tests[] = {SUITE_TESTS(AS_TEST)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
