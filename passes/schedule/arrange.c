// Puts each arrangement of a nest to the cost model.
#include "passes/schedule/arrange.h"

#include "passes/cost/measures.h"
#include "passes/schedule/blocks.h"
#include "passes/schedule/readers.h"
#include "passes/schedule/regions.h"
#include "passes/schedule/tiles.h"

#include <math.h>

enum {
    // Reducers that take fewer steps than this, in all, are over before blocks could pay.
    FEWEST_STEPS_FOR_BLOCKS = 1 << 14,
    // Only this many of the grid's last indices are tried.
    MOST_INDICES_TRIED = 3,
};

// Blocks cost code and compile time, so they have to save this share of the arithmetic.
static const double LEAST_SAVING = 0.1;

typedef struct {
    Nest nest;
    Work work;
    Optimization kind; // OPTIMIZATION_COUNT for the nest as it was
} Arrangement;

static void consider(const Estimator *estimator, Nest *nest, Optimization kind, Arrangement *best) {
    const Target *target = estimator->target;
    share_loops(estimator->ir, nest);
    Work work = estimate_nest(estimator, nest);
    double share = best->kind == OPTIMIZATION_COUNT ? 1 - LEAST_SAVING : 1;
    if (arithmetic_ns(target, work) < share * arithmetic_ns(target, best->work) &&
        dispatch_ns(target, work) <= dispatch_ns(target, best->work)) {
        *best = (Arrangement){*nest, work, kind};
    }
}

static void consider_blocks(const Estimator *outer, const Nest *unresolved, Arrangement *best) {
    Ir *ir = outer->ir;
    Nest nest = copy_nest(ir->arena, unresolved);
    if (outer->inlined) {
        finish_inlining(ir, outer->inlined, &nest);
    }
    Estimator estimator = *outer;
    estimator.inlined = NULL;
    int first = nest.grid.count > MOST_INDICES_TRIED ? nest.grid.count - MOST_INDICES_TRIED : 0;
    for (int i = nest.grid.count - 1; i >= first; i--) {
        const Symbol *index = nest.grid.items[i];
        Nest tried;
        if (nest.sweeps.count == 1 && unroll_grid(ir, &nest, index, &tried)) {
            consider(&estimator, &tried, DID_UNROLLED_GRID, best);
        }
        if (form_panel(&estimator, &nest, index, &tried)) {
            consider(&estimator, &tried, DID_PANEL, best);
        }
    }
}

static bool find_best(const Estimator *estimator, Arena *arena, const Nest *nest,
                      Arrangement *best) {
    *best = (Arrangement){.nest = *nest, .kind = OPTIMIZATION_COUNT};
    if (nest_has_halo(nest)) {
        best->kind = DID_TILED;
        if (!tile_around_halos(estimator, arena, nest, &best->nest)) {
            return false;
        }
    }
    best->work = estimate_nest(estimator, &best->nest);
    if (best->kind != DID_TILED && best->work.reducer_steps >= FEWEST_STEPS_FOR_BLOCKS &&
        !target_has_groups(estimator->target) && !nest_is_sequential(nest)) {
        consider_blocks(estimator, nest, best);
    }
    return true;
}

double arranged_ns(const Estimator *estimator, Arena *arena, const Nest *nest) {
    Arrangement best;
    return find_best(estimator, arena, nest, &best) ? dispatch_ns(estimator->target, best.work)
                                                    : INFINITY;
}

void arrange_nest(Context *context, const Estimator *estimator, Nest *nest) {
    if (context->level < OPTIMIZE_FULLY) {
        return;
    }
    // Placement has only made nests that have an arrangement.
    Arrangement best;
    find_best(estimator, context->ir->arena, nest, &best);
    best.nest.names = nest->names;
    *nest = best.nest;
    if (best.kind != OPTIMIZATION_COUNT) {
        context->counts[best.kind]++;
    }
    share_loops(context->ir, nest);
    context->counts[DID_PACKED] += nest->packed_count;
    context->counts[DID_SHARED_LOOP] += nest->siblings.count > 0;
}
