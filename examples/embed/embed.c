// Runs a compiled graph from C, with nothing but the runtime library:
//
//     dcg compile smooth.dcg -o smooth.dcgx
//     cc embed.c -ldcgrt -o embed && ./embed smooth.dcgx
#include <dcg/runtime.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIGNAL, WIDTH, MEAN, PEAK, ARGUMENT_COUNT };

static void check(dcg_status status, const dcg_error *error) {
    if (status != DCG_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static void smooth(const dcg_graph *graph) {
    const float signal[] = {1, 2, 6, 10, 8, 3, 1, 2};
    dcg_tensor arguments[ARGUMENT_COUNT] = {dcg_tensor_f32(signal, 8), dcg_dim(3)};

    // The graph knows how large its results are.
    dcg_error error;
    check(dcg_infer_results(graph, arguments, ARGUMENT_COUNT, &error), &error);
    int64_t length = arguments[MEAN].shape[0];
    float *mean = calloc((size_t)length, sizeof *mean);
    if (!mean) {
        perror("embed");
        exit(EXIT_FAILURE);
    }
    int64_t peak = 0;
    arguments[MEAN].data = mean;
    arguments[PEAK].data = &peak;

    check(dcg_run(graph, arguments, ARGUMENT_COUNT, &error), &error);
    for (int64_t t = 0; t < length; t++) {
        printf("%g ", mean[t]);
    }
    printf("peaks at %" PRId64 "\n", peak);
    free(mean);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: embed smooth.dcgx\n", stderr);
        return 2;
    }
    dcg_context *context = NULL;
    dcg_module *module = NULL;
    dcg_error error;
    check(dcg_context_create(NULL, &context, &error), &error);
    check(dcg_module_load(context, argv[1], &module, &error), &error);
    smooth(dcg_module_graph(module, "smooth"));
    dcg_module_destroy(module);
    dcg_context_destroy(context);
    return 0;
}
