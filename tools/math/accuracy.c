// dcg-accuracy: the worst error of each compiled f32 function, in units in the last place (ULP).
#include "tools/math/functions.h"

#include <dcg/compiler.h>

#include <float.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: dcg-accuracy [--sample] [--function NAME] CPU...\n"
    "\n"
    "Measures each f32 function, compiled for these CPU variants, on all 2^32 arguments or on\n"
    "10^8 pairs. Prints a table, and exits with 1 if an error is above the promised 4 ULP.\n"
    "\n"
    "  --sample         try the special values, and about one in 4,000 of the rest\n"
    "  --function NAME  measure only this function\n"
    "\n"
    "example: dcg-accuracy --function exp native x86-64\n";

enum {
    PROMISED_ULP = 4,
    PAIR_COUNT = 100000000,
    SAMPLE_STEP = 4099, // a prime, so that the samples' low bits vary
    BATCH = 8192,       // arguments in one run: few enough to stay in the cache
};

// With their negations, in every combination.
static const float SPECIAL_VALUES[] = {
    0, FLT_TRUE_MIN, FLT_MIN, 0.5F, 1, 2, 3, 10, 0x1.fffffep23F, 0x1p24F, FLT_MAX, INFINITY, NAN,
};

typedef struct {
    const char *cpu;
    dcg_module *module;
    double worst; // ULP
    float worst_x;
    float worst_y;
} Variant;

typedef struct {
    const Function *function;
    Variant *variants;
    int variant_count;
    int step; // tries one argument in so many

    int count; // in the current batch
    float x[BATCH];
    float y[BATCH];
    double exact[BATCH];
    float got[BATCH];
} Sweep;

static _Noreturn void die(const char *message) {
    fprintf(stderr, "dcg-accuracy: %s\n", message);
    exit(1);
}

static dcg_module *compile(dcg_context *context, const Function *function, const char *cpu) {
    char text[128];
    snprintf(text, sizeof text, "graph main(x: f32[N], y: f32[N]) -> (z: f32[N]) { z = %s(%s) }",
             function->name, function->binary ? "x, y" : "x");
    dcg_source *source = NULL;
    dcg_compiler_options *options = NULL;
    dcg_output *output = NULL;
    dcg_module *module = NULL;
    dcg_error error;
    if (dcg_source_create("accuracy.dcg", text, strlen(text), &source, &error) ||
        dcg_compiler_options_create(&options, &error) ||
        dcg_compiler_add_cpu(options, cpu, &error)) {
        die(error.message);
    }
    if (dcg_compile(source, options, &output)) {
        die(dcg_output_diagnostics(output));
    }
    if (dcg_module_load_memory(context, dcg_output_data(output), dcg_output_size(output), &module,
                               &error)) {
        die(error.message);
    }
    dcg_output_destroy(output);
    dcg_compiler_options_destroy(options);
    dcg_source_destroy(source);
    return module;
}

static uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Of a result that is not the correctly rounded one. No error is allowed in a sign, a zero, an
// infinity or a NaN. An overflow that comes too early counts as 2^128.
static double error_in_ulp(float got, double exact) {
    if (isnan(got) || isnan(exact)) {
        return isnan(got) && isnan(exact) ? 0 : INFINITY;
    }
    if (!signbit(got) != !signbit(exact) || exact == 0 || isinf(exact)) {
        return INFINITY;
    }
    double magnitude = fabs(exact);
    float normal = magnitude < FLT_MIN ? FLT_MIN : magnitude > FLT_MAX ? FLT_MAX : (float)magnitude;
    double binade = float_of(bits_of(normal) & bits_of(INFINITY));
    double ulp = (binade > magnitude && binade > FLT_MIN ? binade / 2 : binade) * FLT_EPSILON;
    return fabs((isinf(got) ? 0x1p128 : fabsf(got)) - magnitude) / ulp;
}

// Annex F prescribes such results as exp(0), tanh(inf) and pow(x, 0).
static bool is_prescribed(const Sweep *sweep, int i) {
    bool is_special = sweep->x[i] == 0 || isinf(sweep->x[i]) ||
                      (sweep->function->binary && (sweep->y[i] == 0 || isinf(sweep->y[i])));
    return is_special && (float)sweep->exact[i] == sweep->exact[i];
}

static void measure_variant(Sweep *sweep, Variant *variant) {
    dcg_tensor arguments[] = {dcg_tensor_f32(sweep->x, sweep->count),
                              dcg_tensor_f32(sweep->y, sweep->count),
                              dcg_tensor_f32(sweep->got, sweep->count)};
    dcg_error error;
    if (dcg_run(dcg_module_graph(variant->module, "main"), arguments, 3, &error)) {
        die(error.message);
    }
    for (int i = 0; i < sweep->count; i++) {
        if (bits_of(sweep->got[i]) == bits_of((float)sweep->exact[i])) {
            continue;
        }
        double ulp =
            is_prescribed(sweep, i) ? INFINITY : error_in_ulp(sweep->got[i], sweep->exact[i]);
        if (ulp > variant->worst) {
            variant->worst = ulp;
            variant->worst_x = sweep->x[i];
            variant->worst_y = sweep->y[i];
        }
    }
}

static void measure_batch(Sweep *sweep) {
    for (int i = 0; i < sweep->variant_count; i++) {
        measure_variant(sweep, &sweep->variants[i]);
    }
}

static void call_reference(Sweep *sweep) {
    const Function *function = sweep->function;
    if (function->binary) {
        for (int i = 0; i < sweep->count; i++) {
            sweep->exact[i] = function->binary(sweep->x[i], sweep->y[i]);
        }
        return;
    }
    double below = function->unary(function->low);
    double above = function->unary(function->high);
    for (int i = 0; i < sweep->count; i++) {
        float x = sweep->x[i];
        bool is_clamped = isfinite(x) && (x < function->low || x > function->high);
        sweep->exact[i] = is_clamped ? (x < 0 ? below : above) : function->unary(x);
    }
}

static void negate_batch(Sweep *sweep) {
    Symmetry symmetry = sweep->function->symmetry;
    for (int i = 0; i < sweep->count; i++) {
        sweep->x[i] = -sweep->x[i];
        sweep->exact[i] = symmetry == ODD ? -sweep->exact[i] : sweep->exact[i];
    }
    if (symmetry == ASYMMETRIC) {
        call_reference(sweep);
    }
}

static void sweep_special_values(Sweep *sweep) {
    int count = 2 * (int)(sizeof SPECIAL_VALUES / sizeof *SPECIAL_VALUES);
    sweep->count = count * count;
    for (int i = 0; i < sweep->count; i++) {
        int row = i / count;
        int column = i % count;
        sweep->x[i] = row % 2 ? -SPECIAL_VALUES[row / 2] : SPECIAL_VALUES[row / 2];
        sweep->y[i] = column % 2 ? -SPECIAL_VALUES[column / 2] : SPECIAL_VALUES[column / 2];
    }
    call_reference(sweep);
    measure_batch(sweep);
}

static void sweep_bit_patterns(Sweep *sweep) {
    for (uint32_t bits = 0; bits <= INT32_MAX;) {
        for (sweep->count = 0; sweep->count < BATCH && bits <= INT32_MAX; bits += sweep->step) {
            sweep->x[sweep->count++] = float_of(bits);
        }
        call_reference(sweep);
        measure_batch(sweep);
        negate_batch(sweep);
        measure_batch(sweep);
    }
}

static void sweep_pairs(Sweep *sweep) {
    Random random = {{1, 2, 3}};
    for (int left = PAIR_COUNT / sweep->step; left > 0; left -= sweep->count) {
        sweep->count = left < BATCH ? left : BATCH;
        for (int i = 0; i < sweep->count; i++) {
            sweep->function->draw(&random, &sweep->x[i], &sweep->y[i]);
        }
        call_reference(sweep);
        measure_batch(sweep);
    }
}

static void print_heading(const Sweep *sweep) {
    printf("| function |");
    for (int i = 0; i < sweep->variant_count; i++) {
        printf(" ULP on %s | at |", sweep->variants[i].cpu);
    }
    printf("\n|---|");
    for (int i = 0; i < sweep->variant_count; i++) {
        printf("---|---|");
    }
    printf("\n");
}

static void print_row(const Sweep *sweep) {
    printf("| `%s` |", sweep->function->name);
    for (int i = 0; i < sweep->variant_count; i++) {
        const Variant *variant = &sweep->variants[i];
        // Rounded up, so that the figure is a bound.
        printf(" %.2f | %.9g", ceil(variant->worst * 100) / 100, variant->worst_x);
        if (sweep->function->binary) {
            printf(", %.9g", variant->worst_y);
        }
        printf(" |");
    }
    printf("\n");
    fflush(stdout);
}

// Gives whether the function keeps its promise.
static bool measure_function(Sweep *sweep, dcg_context *context) {
    for (int i = 0; i < sweep->variant_count; i++) {
        const char *cpu = sweep->variants[i].cpu;
        // Correctly rounded results are passed over, and they are within half a unit.
        sweep->variants[i] =
            (Variant){.cpu = cpu, .module = compile(context, sweep->function, cpu), .worst = 0.5};
    }
    sweep_special_values(sweep);
    if (sweep->function->binary) {
        sweep_pairs(sweep);
    } else {
        sweep_bit_patterns(sweep);
    }
    print_row(sweep);
    bool is_accurate = true;
    for (int i = 0; i < sweep->variant_count; i++) {
        is_accurate &= sweep->variants[i].worst <= PROMISED_ULP;
        dcg_module_destroy(sweep->variants[i].module);
    }
    return is_accurate;
}

// The reference takes most of the time and has one thread, so more would only wait.
static dcg_context *create_context(void) {
    dcg_options *options = NULL;
    dcg_context *context = NULL;
    dcg_error error;
    if (dcg_options_create(&options, &error) ||
        dcg_options_set(options, "compute.threads", "1", &error) ||
        dcg_context_create(options, &context, &error)) {
        die(error.message);
    }
    dcg_options_destroy(options);
    return context;
}

static bool measure_all(Sweep *sweep, const Function *only) {
    dcg_context *context = create_context();
    bool is_accurate = true;
    print_heading(sweep);
    for (size_t i = 0; (sweep->function = function_at(i)); i++) {
        if (!only || only == sweep->function) {
            is_accurate &= measure_function(sweep, context);
        }
    }
    dcg_context_destroy(context);
    return is_accurate;
}

static const Function *function_named(const char *name) {
    for (size_t i = 0; function_at(i); i++) {
        if (strcmp(function_at(i)->name, name) == 0) {
            return function_at(i);
        }
    }
    fprintf(stderr, "dcg-accuracy: '%s' is not one of the approximated functions\n", name);
    exit(2);
}

int main(int argc, char **argv) {
    static const struct option FLAGS[] = {{"sample", no_argument, NULL, 's'},
                                          {"function", required_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    Sweep sweep = {.step = 1};
    const Function *only = NULL;
    for (int flag = 0; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        if (flag == 's') {
            sweep.step = SAMPLE_STEP;
        } else if (flag == 'f') {
            only = function_named(optarg);
        } else {
            fputs(USAGE, flag == 'h' ? stdout : stderr);
            return flag == 'h' ? 0 : 2;
        }
    }
    sweep.variant_count = argc - optind;
    if (sweep.variant_count == 0) {
        fputs(USAGE, stderr);
        return 2;
    }
    sweep.variants = calloc(sweep.variant_count, sizeof *sweep.variants);
    if (!sweep.variants) {
        die("out of memory");
    }
    for (int i = 0; i < sweep.variant_count; i++) {
        sweep.variants[i].cpu = argv[optind + i];
    }
    bool is_accurate = measure_all(&sweep, only);
    free(sweep.variants);
    return is_accurate ? 0 : 1;
}
