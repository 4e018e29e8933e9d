// What dcg_run costs by itself, with default options: the time of a graph that adds one to a
// number.
#include <dcg/compiler.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    RUNS_IN_SAMPLE = 10000, // so many that reading the clock is not felt
    SAMPLES = 101,
};

static const char SOURCE[] = "graph count(inout x: i32) { x = x + 1 }";

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((double)now.tv_sec * 1e9) + (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static dcg_status time_runs(const dcg_graph *graph, dcg_error *error) {
    int32_t x = 0;
    dcg_tensor argument = dcg_tensor_i32(&x);
    double samples[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        double start = now_ns();
        for (int run = 0; run < RUNS_IN_SAMPLE; run++) {
            if (dcg_run(graph, &argument, 1, error)) {
                return error->status;
            }
        }
        samples[sample] = (now_ns() - start) / RUNS_IN_SAMPLE;
    }
    qsort(samples, SAMPLES, sizeof *samples, compare);
    printf("%d runs: median %.0f ns, least %.0f ns\n", x, samples[SAMPLES / 2], samples[0]);
    return DCG_OK;
}

int main(void) {
    dcg_context *context = NULL;
    dcg_module *module = NULL;
    dcg_error error;
    bool has_failed = dcg_context_create(NULL, &context, &error) ||
                      dcg_module_compile(context, SOURCE, NULL, &module, &error) ||
                      time_runs(dcg_module_graph(module, "count"), &error);
    if (has_failed) {
        fprintf(stderr, "%s\n", error.message);
    }
    dcg_module_destroy(module);
    dcg_context_destroy(context);
    return has_failed;
}
