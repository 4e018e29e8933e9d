// Measures this CPU's ceilings on all cores: reading, copying (bytes read plus bytes written) and
// multiply-adds.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// The widest register: a wider vector would spill, and measure the stack.
typedef float vec __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
enum {
    LANES = sizeof(vec) / sizeof(float),
    COUNT = (1 << 25) / LANES,
    CHAINS = 12,
    STEPS = 20000000,
    TRIES = 7
};

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double best(double rate, double work, double start) {
    double now = work / (seconds() - start) / 1e9;
    return now > rate ? now : rate;
}

int main(void) {
    vec *a = aligned_alloc(64, COUNT * sizeof(vec));
    vec *b = aligned_alloc(64, COUNT * sizeof(vec));
    double read = 0;
    double copy = 0;
    double fma = 0;
    float sink = 0;
    for (long i = 0; i < COUNT; i++) {
        a[i] = b[i] = (vec){0} + (float)(i % 7);
    }
    for (int t = 0; t < TRIES; t++) {
        double start = seconds();
#pragma omp parallel reduction(+ : sink)
        {
            vec sum = {0};
#pragma omp for
            for (long i = 0; i < COUNT; i++) {
                sum += a[i] * b[i];
            }
            for (int lane = 0; lane < LANES; lane++) {
                sink += sum[lane];
            }
        }
        read = best(read, 2.0 * COUNT * sizeof(vec), start);
        start = seconds();
        // In place, because a plain copy also reads its target. One with streaming stores comes
        // close to this.
#pragma omp parallel for
        for (long i = 0; i < COUNT; i++) {
            b[i] += 1;
        }
        copy = best(copy, 2.0 * COUNT * sizeof(vec), start);
        start = seconds();
        int threads = 0;
#pragma omp parallel reduction(+ : sink, threads)
        {
            threads++;
            vec chain[CHAINS];
            for (int c = 0; c < CHAINS; c++) {
                chain[c] = a[c];
            }
            for (long i = 0; i < STEPS; i++) {
                for (int c = 0; c < CHAINS; c++) {
                    chain[c] = chain[c] * 0.5f + 1;
                }
            }
            for (int c = 0; c < CHAINS; c++) {
                for (int lane = 0; lane < LANES; lane++) {
                    sink += chain[c][lane];
                }
            }
        }
        fma = best(fma, 2.0 * LANES * CHAINS * STEPS * threads, start);
    }
    printf("{\"read_gb_per_s\": %.1f, \"copy_gb_per_s\": %.1f, \"gflop_per_s\": %.0f}\n", read,
           copy, fma);
    free(a);
    free(b);
    return sink == 0;
}
