// Runs a graph over each window of a file of any size, and prints the results as it goes:
//
//     dcg compile levels.dcg -o levels.dcgx
//     cc stream.c -ldcgrt -o stream && ./stream levels.dcgx audio.raw 48000
//
// It asks for no prefetching. The runtime sees the windows move, and has the next ones read while
// this one is computed.
#include <dcg/prefetch.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// What has been passed is unmapped in pieces of this size, so that memory stays bounded.
enum { PIECE_BYTES = 8 << 20 };

static void check(dcg_status status, const dcg_error *error) {
    if (status != DCG_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static char *map_file(const char *path, size_t *bytes) {
    int descriptor = open(path, O_RDONLY);
    struct stat status = {0};
    char *file = descriptor >= 0 && fstat(descriptor, &status) == 0
                     ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                     : MAP_FAILED;
    if (file == MAP_FAILED) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    close(descriptor);
    *bytes = (size_t)status.st_size;
    return file;
}

static void print_levels(const dcg_graph *graph, const char *path, size_t window) {
    size_t bytes = 0;
    char *file = map_file(path, &bytes);
    const int16_t *samples = (const int16_t *)file;
    size_t count = bytes / sizeof *samples;
    size_t unmapped = 0;
    for (size_t start = 0; start < count; start += window) {
        for (; unmapped + PIECE_BYTES <= start * sizeof *samples; unmapped += PIECE_BYTES) {
            munmap(file + unmapped, PIECE_BYTES);
        }
        int64_t length = (int64_t)(count - start < window ? count - start : window);
        float rms = 0;
        dcg_tensor arguments[] = {dcg_tensor_i16(samples + start, length), dcg_tensor_f32(&rms)};
        dcg_error error;
        check(dcg_run(graph, arguments, 2, &error), &error);
        printf("%g\n", rms);
    }
    munmap(file + unmapped, bytes - unmapped);
}

int main(int argc, char **argv) {
    long window = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (window < 1) {
        fputs("usage: stream levels.dcgx FILE SAMPLES_IN_A_WINDOW\n", stderr);
        return 2;
    }
    dcg_context *context = NULL;
    dcg_module *module = NULL;
    dcg_error error;
    check(dcg_context_create(NULL, &context, &error), &error);
    check(dcg_module_load(context, argv[1], &module, &error), &error);
    print_levels(dcg_module_graph(module, "level"), argv[2], (size_t)window);

    dcg_prefetch_statistics statistics;
    check(dcg_prefetch_read_statistics(context, &statistics, &error), &error);
    fprintf(stderr,
            "%" PRIu64 " windows were seen as sequential; %" PRIu64 " bytes were read ahead\n",
            statistics.sequential_accesses, statistics.hit_bytes);
    dcg_module_destroy(module);
    dcg_context_destroy(context);
    return 0;
}
