// Counts the instructions of a nest, and on the way chooses which of its loops to spread over
// lanes. The same count serves a GPU, whose lanes are the threads of a group.
#include "passes/cost/lanes.h"
#include "passes/cost/measures.h"
#include "passes/schedule/access.h"
#include "passes/schedule/runs.h"

#include <math.h>
#include <stdlib.h>

// In instructions, unless the name says otherwise.
enum {
    LOOP_STEP = 1,
    // Starting a task, with the divisions that find its indices.
    TASK_START = 12,
    // The same for a point of a group's tile, whose divisors are small constants.
    POINT_IN_TILE = 6,
    // Starting a spread loop and its masked last step.
    SPREAD_START = 6,
    // Each round of combining a reducer's lanes.
    COMBINE_ROUND = 3,
    // Each lane of an access that is not consecutive, or of an integer division.
    SEPARATE_LANE = 2,
    // A vector of a block that is transposed in registers.
    TRANSPOSED_LOAD = 4,
    // The lanes that share one memory transaction on a GPU; a vector has no more than this.
    MOST_SEPARATE_LANES = 16,
    // About a microsecond: long enough to hide a task's start, short enough to share out evenly.
    TASK_INSTRUCTIONS = 8192,
    // Vectors in flight in a loop that would otherwise wait on its own results, each of which takes
    // about 4 cycles: an accumulator's, or those of a long chain such as a polynomial.
    LATENCY_HIDING_VECTORS = 4,
    // A shorter body has no such chain, and a body past the second size has work enough to overlap.
    SHORT_BODY = 16,
    LONG_BODY = 200,
    // A load that moves this many bytes with each pass is past what prefetchers follow, and its
    // lines crowd into a few sets of the cache.
    LONG_STRIDE_BYTES = 1024,
};

// A load that all lanes share serves every vector in flight, of which there are two or more.
static const double SHARED_LOAD = 0.5;

typedef struct {
    const Estimator *estimator;
    const Nest *nest;
    Nest *chosen;
    Table loop_costs;
} Counter;

// The innermost loop in which most of some code's time goes.
typedef struct {
    double instructions; // of all its passes
    double size;
    double state_vectors; // that it carries from pass to pass, for each vector of lanes
    bool is_irregular;
} Hotspot;

// The body of one loop, under one choice of lanes.
typedef struct {
    const Symbol *lane;        // the index that is spread, here or further out; or null
    const SymbolSet *varying;  // that index, and the states that follow it
    const SymbolSet *changing; // from pass to pass; null if nothing is moved out of the loop
    const Symbol *index;       // of a reducer's loop; otherwise null
    const Symbol *column;      // of a sweep's loop inside the lanes; otherwise null
    LaneView *view;            // null unless the lanes are a sweep's, on a CPU
    Map reused;                // the vectors that are loaded for more than one use
    int widest_lane;           // in bytes
    bool may_spread;
    bool lanes_have_scratch;
    Map seen;
    double each_pass;
    double once;
    double size; // the instructions of one pass, with each inner loop counted once
    bool has_loop;
    bool is_irregular; // has work that is done lane by lane, so wider vectors only add code
    double state_vectors;
    Hotspot hotspot; // among the loops inside
} Body;

static void add_expr(Counter *counter, Body *body, const Expr *expr);

static Body body_inside(const Body *outer, const SymbolSet *changing) {
    return (Body){.lane = outer->lane,
                  .varying = outer->varying,
                  .changing = changing,
                  .view = outer->view,
                  .may_spread = outer->may_spread,
                  .lanes_have_scratch = outer->lanes_have_scratch};
}

static Body spread_over(Counter *counter, Body body, const Symbol *index) {
    body.lane = index;
    body.varying = symbols_only(counter->estimator->ir, index);
    body.may_spread &= !target_has_groups(counter->estimator->target);
    return body;
}

static Body sweep_over(Counter *counter, Body body, const Symbol *index, const Symbol *channel) {
    const Estimator *estimator = counter->estimator;
    body = spread_over(counter, body, index);
    if (!target_has_groups(estimator->target) && !body.lanes_have_scratch) {
        body.view = view_from_lanes(estimator->ir, estimator->workspace, index, channel);
        body.lane = body.view->lane;
        body.varying = body.view->varying;
        body.changing = body.changing ? body.varying : NULL;
    }
    return body;
}

// 2 where an instruction serves twice the lanes that it does for f32.
static int density(const Body *body) {
    return body->view && !body->has_loop && !body->is_irregular && body->widest_lane <= 2 ? 2 : 1;
}

static void note_lanes_of(Body *body, const Expr *expr) {
    if (expr_varies(expr, body->varying) && bytes_in_a_lane(expr) > body->widest_lane) {
        body->widest_lane = bytes_in_a_lane(expr);
    }
}

static double lane_by_lane(Counter *counter, Body *body) {
    body->is_irregular = true;
    const Target *target = counter->estimator->target;
    int lanes = target_has_groups(target) ? MOST_SEPARATE_LANES : native_lanes(target);
    return SEPARATE_LANE * fmin(lanes, MOST_SEPARATE_LANES);
}

static bool sets_meet(const SymbolSet *a, const SymbolSet *b) {
    bool meet = false;
    for (int i = 0; i < a->count; i++) {
        meet |= symbols_have(b, a->items[i]);
    }
    return meet;
}

static void charge(Body *body, const SymbolSet *symbols, double instructions) {
    if (!body->changing || sets_meet(symbols, body->changing)) {
        body->each_pass += instructions;
    } else {
        body->once += instructions;
    }
}

// Steps through an affine offset come with the loop, so only what is opaque costs anything, and
// only where it changes.
static void add_poly(Counter *counter, Body *body, const Poly *poly) {
    for (int i = 0; i < poly->term_count; i++) {
        for (int j = 0; j < poly->terms[i].monomial->degree; j++) {
            const Atom *atom = poly->terms[i].monomial->factors[j];
            bool changes = body->changing ? sets_meet(atom->symbols, body->changing)
                                          : atom->symbols->count > 0;
            if (atom->symbol || !changes || map_get(&body->seen, atom)) {
                continue;
            }
            map_put(counter->estimator->workspace, &body->seen, atom, atom);
            add_poly(counter, body, atom->left);
            bool divides = atom->op == OP_DIVIDE || atom->op == OP_MODULO;
            bool varies = body->lane && symbols_have(atom->symbols, body->lane);
            double cost = opcode_facts(atom->op)->cost +
                          (divides && varies ? lane_by_lane(counter, body) : 0);
            body->size += cost;
            body->each_pass += cost;
        }
    }
}

// Scratch that lanes have for themselves is laid out with the lanes last.
static bool is_in_lanes_scratch(const Counter *counter, const Body *body, const Expr *read) {
    if (!body->lanes_have_scratch || !body->lane || read_axis_of(read, body->lane) < 0) {
        return false;
    }
    bool may_be_stage =
        counter->estimator->unplaced && map_get(counter->estimator->unplaced, read->tensor);
    FOR_EACH (sweep, counter->nest->sweeps) {
        FOR_EACH (stage, (*sweep)->stages) {
            may_be_stage = stage->node->result == read->tensor ? stage->in_scratch : may_be_stage;
        }
    }
    return may_be_stage;
}

static bool has_long_stride(Ir *ir, const Body *body, const Expr *read, const Expr *offset) {
    const Poly *stride =
        body->index && offset->poly ? poly_coefficient(ir, offset->poly, body->index) : NULL;
    return stride && fabs(poly_estimate(stride)) * type_bytes(read->type) >= LONG_STRIDE_BYTES;
}

static double access_cost(Counter *counter, Body *body, const Expr *read, bool is_store) {
    Ir *ir = counter->estimator->ir;
    Layout layout = row_major_layout(ir, read->tensor);
    const Expr *offset = read_offset(ir, read, &layout);
    add_expr(counter, body, offset);
    add_expr(counter, body, read_guard(read));
    note_lanes_of(body, read);
    offset = seen_from_lanes(body->view, offset);
    if (is_in_lanes_scratch(counter, body, read)) {
        return 1;
    }
    AccessPattern pattern = access_pattern(ir, offset, body->lane, body->varying);
    if (target_has_groups(counter->estimator->target)) {
        return group_access_cost(counter->nest, read, offset, body->lane, pattern);
    }
    if (body->column && !is_store && is_transposed(ir, read, body->lane, body->column)) {
        return TRANSPOSED_LOAD;
    }
    if (pattern == ACCESS_SCATTERED) {
        int stride = short_stride(ir, offset, body->lane, is_store);
        bool shuffles = stride != 0 && expr_is_true(read_guard(read));
        return shuffles ? 2 * abs(stride) : lane_by_lane(counter, body);
    }
    double load = pattern == ACCESS_UNIFORM && body->lane ? SHARED_LOAD : 1;
    return has_long_stride(ir, body, read, offset) ? 2 * load : load;
}

// A body that spends most of its time in an inner loop gets the lanes that suit that loop.
static Hotspot hotspot_of(const Body *body, double passes) {
    Hotspot hotspot = body->hotspot;
    if (2 * hotspot.instructions < body->each_pass) {
        hotspot = (Hotspot){body->each_pass, body->size, body->state_vectors, body->is_irregular};
    }
    hotspot.instructions *= passes;
    return hotspot;
}

static int vectors_in_flight(const Target *target, const Body *body) {
    Hotspot hotspot = hotspot_of(body, 1);
    if (hotspot.is_irregular || hotspot.size > LONG_BODY) {
        return 1;
    }
    bool waits = hotspot.state_vectors > 0 || body->has_loop || hotspot.size >= SHORT_BODY;
    int vectors = waits ? LATENCY_HIDING_VECTORS : 2;
    if (!body->has_loop && vectors * (int)body->reused.count >= target->vector_registers) {
        vectors = 2;
    }
    // Besides the states, each vector needs a register for an operand, and all share one more.
    while (vectors > 1 && (vectors * (hotspot.state_vectors + 1)) + 1 > target->vector_registers) {
        vectors /= 2;
    }
    return vectors;
}

static int lanes_for(const Target *target, const Body *body, double points) {
    int lanes = native_lanes(target);
    if (!target_has_groups(target)) {
        int widest = lanes * density(body) * vectors_in_flight(target, body);
        while (lanes < widest && 2 * lanes <= points) {
            lanes *= 2;
        }
    }
    return lanes;
}

static void record_lanes(Counter *counter, const Symbol *index, const Body *body) {
    int lanes = lanes_for(counter->estimator->target, body, expected_in_task(counter->nest, index));
    Arena *arena = counter->estimator->ir->arena;
    map_put(arena, &counter->chosen->lanes, index, arena_copy(arena, &lanes, sizeof lanes));
}

static double spread_steps(Counter *counter, const Body *body, double points) {
    return ceil(points / (native_lanes(counter->estimator->target) * density(body)));
}

static double spread_cost(Counter *counter, const Body *body, double points) {
    double rounds = body->state_vectors * log2(native_lanes(counter->estimator->target));
    return SPREAD_START + (rounds * COMBINE_ROUND) + body->once +
           (spread_steps(counter, body, points) * (body->each_pass + LOOP_STEP));
}

// The cheaper of running a loop in order and spreading it. `plain` and `spread` are its two bodies.
static double choose_loop(Counter *counter, const Symbol *index, const Body *plain,
                          const Body *spread) {
    double in_order =
        plain->once + (expected_in_task(counter->nest, index) * (plain->each_pass + LOOP_STEP));
    if (!spread) {
        return in_order;
    }
    double over_lanes = spread_cost(counter, spread, expected_in_task(counter->nest, index));
    if (counter->chosen && over_lanes < in_order) {
        record_lanes(counter, index, spread);
    }
    return fmin(in_order, over_lanes);
}

static const SymbolSet *with_binders(Ir *ir, const SymbolSet *set, const Expr *expr, int first) {
    for (int i = first; i < expr->binder_count; i++) {
        set = symbols_union(ir, set, symbols_only(ir, expr->binders[i]));
    }
    return set;
}

static ExprList loop_with_siblings(const Counter *counter, const Expr *const *loop) {
    const ExprList *siblings = map_get(&counter->nest->siblings, *loop);
    return siblings ? *siblings : (ExprList){(const Expr **)loop, 1, 1};
}

static void add_steps(Counter *counter, Body *body, const Expr *first) {
    ExprList loops = loop_with_siblings(counter, &first);
    FOR_EACH (place, loops) {
        const Expr *loop = *place;
        for (int i = 1; i < loop->operand_count; i++) {
            add_expr(counter, body, loop->operands[i]);
        }
        bool is_fused = is_sum_of_fused_products(counter->estimator->ir, loop);
        body->each_pass += is_fused ? 0 : opcode_facts(loop->op)->cost;
        body->state_vectors += loop->op == OP_REDUCE
                                   ? fmax((double)type_bytes(loop->type) / type_bytes(TYPE_F32), 1)
                                   : 1;
    }
}

typedef struct {
    double instructions;
    double size;
    bool is_irregular;
    Hotspot hotspot;
} LoopCost;

// `around` has only the lanes that the loop itself varies with.
static LoopCost measure_loop(Counter *counter, const Body *around, const Expr *loop) {
    Ir *ir = counter->estimator->ir;
    const Symbol *index = loop->binders[0];
    Body plain = body_inside(around, with_binders(ir, symbols_none(), loop, 0));
    plain.varying = around->lane ? with_binders(ir, around->varying, loop, 1) : around->varying;
    plain.index = index;
    Body spread = spread_over(counter, plain, index);
    spread.lanes_have_scratch = false;
    bool may_spread = loop->op == OP_REDUCE && !around->lane && around->may_spread;
    add_steps(counter, &plain, loop);
    if (may_spread) {
        add_steps(counter, &spread, loop);
    }
    plain.is_irregular |= expr_varies(loop->operands[0], around->varying);
    return (LoopCost){choose_loop(counter, index, &plain, may_spread ? &spread : NULL), plain.size,
                      plain.is_irregular, hotspot_of(&plain, expected_count(index))};
}

// Each loop is tried both ways, so without a memo the work would double with each level of nesting.
static double loop_cost(Counter *counter, Body *outer, const Expr *loop) {
    Body around = {.varying = symbols_none(), .may_spread = outer->may_spread};
    if (expr_varies(loop, outer->varying)) {
        around = body_inside(outer, NULL);
    }
    const uintptr_t key[] = {(uintptr_t)loop, (uintptr_t)around.lane, around.may_spread,
                             around.lanes_have_scratch};
    const LoopCost *cost = table_get(&counter->loop_costs, key, sizeof key);
    if (!cost) {
        Arena *arena = counter->estimator->workspace;
        LoopCost measured = measure_loop(counter, &around, loop);
        cost = arena_copy(arena, &measured, sizeof measured);
        table_put(arena, &counter->loop_costs, key, sizeof key, cost);
    }
    ExprList loops = loop_with_siblings(counter, &loop);
    FOR_EACH (sibling, loops) {
        map_put(counter->estimator->workspace, &outer->seen, *sibling, *sibling);
    }
    if (around.lane && cost->hotspot.instructions > outer->hotspot.instructions) {
        outer->hotspot = cost->hotspot;
    }
    add_expr(counter, outer, loop->operands[0]);
    outer->has_loop = true;
    outer->size += cost->size;
    outer->is_irregular |= cost->is_irregular;
    return cost->instructions;
}

static double operation_cost(Counter *counter, Body *body, const Expr *expr) {
    for (int i = 0; i < expr->operand_count; i++) {
        add_expr(counter, body, expr->operands[i]);
    }
    note_lanes_of(body, expr);
    bool divides = expr->op == OP_MODULO || (expr->op == OP_DIVIDE && !type_is_float(expr->type));
    bool calls = expr->type == TYPE_F64 && opcode_is(expr->op, APPROXIMATE);
    bool is_separate = (divides || calls) && expr_varies(expr, body->varying);
    return opcode_facts(expr->op)->cost + (is_separate ? lane_by_lane(counter, body) : 0);
}

static void add_expr(Counter *counter, Body *body, const Expr *expr) {
    expr = seen_from_lanes(body->view, after_inlining(counter->estimator, expr));
    if (map_get(&body->seen, expr)) {
        if (expr->op == OP_READ && body->view && expr_varies(expr, body->varying)) {
            map_put(counter->estimator->workspace, &body->reused, expr, expr);
        }
        return;
    }
    map_put(counter->estimator->workspace, &body->seen, expr, expr);
    if (expr->op == OP_REDUCE || expr->op == OP_LOOP) {
        charge(body, expr->symbols, loop_cost(counter, body, expr));
        return;
    }
    if (expr->op == OP_POLY) {
        add_poly(counter, body, expr->poly);
        return;
    }
    if (expr->op == OP_SCAN && expr_varies(expr, body->varying)) {
        body->varying = with_binders(counter->estimator->ir, body->varying, expr, 0);
    }
    double cost = expr->op == OP_READ ? access_cost(counter, body, expr, false)
                                      : operation_cost(counter, body, expr);
    body->size += cost;
    charge(body, expr->symbols, cost);
}

static Body sweep_body(Counter *counter, Body body, const Sweep *sweep) {
    FOR_EACH (stage, sweep->stages) {
        add_expr(counter, &body, stage->value);
        body.each_pass += access_cost(counter, &body, stage->element, true);
    }
    return body;
}

double point_instructions(const Estimator *estimator, const ExprList *exprs, const Symbol *lane,
                          const ExprList *known) {
    Nest whole = {.runs = 1}; // no spans, and no siblings
    Counter counter = {.estimator = estimator, .nest = &whole};
    Body body = spread_over(&counter, (Body){0}, lane);
    FOR_EACH (expr, *known) {
        map_put(estimator->workspace, &body.seen, *expr, *expr);
    }
    FOR_EACH (expr, *exprs) {
        add_expr(&counter, &body, *expr);
    }
    return body.each_pass;
}

// The cheaper of a sweep's last two loops as they are, which take `apart`, and as one spread loop.
static double choose_merging(Counter *counter, Sweep *sweep, Body start, const Symbol *index,
                             const Symbol *channel, double apart) {
    const Target *target = counter->estimator->target;
    if (target_has_groups(target) || !is_channel(counter->nest, channel)) {
        return apart;
    }
    Body body = sweep_body(counter, sweep_over(counter, start, index, channel), sweep);
    double points = expected_in_task(counter->nest, index) * expected_count(channel);
    double merged = spread_cost(counter, &body, points);
    if (counter->chosen && merged < apart) {
        sweep->merged_lanes = lanes_for(target, &body, points);
    }
    return fmin(merged, apart);
}

// One point of the grid, where no index of the grid is spread.
static double sweep_cost(Counter *counter, const Nest *nest, Sweep *sweep) {
    const Estimator *estimator = counter->estimator;
    SymbolList inner = inner_indices(estimator->workspace, nest, sweep);
    bool in_order = nest_is_sequential(nest);
    Body start = {.varying = symbols_none(),
                  .may_spread = !(in_order && target_has_groups(estimator->target))};
    if (inner.count == 0) {
        return sweep_body(counter, start, sweep).each_pass;
    }
    // A group's threads run on through all of a tile's rows.
    if (nest->spans.count > 0 && target_has_groups(estimator->target)) {
        Body body = sweep_body(counter, spread_over(counter, start, LAST(inner)), sweep);
        double steps = ceil(expected_points_in(nest, &inner) / native_lanes(estimator->target));
        return steps * (body.each_pass + POINT_IN_TILE);
    }
    const Symbol *index = inner.items[--inner.count];
    start.changing = in_order ? NULL : symbols_only(estimator->ir, index);
    Body plain = sweep_body(counter, start, sweep);
    Body spread =
        in_order ? start : sweep_body(counter, sweep_over(counter, start, index, NULL), sweep);
    double cost = choose_loop(counter, index, &plain, in_order ? NULL : &spread);
    if (inner.count > 0 && !in_order) {
        const Symbol *outer = inner.items[--inner.count];
        cost = choose_merging(counter, sweep, start, outer, index,
                              cost * expected_in_task(nest, outer));
    }
    return expected_points_in(nest, &inner) * cost;
}

// One way to run the grid.
typedef struct {
    const Symbol *spread_index;
    Body body;
    double step_instructions;
    Work work;
} GridChoice;

static GridChoice grid_in_order(Counter *counter, const Nest *nest) {
    double for_each_task = TASK_START;
    FOR_EACH (sweep, nest->sweeps) {
        for_each_task += sweep_cost(counter, nest, *sweep);
    }
    double tasks = expected_points(&nest->grid);
    return (GridChoice){
        .work = {.instructions = tasks * for_each_task, .lanes = 1, .tasks = tasks}};
}

// All of the sweeps, as the body of a loop that is spread along an index of the grid.
static Body spread_sweeps(Counter *counter, const Nest *nest, const Symbol *index) {
    Body start = {.may_spread = true, .lanes_have_scratch = nest->sweeps.count > 1};
    start = sweep_over(counter, start, index, NULL);
    Body whole = {.view = start.view};
    bool may_transpose =
        !target_has_groups(counter->estimator->target) && !nest_is_sequential(nest);
    FOR_EACH (sweep, nest->sweeps) {
        SymbolList inner = inner_indices(counter->estimator->workspace, nest, *sweep);
        start.column = may_transpose && inner.count > 0 ? LAST(inner) : NULL;
        Body body = sweep_body(counter, start, *sweep);
        double passes = expected_points_in(nest, &inner);
        Hotspot hotspot = hotspot_of(&body, passes);
        if (hotspot.instructions > whole.hotspot.instructions) {
            whole.hotspot = hotspot;
        }
        whole.each_pass += passes * (body.each_pass + LOOP_STEP);
        whole.has_loop |= body.has_loop || inner.count > 0;
        whole.is_irregular |= body.is_irregular;
        whole.widest_lane = body.widest_lane;
        whole.reused = body.reused;
    }
    return whole;
}

static GridChoice grid_spread(Counter *counter, const Nest *nest, const Symbol *index) {
    const Estimator *estimator = counter->estimator;
    Body body = spread_sweeps(counter, nest, index);
    double step = body.each_pass;
    body.each_pass = 0;
    double points = expected_points(&nest->grid);
    double rows = points / fmax(expected_count(index), 1);
    // A group's threads run on from one row into the next; a vector's lanes stop at its end.
    bool has_groups = target_has_groups(estimator->target);
    double steps = has_groups ? ceil(points / native_lanes(estimator->target))
                              : rows * spread_steps(counter, &body, expected_in_task(nest, index));
    double starts = has_groups ? steps * TASK_START : rows * (TASK_START + SPREAD_START);
    return (GridChoice){index,
                        body,
                        step,
                        {.instructions = (steps * step) + starts,
                         .lanes = has_groups ? 1 : 2 * native_lanes(estimator->target),
                         .tasks = steps}};
}

static void record_grid(Counter *counter, const GridChoice *best) {
    Nest *nest = counter->chosen;
    const Target *target = counter->estimator->target;
    nest->spread_index = best->spread_index;
    nest->task_is_thread = best->spread_index || nest_is_sequential(nest);
    if (best->spread_index) {
        record_lanes(counter, best->spread_index, &best->body);
        double steps = fmax(TASK_INSTRUCTIONS / fmax(best->step_instructions, 1), 1);
        int64_t length = (int64_t)native_lanes(target) * density(&best->body) << ilogb(steps);
        int lanes = nest_lanes(nest, best->spread_index);
        nest->task_length = length > lanes && !nest->is_panel ? length : lanes;
        Ir *ir = counter->estimator->ir;
        nest->stretch = symbol_index(
            ir, "stretch", poly_divide_up(ir, best->spread_index->extent, nest->task_length));
    }
}

// Lanes across the chunks of an update or a scan would store one by one, and leave too few tasks.
static bool numbers_chunks(const Nest *nest, const Symbol *index) {
    return nest->sweeps.items[0]->stages.items[0].node->chunk == index;
}

// A group's threads are numbered through the whole grid, which is along its last index, and have
// no scratch of their own.
static bool may_spread_grid(const Target *target, const Nest *nest, int position) {
    if (nest->spans.count > 0) {
        return false;
    }
    if (!target_has_groups(target)) {
        return !numbers_chunks(nest, nest->grid.items[position]);
    }
    return nest->sweeps.count == 1 && position == nest->grid.count - 1;
}

void measure_instructions(const Estimator *estimator, const Nest *nest, Nest *chosen, Work *work) {
    Counter counter = {estimator, nest, chosen, {0}};
    GridChoice best = nest->is_panel ? grid_spread(&counter, nest, nest->spread_index)
                                     : grid_in_order(&counter, nest);
    work->is_gathered = best.body.is_irregular;
    for (int i = nest->grid.count - 1; i >= 0 && !nest->is_panel; i--) {
        if (!may_spread_grid(estimator->target, nest, i)) {
            continue;
        }
        GridChoice choice = grid_spread(&counter, nest, nest->grid.items[i]);
        work->is_gathered |= i == nest->grid.count - 1 && choice.body.is_irregular;
        if (arithmetic_ns(estimator->target, choice.work) <
            arithmetic_ns(estimator->target, best.work)) {
            best = choice;
        }
    }
    if (chosen) {
        record_grid(&counter, &best);
    }
    work->instructions += best.work.instructions;
    work->lanes = best.work.lanes;
    work->tasks = best.work.tasks;
}
