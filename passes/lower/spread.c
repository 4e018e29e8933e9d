// Lowers a sweep's loop that is spread over a vector, as an interior and its edges.
//
// The interior is whole vectors with no edge logic. Where computing a point twice does no harm, the
// first and the last overlap their neighbours, so that none needs a mask and the rest are aligned.
// The edges, and a range that is shorter than a vector, go point by point.
#include "passes/cost/measures.h"
#include "passes/lower/lowering.h"
#include "passes/schedule/interior.h"

#include <math.h>

// Aligning costs one more vector, which a loop of fewer than this does not earn back.
enum { FEWEST_VECTORS_TO_ALIGN = 8 };

static Sweep copy_sweep(Arena *arena, const Sweep *sweep, ExprTransform *transform, void *context) {
    Sweep copy = {.indices = sweep->indices, .stages = sweep->stages};
    copy.stages.items =
        arena_copy(arena, sweep->stages.items, (size_t)sweep->stages.count * sizeof(Stage));
    FOR_EACH (stage, copy.stages) {
        stage->element = transform(context, stage->element);
        stage->value = transform(context, stage->value);
    }
    FOR_EACH (read, sweep->prefetches) {
        PUSH(arena, copy.prefetches, transform(context, *read));
    }
    return copy;
}

static const Expr *inside(void *interior, const Expr *expr) {
    return in_interior(interior, expr);
}

static const Expr *substituted(void *substitution, const Expr *expr) {
    return expr_substitute(substitution, expr);
}

static bool is_overwritten(const Lowering *lowering, const Sweep *sweep, const Tensor *tensor) {
    const Storage *storage = lowering->storage;
    FOR_EACH (stage, sweep->stages) {
        const Tensor *written = stage->node->result;
        if (written != tensor && has_buffer(storage, written) && has_buffer(storage, tensor) &&
            buffer_of(storage, written) == buffer_of(storage, tensor)) {
            return true;
        }
    }
    return false;
}

// A point with a loop in it takes too long to be done by itself where a range is short.
static bool may_overlap(const Lowering *lowering, const SpreadLoop *loop) {
    ExprList exprs = sweep_exprs(lowering->ir->arena, loop->sweep);
    FOR_EACH (expr, exprs) {
        if ((*expr)->has_loop ||
            ((*expr)->op == OP_READ && is_overwritten(lowering, loop->sweep, (*expr)->tensor))) {
            return false;
        }
    }
    return !loop->has_inner_loops && !nest_is_sequential(lowering->nest);
}

// The vectors of a loop, from `range.begin` to `range.end`.
typedef struct {
    Sweep sweep;
    IndexLoop range;
    double points; // that it usually has
    bool overlaps;
} Vectors;

// The first point from which the sweep's last store covers cache lines, or vectors, whole.
static Value first_aligned(Lowering *lowering, const Vectors *vectors) {
    const IndexLoop *range = &vectors->range;
    const Stage *stage = &LAST(vectors->sweep.stages);
    int per_line = CACHE_LINE_BYTES / type_bytes(stage->element->type);
    open_scope(lowering);
    bind_value(lowering, range->index, range->begin);
    Value back = emit_unary(lowering, OP_NEGATE, TYPE_I64, lower_offset(lowering, stage->element));
    close_scope(lowering);
    Value mask = emit_index(lowering, (per_line < range->lanes ? per_line : range->lanes) - 1);
    return emit_binary(lowering, OP_ADD, range->begin, emit_binary(lowering, OP_AND, back, mask));
}

static bool is_worth_aligning(const Lowering *lowering, const Vectors *vectors) {
    const Stage *stage = &LAST(vectors->sweep.stages);
    return vectors->points >= FEWEST_VECTORS_TO_ALIGN * vectors->range.lanes &&
           (!stage->in_scratch || stage_slot(&lowering->slots, stage) >= 0);
}

// Storing to a line both plainly and past the caches is very slow, so only a loop that has no
// overlaps streams.
static Value has_no_overlaps(Lowering *lowering, const IndexLoop *range, Value aligned) {
    Value is_whole =
        emit_binary(lowering, OP_EQUAL, end_of_whole_vectors(lowering, range), range->end);
    return emit_binary(lowering, OP_AND, is_whole,
                       emit_binary(lowering, OP_EQUAL, aligned, range->begin));
}

// One copy of the body serves three runs: the first vector, the aligned ones, and the last.
static void lower_overlapping(Lowering *lowering, const SpreadLoop *loop, const Vectors *vectors) {
    const IndexLoop *range = &vectors->range;
    Value one = emit_index(lowering, 1);
    Value step = emit_index(lowering, range->lanes);
    Value last = emit_binary(lowering, OP_SUBTRACT, range->end, step);
    bool aligns = is_worth_aligning(lowering, vectors);
    Value aligned = aligns ? emit_binary(lowering, OP_MIN, first_aligned(lowering, vectors), last)
                           : range->begin;
    lowering->scope->may_stream = has_no_overlaps(lowering, range, aligned);
    Value run =
        open_for(lowering, "run", emit_index(lowering, !aligns), emit_index(lowering, 3), one);
    Value is_first = emit_binary(lowering, OP_LESS, run, one);
    Value is_last = emit_binary(lowering, OP_LESS, one, run);
    Value begin = emit_select(lowering, is_last, last, aligned);
    begin = emit_select(lowering, is_first, range->begin, begin);
    Value end = emit_select(lowering, is_last, range->end, last);
    end = emit_select(lowering, is_first, aligned, end);
    enter_lanes(lowering, range, open_for(lowering, range->index->name, begin, end, step));
    loop->lower_body(lowering, &vectors->sweep);
    close_scope(lowering);
    close_scope(lowering);
}

static void lower_parts(Lowering *lowering, const SpreadLoop *loop, const Sweep *sweep,
                        IndexLoop range) {
    while (next_part(lowering, &range)) {
        loop->lower_body(lowering, sweep);
    }
}

// Everything in the loop's range but the points from `begin` to `end`, with one copy of the body.
static void lower_edges(Lowering *lowering, const SpreadLoop *loop, Value begin, Value end) {
    const Symbol *index = loop->range.index;
    Value skipped = emit_binary(lowering, OP_SUBTRACT, end, begin);
    Value stop = emit_binary(lowering, OP_SUBTRACT, loop->range.end, skipped);
    Value edge = open_for(lowering, "edge", loop->range.begin, stop, emit_index(lowering, 1));
    Value is_before = emit_binary(lowering, OP_LESS, edge, begin);
    Value after = emit_binary(lowering, OP_ADD, edge, skipped);
    bind_value(lowering, index, emit_select(lowering, is_before, edge, after));
    name_value(lowering, bound_to(lowering, index), index->name);
    if (loop->channel) {
        IndexLoop channels = {loop->channel, emit_index(lowering, 0),
                              lower_poly(lowering, loop->channel->extent), .lanes = 1};
        lower_parts(lowering, loop, loop->sweep, channels);
    } else {
        loop->lower_body(lowering, loop->sweep);
    }
    close_scope(lowering);
}

static void take_in_channels(Lowering *lowering, const Symbol *channel, Vectors *vectors) {
    Substitution merging = {.ir = lowering->ir};
    Value count = lower_poly(lowering, channel->extent);
    IndexLoop *range = &vectors->range;
    range->index = merge_indices(&merging, range->index, channel);
    range->begin = emit_binary(lowering, OP_MULTIPLY, range->begin, count);
    range->end = emit_binary(lowering, OP_MULTIPLY, range->end, count);
    vectors->points *= poly_estimate(channel->extent);
    vectors->sweep = copy_sweep(lowering->ir->arena, &vectors->sweep, substituted, &merging);
}

// A point at an edge costs about what a register of them does, so a few are not worth a masked
// tail.
static Value end_without_short_tail(Lowering *lowering, const IndexLoop *range) {
    Value whole = end_of_whole_vectors(lowering, range);
    Value few = emit_index(lowering, range->lanes / native_lanes(lowering->target));
    Value is_short = emit_binary(lowering, OP_LESS_EQUAL,
                                 emit_binary(lowering, OP_SUBTRACT, range->end, whole), few);
    return emit_select(lowering, is_short, whole, range->end);
}

static void lower_split(Lowering *lowering, const SpreadLoop *loop, const Interior *interior,
                        Vectors vectors) {
    Value begin =
        emit_binary(lowering, OP_MAX, loop->range.begin, lower_poly(lowering, interior->begin));
    Value end = emit_binary(lowering, OP_MIN, loop->range.end, lower_poly(lowering, interior->end));
    vectors.range =
        (IndexLoop){loop->range.index, begin, end, loop->range.lanes, .is_ragged = true};
    if (!vectors.overlaps && !loop->channel && interior_has_edges(interior)) {
        end = vectors.range.end = end_without_short_tail(lowering, &vectors.range);
    }
    if (loop->channel) {
        take_in_channels(lowering, loop->channel, &vectors);
    }
    while (vectors.overlaps && vectors.range.lanes > fmax(vectors.points, 2)) {
        vectors.range.lanes /= 2;
    }
    Value fewest = emit_index(lowering, vectors.overlaps ? vectors.range.lanes : 1);
    Value points = emit_binary(lowering, OP_SUBTRACT, vectors.range.end, vectors.range.begin);
    Value has_vectors = emit_binary(lowering, OP_LESS_EQUAL, fewest, points);
    open_if(lowering, has_vectors);
    if (vectors.overlaps) {
        lower_overlapping(lowering, loop, &vectors);
    } else {
        lower_parts(lowering, loop, &vectors.sweep, vectors.range);
    }
    close_scope(lowering);
    if (vectors.overlaps || interior_has_edges(interior)) {
        lower_edges(lowering, loop, begin, emit_select(lowering, has_vectors, end, begin));
    }
}

void lower_spread_loop(Lowering *lowering, const SpreadLoop *loop) {
    Ir *ir = lowering->ir;
    const Symbol *index = loop->range.index;
    Interior interior = interior_of(ir, ir->arena, index);
    Vectors vectors = {.sweep = copy_sweep(ir->arena, loop->sweep, inside, &interior),
                       .overlaps = may_overlap(lowering, loop)};
    vectors.points = fmin(poly_estimate(points_in_task(ir, lowering->nest, index)),
                          poly_estimate(interior.end) - poly_estimate(interior.begin));
    bool spares_a_mask =
        vectors.overlaps && has_tail(ir, &loop->range) && vectors.points >= loop->range.lanes;
    if (interior_has_edges(&interior) || loop->channel || spares_a_mask) {
        lower_split(lowering, loop, &interior, vectors);
    } else {
        lower_parts(lowering, loop, &vectors.sweep, loop->range);
    }
}
