// Each profiling level, each category of metrics, and telemetry.
#include "tests/observe/suite.h"

#include <stdio.h>

#define LEVEL "execution.profiling_level"
#define CATEGORIES "execution.metrics_categories"

// One dispatch, a host call, and another dispatch.
static const char SOURCE[] = "extern kernel wait(total: i32) -> (same: i32)\n"
                             "graph f(x: i32[16], at: i32) -> (y: i32[16]) {\n"
                             "    squares = x * x\n"
                             "    total = sum[i](squares[i])\n"
                             "    same = wait(total)\n"
                             "    y = x + same + x[at]\n"
                             "}\n";

static int wait_on_clock(void *delay_ns, const dcg_tensor *arguments, size_t count,
                         dcg_error *error) {
    (void)count, (void)error;
    seen.now_ns += *(const int64_t *)delay_ns;
    *(int32_t *)arguments[1].data = *(const int32_t *)arguments[0].data;
    return 0;
}

static dcg_status run_for(Fixture *f, int64_t delay_ns, int32_t at) {
    int32_t x[16] = {1, 2};
    int32_t y[16] = {0};
    assert_succeeds(f,
                    dcg_context_register(f->context, "wait", wait_on_clock, &delay_ns, &f->error));
    dcg_status status = RUN(f, dcg_tensor_i32(x, 16), dcg_scalar_i32(at), dcg_tensor_i32(y, 16));
    assert_true(status != DCG_OK || y[1] == 2 + 5 + x[at]);
    return status;
}

static Fixture *run_with(void **state, const char *key, const char *value) {
    Fixture *f = *state;
    OPEN(f, SOURCE, key, value);
    assert_succeeds(f, run_for(f, 1000000, 0));
    return f;
}

// ---- Levels

void level_none_times_nothing(void **state) {
    Fixture *f = run_with(state, LEVEL, "none");
    assert_string_equal(seen.events, "");
    assert_int_equal(metric(f, "timing.runs"), 1);
    assert_int_equal(metric(f, "timing.run_ns"), 0);
}

void level_basic_times_runs(void **state) {
    Fixture *f = run_with(state, LEVEL, "basic");
    assert_string_equal(seen.events, "f -\n");
    assert_int_equal(seen.latest.kind, DCG_EVENT_RUN);
    assert_in_range(seen.latest.duration_ns, 1000000, 1000000 + (seen.clock_reads * TICK_NS));
    assert_int_equal(metric(f, "timing.run_ns"), seen.latest.duration_ns);
    assert_int_equal(metric(f, "timing.dispatch_ns"), 0);
    assert_int_equal(run_for(f, 0, 99), DCG_ERROR_OUT_OF_RANGE);
    assert_int_equal(seen.latest.status, DCG_ERROR_OUT_OF_RANGE);
}

void level_detailed_times_dispatches_and_host_calls(void **state) {
    Fixture *f = run_with(state, LEVEL, "detailed");
    assert_string_equal(seen.events, "total test.dcg:3, 4\nwait test.dcg:5\ny test.dcg:6\nf -\n");
    assert_int_equal(metric(f, "timing.host_call_ns"), 1000000 + TICK_NS);
    assert_in_range(metric(f, "timing.dispatch_ns"), 2 * TICK_NS, seen.clock_reads * TICK_NS);
    assert_fails(f, run_for(f, 0, 99), DCG_ERROR_OUT_OF_RANGE, "test.dcg:6");
}

void level_comprehensive_times_transfers(void **state) {
    run_with(state, LEVEL, "comprehensive");
    // Each argument is staged in a multiple of 64 bytes.
    assert_string_equal(
        seen.events, is_on_gpu() ? "upload 128\ntotal test.dcg:3, 4\ndownload 4\nwait test.dcg:5\n"
                                   "upload 4\ny test.dcg:6\ndownload 64\nf -\n"
                                 : "total test.dcg:3, 4\nwait test.dcg:5\ny test.dcg:6\nf -\n");
    assert_string_equal(seen.log, "");
}

void level_debug_logs_each_event(void **state) {
    run_with(state, LEVEL, "debug");
    assert_non_null(strstr(seen.log, "dispatch total at test.dcg:3, 4: "));
    assert_non_null(strstr(seen.log, "host call wait at test.dcg:5: 1000010 ns\n"));
    assert_non_null(strstr(seen.log, "run f: "));
    assert_int_equal(strstr(seen.log, "transfer upload of 128 bytes: ") != NULL, is_on_gpu());
}

// ---- Categories

void only_chosen_categories_are_listed(void **state) {
    static const char *const categories[] = {"timing",         "memory",   "gpu_utilization",
                                             "command_buffer", "pipeline", "error"};
    Fixture *f = *state;
    size_t total = 0;
    int64_t value = 0;
    for (size_t i = 0; i < sizeof categories / sizeof *categories; i++) {
        open_context(f, (const char *[]){CATEGORIES, categories[i], NULL});
        assert_non_null(dcg_context_metric_at(f->context, 0, &value));
        const char *name = NULL;
        for (size_t j = 0; (name = dcg_context_metric_at(f->context, j, &value)); j++, total++) {
            assert_int_equal(strncmp(name, categories[i], strcspn(name, ".")), 0);
        }
    }
    open_context(f, (const char *[]){CATEGORIES, "all", NULL});
    assert_non_null(dcg_context_metric_at(f->context, total - 1, &value));
    assert_null(dcg_context_metric_at(f->context, total, &value));
    open_context(f, (const char *[]){CATEGORIES, "none", NULL});
    assert_null(dcg_context_metric_at(f->context, 0, &value));
}

void category_memory_follows_buffers(void **state) {
    Fixture *f = run_with(state, CATEGORIES, "memory");
    assert_int_equal(metric(f, "memory.uploaded_bytes"), is_on_gpu() ? 128 + 4 : 0);
    assert_int_equal(metric(f, "memory.downloaded_bytes"), is_on_gpu() ? 4 + 64 : 0);
    int64_t held = metric(f, "memory.held_bytes");
    int64_t allocations = metric(f, "memory.allocations");
    const dcg_device_info *device = dcg_context_chosen_device(f->context);
    dcg_buffer *buffer = NULL;
    dcg_buffer *wrapped = NULL;
    assert_succeeds(f, dcg_buffer_create(f->context, device, 1 << 20, &buffer, &f->error));
    assert_succeeds(
        f, dcg_buffer_wrap(f->context, device, dcg_buffer_handle(buffer), 64, &wrapped, &f->error));
    dcg_buffer_destroy(wrapped);
    assert_int_equal(metric(f, "memory.held_bytes"), held + (1 << 20));
    assert_int_equal(metric(f, "memory.allocations"), allocations + 1);
    dcg_buffer_destroy(buffer);
    dcg_module_destroy(f->module);
    f->module = NULL;
    assert_in_range(metric(f, "memory.held_bytes"), 0, held + (1 << 20) - 1);
    assert_int_equal(metric(f, "memory.peak_bytes"), held + (1 << 20));
}

// The GPU is idle while the host function runs.
void category_gpu_utilization_times_batches(void **state) {
    Fixture *f = run_with(state, CATEGORIES, "gpu_utilization");
    assert_in_range(metric(f, "gpu_utilization.busy_ns"), is_on_gpu() ? 2 * TICK_NS : 0,
                    is_on_gpu() ? seen.clock_reads * TICK_NS : 0);
}

void category_command_buffer_counts_batches(void **state) {
    Fixture *f = *state;
    OPEN(f, SOURCE, CATEGORIES, "command_buffer");
    for (int run = 0; run < 3; run++) {
        assert_succeeds(f, run_for(f, 0, 0));
    }
    assert_int_equal(metric(f, "command_buffer.submissions"), 3 * 2);
    assert_int_equal(metric(f, "command_buffer.recordings"), is_on_gpu() ? 2 : 0);
    // A GPU's copies are launches too: two for the host call, and perhaps two for the arguments.
    assert_in_range(metric(f, "command_buffer.launches"), 3 * (is_on_gpu() ? 4 : 2),
                    3 * (is_on_gpu() ? 6 : 2));
}

void category_pipeline_counts_loads(void **state) {
    Fixture *f = run_with(state, CATEGORIES, "pipeline");
    assert_int_equal(metric(f, "pipeline.kernels_loaded"), 2);
    assert_int_equal(metric(f, "pipeline.load_ns"), TICK_NS);
}

void category_error_counts_failures(void **state) {
    Fixture *f = run_with(state, CATEGORIES, "error");
    assert_int_equal(metric(f, "error.failed_runs"), 0);
    assert_int_equal(run_for(f, 0, 99), DCG_ERROR_OUT_OF_RANGE);
    assert_int_equal(metric(f, "error.failed_runs"), 1);
    assert_int_equal(metric(f, "error.failed_loads"), 0);
    dcg_module *module = NULL;
    assert_int_equal(dcg_module_load_memory(f->context, "text", 4, &module, NULL),
                     DCG_ERROR_MODULE);
    assert_int_equal(metric(f, "error.failed_loads"), 1);
}

// ---- Telemetry

void telemetry_has_a_histogram(void **state) {
    Fixture *f = run_with(state, "compute.enable_telemetry", "false");
    dcg_telemetry telemetry;
    assert_fails(f, dcg_graph_read_telemetry(f->graph, &telemetry, &f->error), DCG_ERROR_OPTION,
                 "compute.enable_telemetry");

    OPEN(f, SOURCE, "compute.enable_telemetry", "true", LEVEL, "none");
    assert_succeeds(f, run_for(f, 1 << 20, 0));
    assert_succeeds(f, run_for(f, 1 << 20, 0));
    assert_int_equal(run_for(f, 1 << 30, 99), DCG_ERROR_OUT_OF_RANGE);
    assert_succeeds(f, dcg_graph_read_telemetry(f->graph, &telemetry, &f->error));
    assert_int_equal(telemetry.runs, 3);
    assert_int_equal(telemetry.failed_runs, 1);
    assert_int_equal(telemetry.latencies[20], 2);
    assert_int_equal(telemetry.latencies[30], 1);
    assert_in_range(telemetry.total_ns - (2 << 20) - (1 << 30), 1, seen.clock_reads * TICK_NS);
}
