// The strategies, and tuning by trial.
#include "runtime/pace.h"

enum {
    // The device starts while the host is still gathering the rest.
    EARLY_BATCH_LAUNCHES = 16,
    // A GPU's batch cannot be stopped, so it is kept to about this long...
    LONG_BATCH_NS = 100000000,
    // ...unless that would leave fewer launches than this.
    LEAST_TUNED_LAUNCHES = 32,
    // With calls further apart than this, staying awake saves a thousandth of the time between.
    RARE_CALL_NS = 100000000,
    // The latest gap between calls counts for one part in so many of the usual one.
    GAP_SMOOTHING = 4,
    // Only the fastest counts, which discounts cold caches and interruptions.
    RUNS_PER_TRIAL = 8,
    // Another number of threads must save one part in so many, or the difference may be noise.
    LEAST_SAVING = 10,
};

// The first only warms up. A dispatch that fills the machine does so under each, so the trials cost
// little.
static const WorkScale TRIALS[TRIAL_COUNT] = {WORK_AS_ESTIMATED, WORK_LESS, WORK_MORE,
                                              WORK_AS_ESTIMATED};

// ---- Strategies

uint32_t dcgrt_usual_batch_length(const dcg_options *options) {
    if (!options->optimizes) {
        return 1;
    }
    return options->strategy == STRATEGY_LATENCY ? EARLY_BATCH_LAUNCHES : MAX_BATCH_LAUNCHES;
}

// Threads may lose each other's updates, which an average can bear.
static Spin follow_call_rate(DeviceState *state, int64_t now) {
    int64_t gap = now - atomic_exchange(&state->latest_call, now);
    gap = gap < 2 * RARE_CALL_NS ? gap : 2 * RARE_CALL_NS;
    int64_t usual_gap = state->usual_gap_ns;
    usual_gap += (gap - usual_gap) / GAP_SMOOTHING;
    state->usual_gap_ns = usual_gap;
    if (usual_gap > RARE_CALL_NS) {
        return SPIN_NEVER;
    }
    return usual_gap < PATIENT_SPIN_NS ? SPIN_LONG : SPIN_BRIEFLY;
}

static Spin spin_for(DeviceState *state, int64_t now) {
    switch (state->context->options.strategy) {
    case STRATEGY_LATENCY:
        return SPIN_LONG;
    case STRATEGY_POWER_EFFICIENT:
        return SPIN_NEVER;
    case STRATEGY_ADAPTIVE:
        return follow_call_rate(state, now);
    default:
        return SPIN_BRIEFLY;
    }
}

// ---- Tuning

static bool is_tuning(const Tuner *tuner, const Queue *queue) {
    int trials = queue->driver->runs_on_host ? TRIAL_COUNT : 1;
    return tuner->runs < trials * RUNS_PER_TRIAL &&
           queue->device->context->options.auto_optimization;
}

static WorkScale best_scale(const Tuner *tuner) {
    int best = TRIAL_COUNT - 1;
    int64_t to_beat = tuner->best_ns[best] - (tuner->best_ns[best] / LEAST_SAVING);
    for (int trial = 1; trial < TRIAL_COUNT - 1; trial++) {
        if (tuner->best_ns[trial] < to_beat) {
            to_beat = tuner->best_ns[trial];
            best = trial;
        }
    }
    return TRIALS[best];
}

static void shorten_batches(Queue *queue, int64_t run_ns) {
    int64_t launch_ns = run_ns / (queue->launches_in_run + 1);
    while (queue->batch_length > LEAST_TUNED_LAUNCHES &&
           launch_ns > LONG_BATCH_NS / queue->batch_length) {
        queue->batch_length /= 2;
    }
}

void dcgrt_set_pace(Tuner *tuner, Queue *queue, int64_t now) {
    const dcg_context *context = queue->device->context;
    queue->spin = spin_for(queue->device, now);
    if (is_tuning(tuner, queue)) {
        queue->batch_length = dcgrt_usual_batch_length(&context->options);
        queue->work_scale = TRIALS[tuner->runs / RUNS_PER_TRIAL];
        tuner->start = dcgrt_now(context);
    }
}

void dcgrt_learn_pace(Tuner *tuner, Queue *queue) {
    if (!is_tuning(tuner, queue)) {
        return;
    }
    const dcg_context *context = queue->device->context;
    int64_t taken = dcgrt_now(context) - tuner->start;
    int64_t *best = &tuner->best_ns[tuner->runs / RUNS_PER_TRIAL];
    *best = tuner->runs % RUNS_PER_TRIAL == 0 || taken < *best ? taken : *best;
    tuner->runs++;
    if (is_tuning(tuner, queue)) {
        return;
    }
    if (queue->driver->runs_on_host) {
        queue->work_scale = best_scale(tuner);
    } else if (context->options.strategy != STRATEGY_THROUGHPUT) {
        shorten_batches(queue, *best);
    }
}
