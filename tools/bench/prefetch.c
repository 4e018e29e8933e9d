// Times a graph over windows of a cold 1 GiB file, under each prefetch preset.
//
//     prefetch-bench FOLDER [ROUNDS [WINDOW_KIB]]
//
// The file is made in the folder, which must be on the disk to measure, and has no name there. Only
// its own pages are evicted. The presets take turns, so that a change in load falls on all alike.
#include <dcg/compiler.h>
#include <dcg/prefetch.h>

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

enum {
    FILE_BYTES = 1 << 30,
    STRIDE = 4, // in windows; the strided and random orders read that share of the file
    MAX_ROUNDS = 99,
};

// It has about as much work as a disk has in reading the window, so that overlapping them shows.
static const char SOURCE[] = "fn wave(v: f32) -> f32 = sin(2 * cos(v))\n"
                             "graph total(x: u32[N]) -> (y: f32) {\n"
                             "    y = sum[i](wave(f32(x[i] % 1024) / 256))\n"
                             "}\n";

static const char *const PRESETS[] = {"off", "default", "aggressive", "conservative"};

typedef enum { STRIDED, SEQUENTIAL, RANDOM, CACHED } Order;
static const char *const ORDERS[] = {"strided", "sequential", "random", "cached"};

typedef struct {
    int file;
    size_t window_bytes;
    int rounds;
    dcg_output *compiled;
} Bench;

typedef struct {
    double milliseconds;
    double total; // of the results
    dcg_prefetch_statistics statistics;
} Pass;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "prefetch-bench: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static dcg_output *compile(void) {
    dcg_source *source = NULL;
    dcg_compiler_options *options = NULL;
    dcg_output *output = NULL;
    dcg_error error;
    require(!dcg_source_create("total.dcg", SOURCE, strlen(SOURCE), &source, &error) &&
                !dcg_compiler_options_create(&options, &error) &&
                !dcg_compiler_add_cpu(options, "native", &error),
            error.message);
    dcg_status status = dcg_compile(source, options, &output);
    require(status == DCG_OK, dcg_output_diagnostics(output));
    dcg_compiler_options_destroy(options);
    dcg_source_destroy(source);
    return output;
}

// ---- The file

static int make_file(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/prefetch-bench-XXXXXX", folder);
    int file = mkstemp(path);
    require(file >= 0 && unlink(path) == 0, "cannot make a file in that folder");
    static uint32_t block[1 << 18];
    unsigned short seed[3] = {1, 2, 3};
    for (size_t done = 0; done < FILE_BYTES; done += sizeof block) {
        uint32_t mask = (uint32_t)nrand48(seed);
        for (uint32_t i = 0; i < COUNT_OF(block); i++) {
            block[i] = (i * 2654435761U) ^ mask;
        }
        require(write(file, block, sizeof block) == sizeof block, "cannot write 1 GiB there");
    }
    require(fsync(file) == 0, "cannot write 1 GiB there");
    return file;
}

static size_t pages_in_memory(void *map) {
    static unsigned char states[FILE_BYTES / 4096];
    require(mincore(map, FILE_BYTES, states) == 0, "cannot ask which pages are in memory");
    size_t count = 0;
    for (int i = 0; i < FILE_BYTES / getpagesize(); i++) {
        count += states[i] & 1;
    }
    return count;
}

// Pages that are still on their way from the last pass cannot be evicted at once.
static char *map_file(const Bench *bench, bool is_cold) {
    char *map = mmap(NULL, FILE_BYTES, PROT_READ, MAP_SHARED | (is_cold ? 0 : MAP_POPULATE),
                     bench->file, 0);
    require(map != MAP_FAILED, "cannot map the file");
    for (int attempt = 0; is_cold && pages_in_memory(map) > 0; attempt++) {
        require(attempt < 1000, "the file's pages cannot be evicted; is that folder on a disk?");
        posix_fadvise(bench->file, 0, 0, POSIX_FADV_DONTNEED);
    }
    return map;
}

// ---- Passes

static Pass read_windows(const Bench *bench, const dcg_graph *graph, const char *map, Order order) {
    size_t windows = FILE_BYTES / bench->window_bytes;
    size_t count = order == STRIDED || order == RANDOM ? windows / STRIDE : windows;
    unsigned short seed[3] = {4, 5, 6};
    Pass pass = {.milliseconds = -now_ms()};
    for (size_t i = 0; i < count; i++) {
        size_t window = order == RANDOM ? nrand48(seed) % windows : i * (windows / count);
        const uint32_t *x = (const uint32_t *)(map + window * bench->window_bytes);
        float y = 0;
        dcg_tensor arguments[] = {dcg_tensor_u32(x, (int64_t)(bench->window_bytes / sizeof *x)),
                                  dcg_tensor_f32(&y)};
        dcg_error error;
        require(!dcg_run(graph, arguments, 2, &error), error.message);
        pass.total += y;
    }
    pass.milliseconds += now_ms();
    return pass;
}

static Pass time_pass(const Bench *bench, Order order, const char *preset) {
    dcg_options *options = NULL;
    dcg_context *context = NULL;
    dcg_module *module = NULL;
    dcg_error error;
    require(!dcg_options_create(&options, &error) &&
                !dcg_options_set(options, "compute.threads", "1", &error) &&
                !dcg_options_set(options, "prefetch.preset", preset, &error) &&
                !dcg_context_create(options, &context, &error) &&
                !dcg_module_load_memory(context, dcg_output_data(bench->compiled),
                                        dcg_output_size(bench->compiled), &module, &error),
            error.message);
    char *map = map_file(bench, order != CACHED);
    Pass pass = read_windows(bench, dcg_module_graph(module, "total"), map, order);
    require(!dcg_prefetch_read_statistics(context, &pass.statistics, &error), error.message);
    dcg_module_destroy(module);
    dcg_context_destroy(context);
    dcg_options_destroy(options);
    munmap(map, FILE_BYTES);
    return pass;
}

static int by_time(const void *first, const void *second) {
    double difference = ((const Pass *)first)->milliseconds - ((const Pass *)second)->milliseconds;
    return (difference > 0) - (difference < 0);
}

static double mebibytes(uint64_t bytes) {
    return (double)bytes / (1 << 20);
}

static void report_order(const Bench *bench, Order order) {
    static Pass passes[COUNT_OF(PRESETS)][MAX_ROUNDS];
    for (int round = 0; round < bench->rounds; round++) {
        for (int turn = 0; turn < COUNT_OF(PRESETS); turn++) {
            int preset = (turn + round) % COUNT_OF(PRESETS);
            passes[preset][round] = time_pass(bench, order, PRESETS[preset]);
            require(passes[preset][round].total == passes[0][0].total, "the results differ");
        }
    }
    for (int preset = 0; preset < COUNT_OF(PRESETS); preset++) {
        qsort(passes[preset], (size_t)bench->rounds, sizeof(Pass), by_time);
        const Pass *median = &passes[preset][bench->rounds / 2];
        const dcg_prefetch_statistics *statistics = &median->statistics;
        printf("| %s | `%s` | %.0f | %.0f to %.0f | %.2f | %.0f | %.1f |\n", ORDERS[order],
               PRESETS[preset], median->milliseconds, passes[preset][0].milliseconds,
               passes[preset][bench->rounds - 1].milliseconds,
               passes[0][bench->rounds / 2].milliseconds / median->milliseconds,
               mebibytes(statistics->hit_bytes),
               mebibytes(statistics->wasted_bytes + statistics->pending_bytes));
    }
    fflush(stdout);
}

int main(int count, char **words) {
    long rounds = count > 2 ? strtol(words[2], NULL, 10) : 3;
    long window_kib = count > 3 ? strtol(words[3], NULL, 10) : 256;
    require(count >= 2 && count <= 4 && rounds >= 1 && rounds <= MAX_ROUNDS && window_kib >= 1 &&
                window_kib <= FILE_BYTES / STRIDE / 1024,
            "usage: prefetch-bench FOLDER [ROUNDS [WINDOW_KIB]]");
    Bench bench = {.compiled = compile(), .window_bytes = (size_t)window_kib * 1024};
    bench.rounds = (int)rounds;
    bench.file = make_file(words[1]);
    puts("| windows | preset | median ms | range | speed-up | MiB hit | MiB unused |");
    puts("|---|---|--:|--:|--:|--:|--:|");
    for (Order order = STRIDED; order <= CACHED; order++) {
        report_order(&bench, order);
    }
    dcg_output_destroy(bench.compiled);
    return 0;
}
