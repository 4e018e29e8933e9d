// A tile's first sweep waits for many short runs of memory, and the others leave memory idle. So
// one of those fetches what the first will read of the next tile, and one this tile's results.
#include "passes/plan/cache_hints.h"

#include "passes/schedule/access.h"
#include "passes/schedule/interior.h"

// The fetcher's index that runs through the same points as `index`, halos aside; or null.
static const Symbol *counterpart(const Nest *nest, const Sweep *fetcher, const Symbol *index) {
    const Span *span = nest_span(nest, index);
    FOR_EACH (other, fetcher->indices) {
        const Span *own = nest_span(nest, *other);
        bool is_alike = span && own ? span->tile == own->tile && span->step == own->step
                                    : !span && !own && !list_has_symbol(&nest->grid, *other) &&
                                          (*other)->extent == index->extent;
        if (is_alike) {
            return *other;
        }
    }
    return NULL;
}

// From a sweep's indices to the fetcher's, some tiles later. False if they do not correspond.
static bool bind_tile(Substitution *ahead, const Nest *nest, const Sweep *sweep,
                      const Sweep *fetcher, int tiles) {
    Ir *ir = ahead->ir;
    const Symbol *fastest = LAST(nest->grid);
    substitution_bind(ahead, fastest,
                      expr_poly(ir, poly_offset(ir, poly_symbol(ir, fastest), tiles)));
    SymbolList inner = inner_indices(ir->arena, nest, sweep);
    FOR_EACH (index, inner) {
        const Symbol *other = counterpart(nest, fetcher, *index);
        const Span *span = nest_span(nest, *index);
        if (!other) {
            return false;
        }
        int64_t step = span && span->tile == fastest ? tiles * span->step : 0;
        substitution_bind(ahead, *index,
                          expr_poly(ir, poly_offset(ir, poly_symbol(ir, other), step)));
    }
    return inner.count > 0;
}

static const Expr *row_major_offset(Ir *ir, const Expr *read) {
    Layout layout = row_major_layout(ir, read->tensor);
    return read_offset(ir, read, &layout);
}

// A read without its edge logic, if it runs along the sweep's rows and has no other index; or null.
static const Expr *as_plain_run(Ir *ir, const Sweep *sweep, const Expr *read) {
    for (int i = 0; i < read->symbols->count; i++) {
        if (!list_has_symbol(&sweep->indices, read->symbols->items[i])) {
            return NULL;
        }
    }
    FOR_EACH (index, sweep->indices) {
        Interior interior = interior_of(ir, ir->arena, *index);
        read = in_interior(&interior, read);
    }
    const Expr *offset = row_major_offset(ir, read);
    const Symbol *along = LAST(sweep->indices);
    bool is_run = offset->poly &&
                  access_pattern(ir, offset, along, symbols_only(ir, along)) == ACCESS_CONSECUTIVE;
    return is_run ? read : NULL;
}

static bool is_further(Ir *ir, const Expr *a, const Expr *b) {
    return poly_estimate(row_major_offset(ir, a)->poly) >
           poly_estimate(row_major_offset(ir, b)->poly);
}

// For each large tensor, the read that reaches furthest: earlier tiles have met the others' rows.
static ExprList leading_reads(Context *context, const Sweep *sweep, const Storage *storage) {
    Ir *ir = context->ir;
    ExprList leading = {0};
    ExprList exprs = sweep_exprs(ir->arena, sweep);
    FOR_EACH (expr, exprs) {
        const Tensor *tensor = (*expr)->tensor;
        bool is_large =
            tensor && has_buffer(storage, tensor) &&
            poly_estimate(tensor_bytes(ir, tensor)) > (double)context->target->cache_bytes;
        const Expr *read = is_large ? as_plain_run(ir, sweep, *expr) : NULL;
        FOR_EACH (known, leading) {
            if (read && (*known)->tensor == tensor) {
                *known = is_further(ir, read, *known) ? read : *known;
                read = NULL;
            }
        }
        if (read) {
            PUSH(ir->arena, leading, read);
        }
    }
    return leading;
}

// The last sweep would wait for each line that it stores to.
static void prefetch_results(Context *context, Nest *nest) {
    const Sweep *last = LAST(nest->sweeps);
    Sweep *fetcher = nest->sweeps.items[nest->sweeps.count - 2];
    Substitution here = {.ir = context->ir};
    if (!bind_tile(&here, nest, last, fetcher, 0)) {
        return;
    }
    FOR_EACH (stage, last->stages) {
        if (!stage->in_scratch) {
            PUSH(context->ir->arena, fetcher->prefetches, expr_substitute(&here, stage->element));
            context->counts[DID_PREFETCHED]++;
        }
    }
}

void prefetch_next_tile(Context *context, Nest *nest, const Storage *storage) {
    prefetch_results(context, nest);
    Sweep *fetcher = nest->sweeps.items[nest->sweeps.count / 2];
    Substitution ahead = {.ir = context->ir};
    if (!bind_tile(&ahead, nest, nest->sweeps.items[0], fetcher, 1)) {
        return;
    }
    ExprList reads = leading_reads(context, nest->sweeps.items[0], storage);
    FOR_EACH (read, reads) {
        PUSH(context->ir->arena, fetcher->prefetches, expr_substitute(&ahead, *read));
        context->counts[DID_PREFETCHED]++;
    }
}
