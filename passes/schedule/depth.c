// Blocks the depth of a panel's products, where the rows' factor is read down its columns, as the
// values of attention and a transposed matrix are. A block of rows then takes a little from each of
// many cache lines, which the next block needs too. So all blocks go through one layer of the depth
// while that is in the first cache. Their sums wait in scratch, and the sweep finishes with them.
//
// A factor that is read along its rows gains nothing: layers would only cut its runs short.
#include "passes/cost/measures.h"
#include "passes/parallel/chunks.h"
#include "passes/schedule/blocks.h"
#include "passes/schedule/contraction.h"

// The layers are added up in one chain, which a deeper sum would need to restart.
enum { MOST_LAYERS = 512 };

// The sweep's sums, if they are its only loops, are siblings, and have no loops of their own.
static ExprList plain_sums(Arena *arena, const Sweep *sweep) {
    ExprList roots = sweep_roots(arena, sweep);
    ExprList loops = outermost_loops(arena, &roots);
    FOR_EACH (item, loops) {
        const Expr *loop = *item;
        if (loop->op != OP_REDUCE || loop->reducer != REDUCER_SUM ||
            loop->binders[0] != loops.items[0]->binders[0] || !loop->binders[0]->extent ||
            !poly_is_size(loop->binders[0]->extent) || loop->operands[1]->has_loop ||
            reads_stage_of(arena, sweep, loop)) {
            return (ExprList){0};
        }
    }
    return loops;
}

typedef struct {
    double lane_bytes; // that the lanes load
    bool rows_jump;    // to another cache line
} TermLoads;

static TermLoads loads_of_a_term(Ir *ir, const Nest *nest, const ExprList *sums) {
    const Symbol *index = sums->items[0]->binders[0];
    Map seen = {0};
    ExprList exprs = {0};
    FOR_EACH (sum, *sums) {
        expr_collect(ir->arena, (*sum)->operands[1], &seen, &exprs);
    }
    TermLoads loads = {0};
    FOR_EACH (item, exprs) {
        const Expr *read = *item;
        if (read->op != OP_READ || !expr_uses(read, index)) {
            continue;
        }
        if (expr_uses(read, nest->spread_index)) {
            loads.lane_bytes += type_bytes(read->type) * nest_lanes(nest, nest->spread_index);
        } else {
            loads.rows_jump |= bytes_per_step(ir, read, index) >= CACHE_LINE_BYTES;
        }
    }
    return loads;
}

// A matrix product's chain may have any length. No hint can vouch for that of another sum.
static bool may_chain(Ir *ir, const Sweep *sweep, const ExprList *sums, const Poly *layer_count) {
    return layer_count->range.high <= MOST_LAYERS ||
           find_contractions(ir, ir->arena, NULL, sweep).count == sums->count;
}

// Even an empty sum has a layer, which gives it its 0.
static Chunks choose_layers(Context *context, const Nest *nest, const Sweep *sweep,
                            const ExprList *sums) {
    Ir *ir = context->ir;
    TermLoads loads = loads_of_a_term(ir, nest, sums);
    double cache = (double)context->target->first_cache_bytes;
    const Poly *depth = sums->items[0]->binders[0]->extent;
    Chunks layers = chunks_of_length(ir, depth, steps_for(cache / 2, loads.lane_bytes));
    layers.count = at_least(ir, layers.count, 1);
    bool pays = loads.rows_jump && loads.lane_bytes * poly_estimate(depth) > cache &&
                poly_estimate(layers.count) <= MOST_LAYERS;
    return pays && may_chain(ir, sweep, sums, layers.count) ? layers : (Chunks){0};
}

static Stage partial_sum(Ir *ir, const Sweep *sweep, const Expr *sum, const SymbolList *axes,
                         Chunks layers, const Symbol *layer) {
    const Poly *shape[MAX_RANK] = {0};
    for (int axis = 0; axis < axes->count; axis++) {
        shape[axis] = axes->items[axis]->extent;
    }
    const Tensor *tensor = tensor_create(ir, "partial", sum->type, axes->count, shape);
    const Expr *element = expr_element(ir, tensor, axes->items);
    const Expr *follows =
        expr_binary(ir, OP_LESS, expr_integer(ir, TYPE_I64, 0), expr_symbol(ir, layer));
    const Expr *earlier = expr_select(
        ir, follows, expr_read(ir, tensor, read_subscripts(element), follows, EDGE_NONE, NULL),
        expr_integer(ir, sum->type, 0));
    const Expr *own =
        reduce_chunk(ir, REDUCER_SUM, sum->binders[0], sum->operands[1], layers, layer);
    return (Stage){.node =
                       node_create(ir, NODE_DEFINE, sweep->stages.items[0].node->origin, tensor),
                   .in_scratch = true,
                   .element = element,
                   .value = expr_binary(ir, OP_ADD, earlier, own)};
}

// The sweep that is to come before this one, or null if it stays as it is.
static Sweep *sweep_of_layers(Context *context, Nest *nest, Sweep *sweep) {
    Ir *ir = context->ir;
    ExprList sums = plain_sums(ir->arena, sweep);
    SymbolList inner = inner_indices(ir->arena, nest, sweep);
    bool has_blocks = sums.count > 1 && inner.count == 1 && expected_count(inner.items[0]) > 2;
    Chunks layers = has_blocks ? choose_layers(context, nest, sweep, &sums) : (Chunks){0};
    if (!layers.count) {
        return NULL;
    }
    const Symbol *layer = symbol_index(ir, "layer", layers.count);
    Sweep *layered = NEW(ir->arena, Sweep);
    layered->indices = with_index(ir->arena, &nest->grid, nest->grid.count, layer);
    PUSH(ir->arena, layered->indices, inner.items[0]);
    PUSH(ir->arena, inner, nest->spread_index);
    Map partials = {0};
    FOR_EACH (sum, sums) {
        PUSH(ir->arena, layered->stages, partial_sum(ir, sweep, *sum, &inner, layers, layer));
        map_put(ir->arena, &partials, *sum, LAST(layered->stages).element);
    }
    share_loops_in_sweep(ir, nest, layered);
    FOR_EACH (stage, sweep->stages) {
        stage->value = expr_replace_all(ir, stage->value, &partials);
    }
    return layered;
}

void block_depth(Context *context, Nest *nest) {
    Nest before = *nest;
    nest->sweeps = nest_without_loops(nest).sweeps;
    FOR_EACH (sweep, before.sweeps) {
        Sweep *layered = sweep_of_layers(context, nest, *sweep);
        if (layered) {
            PUSH(context->ir->arena, nest->sweeps, layered);
            context->counts[DID_DEPTH_BLOCKED]++;
        }
        PUSH(context->ir->arena, nest->sweeps, *sweep);
    }
}
