// The f32 functions whose accuracy is measured, and what they are compared with.
#pragma once

#include <stddef.h>

typedef enum { ASYMMETRIC, ODD, EVEN } Symmetry;

// The state of erand48 and jrand48, whose sequences are the same everywhere.
typedef struct {
    unsigned short state[3];
} Random;

typedef struct {
    const char *name;

    // With one argument. Symmetry and clamping spare calls of the reference, never of the code
    // under test: beyond `low` and `high` the result no longer changes, as far as an f32 can tell.
    double (*unary)(double);
    Symmetry symmetry;
    float low;
    float high;

    // With two. `draw` picks pairs that are likely to be hard.
    double (*binary)(double, double);
    void (*draw)(Random *random, float *x, float *y);
} Function;

const Function *function_at(size_t index); // null past the last
