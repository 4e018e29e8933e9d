// The choices that change how fast a run is and never what it gives: from the strategy, and from
// the timings of a binding's first runs.
#pragma once

#include "runtime/context.h"

enum { TRIAL_COUNT = 4 };

// It starts from zeros, and again whenever the dimensions change.
typedef struct {
    int runs; // that were timed
    int64_t start;
    int64_t best_ns[TRIAL_COUNT];
} Tuner;

// The first comes before each run, and the second after each that succeeds.
void dcgrt_set_pace(Tuner *tuner, Queue *queue, int64_t now);
void dcgrt_learn_pace(Tuner *tuner, Queue *queue);

// Before any tuning.
uint32_t dcgrt_usual_batch_length(const dcg_options *options);
