// Packing takes a line from each of many rows, which no hardware prefetcher foresees. So each block
// of one panel fetches its share of what the next will pack.
#include "passes/cost/measures.h"
#include "passes/schedule/access.h"
#include "passes/schedule/blocks.h"

#include <math.h>

// With more lines than this for each block, packing is most of the work and has nothing to hide in.
enum { MOST_LINES_IN_A_BLOCK = 96 };

static bool runs_along_lanes(Context *context, const Nest *nest, const Expr *read) {
    Ir *ir = context->ir;
    Layout layout = row_major_layout(ir, read->tensor);
    const Expr *offset = read_offset(ir, read, &layout);
    const SymbolSet *lanes = symbols_only(ir, nest->spread_index);
    return offset->poly && !expr_uses(read, nest->stretch) &&
           access_pattern(ir, offset, nest->spread_index, lanes) == ACCESS_CONSECUTIVE &&
           poly_estimate(tensor_bytes(ir, read->tensor)) > (double)context->target->cache_bytes / 2;
}

// Null unless the sweep goes through its blocks once for each layer of the depth.
static const Symbol *layer_of(Arena *arena, const Nest *nest, const Sweep *sweep) {
    SymbolList inner = inner_indices(arena, nest, sweep);
    return inner.count > 1 ? inner.items[0] : NULL;
}

static void fetch_for(Context *context, Nest *nest, const Sweep *pack, Sweep *fetcher) {
    Ir *ir = context->ir;
    const Span *blocks = &nest->spans.items[0];
    SymbolList depth = inner_indices(ir->arena, nest, pack);
    int lanes = nest_lanes(nest, nest->spread_index);
    const Symbol *layer = layer_of(ir->arena, nest, fetcher);
    double passes = (double)blocks->length * (layer ? expected_count(layer) : 1);
    double share = ceil(expected_points(&depth) / passes);
    if (share * lanes * type_bytes(TYPE_F32) > MOST_LINES_IN_A_BLOCK * CACHE_LINE_BYTES) {
        return;
    }
    const Poly *block = poly_subtract(ir, poly_symbol(ir, blocks->index), span_origin(ir, blocks));
    if (layer) {
        block = poly_add(ir, block, poly_scale(ir, poly_symbol(ir, layer), blocks->length));
    }
    const Poly *next = poly_offset(ir, poly_symbol(ir, nest->spread_index), lanes);
    ExprList exprs = sweep_exprs(ir->arena, pack);
    for (int line = 0; line < (int)share; line++) {
        Substitution ahead = {.ir = ir};
        substitution_bind(&ahead, nest->spread_index, expr_poly(ir, next));
        substitution_bind_point(&ahead, &depth,
                                poly_offset(ir, poly_scale(ir, block, (int64_t)share), line));
        FOR_EACH (read, exprs) {
            if ((*read)->op == OP_READ && runs_along_lanes(context, nest, *read)) {
                PUSH(ir->arena, fetcher->prefetches, expr_substitute(&ahead, *read));
            }
        }
    }
}

void look_ahead(Context *context, Nest *nest) {
    if (nest->spans.count == 0 || expected_count(nest->stretch) < 2) {
        return;
    }
    int packs = 0;
    while (nest->sweeps.items[packs]->is_packing) {
        packs++;
    }
    Sweep *fetcher = nest->sweeps.items[packs];
    FOR_EACH (sweep, nest->sweeps) {
        if ((*sweep)->is_packing) {
            fetch_for(context, nest, *sweep, fetcher);
        }
    }
    context->counts[DID_PREFETCHED] += fetcher->prefetches.count > 0;
}
