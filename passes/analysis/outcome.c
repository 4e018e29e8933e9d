// Adds up a compilation's actions and buffers, asking the cost model for every time.
#include "passes/analysis/outcome.h"

#include "passes/analysis/summary.h"
#include "passes/cost/cost.h"
#include "passes/plan/assemble.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const Context *context;
    Map written;      // the nodes as written, by result
    Map counted;      // those of them that some dispatch has computed
    int kernel_count; // so far
    Outcome outcome;
} Tally;

static bool only_moves_data(const Node *node) {
    return node_is_copy(node) || node_is_fill(node);
}

// A dispatch is set against one of its nodes: one that computes, if it has any.
static void count_fused(Tally *tally, const Nest *nest) {
    int computing = 0;
    int moving = 0;
    FOR_EACH (node, nest->nodes) {
        const Node *written = map_get(&tally->written, (*node)->result);
        if (written && !map_get(&tally->counted, written)) {
            map_put(tally->context->ir->arena, &tally->counted, written, written);
            *(only_moves_data(written) ? &moving : &computing) += 1;
        }
    }
    tally->outcome.fused_nodes += computing > 0 ? computing - 1 : 0;
    tally->outcome.merged_moves += computing > 0 || moving == 0 ? moving : moving - 1;
}

static void add_dispatch(Tally *tally, const Action *action, double runs) {
    const Context *context = tally->context;
    Work work = action->nest ? action->nest->work : estimate_copy(context->ir, action->to);
    KernelSummary summary = summarise_dispatch(context, action, work);
    summary.estimated_time_ms *= runs;
    if (action->nest) {
        summary.name = kernel_name(context->ir->arena, context->graph, tally->kernel_count++);
        count_fused(tally, action->nest);
    }
    PUSH(context->ir->arena, tally->outcome.kernels, summary);
    tally->outcome.operations += runs * work.operations;
    tally->outcome.time_ns += runs * dispatch_ns(context->target, work);
}

static void add_actions(Tally *tally, const ActionList *actions, double runs) {
    FOR_EACH (place, *actions) {
        const Action *action = *place;
        if (action->kind == ACTION_REPEAT) {
            double passes = fmax(poly_estimate(action->node->repeat->counter->extent), 0);
            add_actions(tally, &action->body, runs * passes);
        } else if (action->kind == ACTION_NEST || action->kind == ACTION_COPY) {
            add_dispatch(tally, action, runs);
        }
    }
}

static double submission_count(const StepList *steps) {
    double count = 0;
    FOR_EACH (step, *steps) {
        if (step->kind == STEP_REPEAT) {
            count += fmax(poly_estimate(step->counter->extent), 0) * submission_count(&step->body);
        }
        count += step->kind == STEP_SUBMIT;
    }
    return count;
}

typedef struct {
    double tick; // a buffer is released half a tick after its last use
    double bytes;
} Change;

static int by_tick(const void *a, const void *b) {
    double difference = ((const Change *)a)->tick - ((const Change *)b)->tick;
    return (difference > 0) - (difference < 0);
}

static void add_buffers(Tally *tally, const Plan *plan) {
    Ir *ir = tally->context->ir;
    Change *changes = NEW_ARRAY(ir->arena, Change, 2 * plan->buffers.count);
    size_t change_count = 0;
    FOR_EACH (buffer, plan->buffers) {
        double bytes = fmax(poly_estimate(tensor_bytes(ir, buffer->tensor)), 0);
        if (buffer->kind == BUFFER_TEMPORARY) {
            changes[change_count++] = (Change){buffer->first_use, bytes};
            changes[change_count++] = (Change){buffer->last_use + 0.5, -bytes};
            continue;
        }
        bool is_inout = buffer->kind == BUFFER_PARAMETER &&
                        plan->graph->parameters.items[buffer->parameter].kind == PARAMETER_INOUT;
        tally->outcome.least_bytes += is_inout ? 2 * bytes : bytes;
        tally->outcome.footprint += bytes;
    }
    qsort(changes, change_count, sizeof *changes, by_tick);
    double held = 0;
    double peak = 0;
    for (size_t i = 0; i < change_count; i++) {
        held += changes[i].bytes;
        peak = fmax(peak, held);
    }
    tally->outcome.footprint += peak;
}

Outcome outcome_of(const Graph *written, const Compilation *compilation) {
    const Context *context = &compilation->context;
    Tally tally = {.context = context};
    Block nodes = graph_all_nodes(context->ir, written);
    FOR_EACH (node, nodes) {
        if ((*node)->value) {
            map_put(context->ir->arena, &tally.written, (*node)->result, *node);
        }
    }
    add_actions(&tally, &compilation->actions, 1);
    add_buffers(&tally, compilation->plan);
    tally.outcome.time_ns +=
        submission_count(&compilation->plan->steps) * context->target->submission_ns;
    return tally.outcome;
}
