// Neither hint can change a result.
//
// A plain store first fetches the line that it is about to overwrite; a streaming one does not. And
// a kernel of several sweeps would leave memory idle while it computes on a row, and then wait for
// the next: so its longest sweep fetches what the others are going to need.
#include "passes/plan/cache_hints.h"

#include "passes/cost/cost.h"
#include "passes/schedule/access.h"

#include <math.h>

static bool outgrows_caches(const Context *context, double bytes) {
    int64_t capacity = context->target->last_cache_bytes;
    return capacity > 0 && bytes >= (double)capacity;
}

static bool reads_buffer_of(const TensorList *inputs, const Storage *storage,
                            const Tensor *tensor) {
    FOR_EACH (input, *inputs) {
        if (has_buffer(storage, *input) &&
            buffer_of(storage, *input) == buffer_of(storage, tensor)) {
            return true;
        }
    }
    return false;
}

static void choose_streams(Context *context, Nest *nest, const Storage *storage) {
    TensorList inputs = nest_inputs(context->ir, nest);
    FOR_EACH (sweep, nest->sweeps) {
        FOR_EACH (stage, (*sweep)->stages) {
            const Tensor *tensor = stage->node->result;
            stage->is_streamed =
                !stage->in_scratch && !nest_is_sequential(nest) &&
                outgrows_caches(context, poly_estimate(tensor_bytes(context->ir, tensor))) &&
                !reads_buffer_of(&inputs, storage, tensor);
            context->counts[DID_STREAMED] += stage->is_streamed;
        }
    }
}

// The sweep with the most arithmetic among those that are one spread loop, or -1.
static int longest_sweep(Ir *ir, const Nest *nest) {
    int longest = -1;
    double most = -1;
    for (int i = 0; i < nest->sweeps.count; i++) {
        const Sweep *sweep = nest->sweeps.items[i];
        SymbolList inner = inner_indices(ir->arena, nest, sweep);
        double operations = count_operations(ir, sweep->stages.items[0].value);
        if (inner.count == 1 && nest_lanes(nest, inner.items[0]) > 1 && operations > most) {
            longest = i;
            most = operations;
        }
    }
    return longest;
}

// The index along which a read runs through one row for each task, or null.
static const Symbol *row_index_of(Ir *ir, const Nest *nest, const Expr *read) {
    const Symbol *along = NULL;
    for (int i = 0; i < read->symbols->count; i++) {
        const Symbol *symbol = read->symbols->items[i];
        if (symbol->kind != SYMBOL_COUNTER && !list_has_symbol(&nest->grid, symbol)) {
            if (along) {
                return NULL;
            }
            along = symbol;
        }
    }
    Layout layout = row_major_layout(ir, read->tensor);
    const Expr *offset = read_offset(ir, read, &layout);
    bool is_row = along && along->extent && offset->poly && expr_uses(offset, LAST(nest->grid)) &&
                  access_pattern(ir, offset, along, symbols_only(ir, along)) == ACCESS_CONSECUTIVE;
    return is_row ? along : NULL;
}

typedef struct {
    Context *context;
    const Nest *nest;
    Sweep *fetcher;
    Map fetched; // the tensors
} Prefetching;

static void prefetch_row(Prefetching *prefetching, const Expr *read, bool of_next_task) {
    Ir *ir = prefetching->context->ir;
    const Nest *nest = prefetching->nest;
    const Symbol *index = inner_indices(ir->arena, nest, prefetching->fetcher).items[0];
    const Symbol *along = row_index_of(ir, nest, read);
    if (!along || along->extent != index->extent || map_get(&prefetching->fetched, read->tensor)) {
        return;
    }
    map_put(ir->arena, &prefetching->fetched, read->tensor, read);
    Substitution ahead = {.ir = ir};
    const Poly *task = poly_offset(ir, poly_symbol(ir, LAST(nest->grid)), of_next_task);
    substitution_bind(&ahead, LAST(nest->grid), expr_poly(ir, task));
    substitution_bind(&ahead, along, expr_symbol(ir, index));
    PUSH(ir->arena, prefetching->fetcher->prefetches, expr_substitute(&ahead, read));
    prefetching->context->counts[DID_PREFETCHED]++;
}

static void choose_prefetches(Context *context, Nest *nest, const Storage *storage) {
    int fetcher = longest_sweep(context->ir, nest);
    double row_bytes = nest->work.bytes / nest->work.tasks;
    if (fetcher < 0 || row_bytes > (double)context->target->cache_bytes / 2) {
        return;
    }
    Prefetching prefetching = {context, nest, nest->sweeps.items[fetcher], {0}};
    for (int i = 0; i < nest->sweeps.count; i++) {
        ExprList exprs = sweep_exprs(context->ir->arena, nest->sweeps.items[i]);
        FOR_EACH (expr, exprs) {
            if (i != fetcher && (*expr)->op == OP_READ && has_buffer(storage, (*expr)->tensor)) {
                prefetch_row(&prefetching, *expr, i < fetcher);
            }
        }
    }
}

// Whether an offset can be worked out for any point of the sweep, with no effect and at little
// cost.
static bool is_known_ahead(Ir *ir, const Sweep *sweep, const Expr *offset) {
    for (int i = 0; i < offset->symbols->count; i++) {
        const Symbol *symbol = offset->symbols->items[i];
        if (symbol->kind != SYMBOL_COUNTER && !list_has_symbol(&sweep->indices, symbol)) {
            return false;
        }
    }
    return !offset->has_loop && !offset->has_check && !reads_stage_of(ir->arena, sweep, offset);
}

// The index that a sweep's lanes run along by itself, or null.
static const Symbol *lane_index_of(const Nest *nest, const Sweep *sweep) {
    if (nest->spread_index || sweep->merged_lanes > 0 || sweep->indices.count == 0) {
        return nest->spread_index;
    }
    return nest_lanes(nest, LAST(sweep->indices)) > 1 ? LAST(sweep->indices) : NULL;
}

// The innermost index with which data choose another row of a large table, or null.
static const Symbol *index_choosing_rows(Context *context, const Nest *nest, const Expr *read) {
    Ir *ir = context->ir;
    const Sweep *sweep = nest->sweeps.items[0];
    const Symbol *along = lane_index_of(nest, sweep);
    Layout layout = row_major_layout(ir, read->tensor);
    const Expr *offset = read_offset(ir, read, &layout);
    if (offset->poly || !is_known_ahead(ir, sweep, offset) ||
        poly_estimate(tensor_bytes(ir, read->tensor)) <= (double)context->target->cache_bytes ||
        access_pattern(ir, offset, along, symbols_only(ir, along)) != ACCESS_CONSECUTIVE) {
        return NULL;
    }
    const Symbol *chooser = NULL;
    FOR_EACH (index, sweep->indices) {
        chooser = *index != along && expr_uses(offset, *index) ? *index : chooser;
    }
    return chooser;
}

// The hardware cannot guess which row comes next, and a short one is over before it has caught on.
static void prefetch_gathered_rows(Context *context, Nest *nest) {
    const double bytes_ahead = 2048; // about what a core has in flight
    Ir *ir = context->ir;
    Sweep *sweep = nest->sweeps.items[0];
    // A subscript in a loop is only known to read inside its own tensor if that loop is entered.
    ExprList roots = sweep_roots(ir->arena, sweep);
    if (outermost_loops(ir->arena, &roots).count > 0) {
        return;
    }
    ExprList exprs = sweep_exprs(ir->arena, sweep);
    FOR_EACH (read, exprs) {
        const Symbol *index =
            (*read)->op == OP_READ ? index_choosing_rows(context, nest, *read) : NULL;
        if (index) {
            double row_bytes =
                poly_estimate(lane_index_of(nest, sweep)->extent) * type_bytes((*read)->type);
            int64_t rows = (int64_t)ceil(bytes_ahead / fmax(row_bytes, CACHE_LINE_BYTES));
            const Poly *ahead =
                poly_apply(ir, OP_MIN, poly_offset(ir, poly_symbol(ir, index), rows),
                           poly_offset(ir, index->extent, -1));
            PUSH(ir->arena, sweep->prefetches,
                 expr_replace(ir, *read, index, expr_poly(ir, ahead)));
            context->counts[DID_PREFETCHED]++;
        }
    }
}

// Whether each pass of a sweep's loop inside the lanes takes a few lines from another page.
static bool runs_down_columns(Ir *ir, const Nest *nest, const Sweep *sweep, const Expr *read) {
    const double page_bytes = 4096;
    Layout layout = row_major_layout(ir, read->tensor);
    const Expr *offset = read_offset(ir, read, &layout);
    const Symbol *along = nest->spread_index;
    SymbolList inner = inner_indices(ir->arena, nest, sweep);
    if (inner.count == 0 || !offset->poly || !is_known_ahead(ir, sweep, offset) ||
        access_pattern(ir, offset, along, symbols_only(ir, along)) != ACCESS_CONSECUTIVE) {
        return false;
    }
    const Poly *stride = poly_coefficient(ir, offset->poly, LAST(inner));
    return stride && fabs(poly_estimate(stride)) * type_bytes(read->type) >= page_bytes;
}

// There are more such pages than the hardware follows, so each pass fetches for the next vectors.
static void prefetch_next_columns(Context *context, const Nest *nest, Sweep *sweep,
                                  const Storage *storage) {
    Ir *ir = context->ir;
    const Symbol *along = nest->spread_index;
    const Poly *next = poly_offset(ir, poly_symbol(ir, along), nest_lanes(nest, along));
    ExprList exprs = sweep_exprs(ir->arena, sweep);
    FOR_EACH (read, exprs) {
        if ((*read)->op == OP_READ && has_buffer(storage, (*read)->tensor) &&
            runs_down_columns(ir, nest, sweep, *read)) {
            PUSH(ir->arena, sweep->prefetches, expr_replace(ir, *read, along, expr_poly(ir, next)));
            context->counts[DID_PREFETCHED]++;
        }
    }
}

void choose_cache_hints(Context *context, Nest *nest, const Storage *storage) {
    if (context->level < OPTIMIZE_FULLY || target_has_groups(context->target)) {
        return;
    }
    if (nest->sweeps.count == 1 && lane_index_of(nest, nest->sweeps.items[0]) &&
        !nest_is_sequential(nest)) {
        prefetch_gathered_rows(context, nest);
    }
    if (!outgrows_caches(context, nest->work.bytes)) {
        return;
    }
    // A tile's stores come in one burst, which streaming would leave nothing to overlap with.
    bool is_tiled = nest->sweeps.count > 1 && nest->spans.count > 0 && !nest->is_panel;
    if (!is_tiled) {
        choose_streams(context, nest, storage);
    }
    FOR_EACH (sweep, nest->sweeps) {
        if (nest->spread_index && !nest->is_panel) {
            prefetch_next_columns(context, nest, *sweep, storage);
        }
    }
    if (nest->sweeps.count == 1 || nest->grid.count == 0) {
        return;
    }
    if (is_tiled) {
        prefetch_next_tile(context, nest, storage);
    } else {
        choose_prefetches(context, nest, storage);
    }
}
