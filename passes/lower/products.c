// Lowers a nest whose contractions are computed in tiles, as passes/schedule/products.h describes.
#include "passes/lower/slabs.h"

// A float sum restarts its chain after this many terms. It is longer than other sums' chains, as
// the restart takes a second register for each sum, which a product this shallow then does without.
enum { CHAIN_TERMS = 1024 };

// Where one thread stands.
typedef struct {
    const Symbol *thread;
    Value first[SIDE_COUNT]; // the tile's first row and first column
    Value owner[SIDE_COUNT]; // the thread's number along each side
} Station;

// Variables or values, row by row.
typedef struct {
    Value *sums;
    int count;
} SumBlock;

static SumBlock declare_block(Lowering *lowering, const char *name, Type type) {
    const TileSide *sides = lowering->nest->product_tiling->sides;
    SumBlock block = {.count = sides[SIDE_ROWS].block * sides[SIDE_COLUMNS].block};
    block.sums = NEW_ARRAY(lowering->ir->arena, Value, block.count);
    Value zero = lower(lowering, expr_integer(lowering->ir, type, 0));
    for (int i = 0; i < block.count; i++) {
        block.sums[i] = emit_variable(lowering, name, zero, 1);
    }
    return block;
}

static Value multiply_add(Lowering *lowering, bool is_fused, Value a, Value b, Value sum) {
    if (is_fused) {
        return emit_operation(lowering, OP_FMA, sum->type, 3, (Value[]){a, b, sum});
    }
    return emit_binary(lowering, OP_ADD, sum, emit_binary(lowering, OP_MULTIPLY, a, b));
}

static void multiply_slabs(Lowering *lowering, const Station *station, const Slab *slabs,
                           SumBlock block) {
    bool is_fused = slabs->product->contraction.is_fused;
    Value term = open_count(lowering, "term", slabs->depth);
    Value *rows = slab_read(lowering, &slabs[SIDE_ROWS], term, station->owner[SIDE_ROWS]);
    Value *columns = slab_read(lowering, &slabs[SIDE_COLUMNS], term, station->owner[SIDE_COLUMNS]);
    int width = slabs[SIDE_COLUMNS].shape.block;
    for (int i = 0; i < block.count; i++) {
        Value sum = emit_get(lowering, block.sums[i]);
        sum = multiply_add(lowering, is_fused, rows[i / width], columns[i % width], sum);
        emit_set(lowering, block.sums[i], sum);
    }
    close_scope(lowering);
}

static Value whole_sum(Lowering *lowering, SumBlock chains, SumBlock earlier, int i) {
    Value chain = emit_get(lowering, chains.sums[i]);
    return earlier.sums ? emit_binary(lowering, OP_ADD, emit_get(lowering, earlier.sums[i]), chain)
                        : chain;
}

static void restart_chains(Lowering *lowering, Value terms_done, SumBlock chains,
                           SumBlock earlier) {
    Value in_chain =
        emit_binary(lowering, OP_AND, terms_done, emit_index(lowering, CHAIN_TERMS - 1));
    open_if(lowering, emit_binary(lowering, OP_EQUAL, in_chain, emit_index(lowering, 0)));
    for (int i = 0; i < chains.count; i++) {
        emit_set(lowering, earlier.sums[i], whole_sum(lowering, chains, earlier, i));
        emit_set(lowering, chains.sums[i],
                 lower(lowering, expr_integer(lowering->ir, chains.sums[i]->type, 0)));
    }
    close_scope(lowering);
}

// Each pass fetches one slab while it multiplies the one before, which hides the fetch's latency.
// So there is one pass more than there are slabs.
static void run_through_depth(Lowering *lowering, const Station *station, Slab *slabs,
                              SumBlock chains, SumBlock earlier) {
    const Poly *depth = contraction_depth(lowering->ir, &slabs->product->contraction);
    Value zero = emit_index(lowering, 0);
    Value end = lower_poly(lowering, poly_offset(lowering->ir, depth, slabs->depth));
    Value start = open_for(lowering, "slab", zero, end, emit_index(lowering, slabs->depth));
    for (Side side = 0; side < SIDE_COUNT; side++) {
        slab_fetch(lowering, &slabs[side], start);
    }
    open_if(lowering, emit_binary(lowering, OP_LESS, zero, start));
    multiply_slabs(lowering, station, slabs, chains);
    if (earlier.sums) {
        restart_chains(lowering, start, chains, earlier);
    }
    close_scope(lowering);
    emit_nullary(lowering, OP_BARRIER);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        slab_store(lowering, &slabs[side]);
    }
    emit_nullary(lowering, OP_BARRIER);
    close_scope(lowering);
}

static SumBlock compute_block(Lowering *lowering, const Station *station, const Product *product) {
    Slab slabs[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        slabs[side] = slab_create(lowering, product, side, station->thread, station->first[side]);
    }
    Type type = product->contraction.sum->type;
    const Poly *depth = contraction_depth(lowering->ir, &product->contraction);
    SumBlock chains = declare_block(lowering, "sum", type);
    SumBlock earlier = {0};
    if (type_is_float(type) && depth->range.high > CHAIN_TERMS) {
        earlier = declare_block(lowering, "total", type);
    }
    run_through_depth(lowering, station, slabs, chains, earlier);
    for (int i = 0; i < chains.count; i++) {
        chains.sums[i] = whole_sum(lowering, chains, earlier, i);
    }
    return chains;
}

// Part number `which` of a block's equal parts. Registers have no addresses, so this selects, by
// one bit of the number after another.
static SumBlock pick_part(Lowering *lowering, SumBlock block, int parts, Value which) {
    if (parts == 1) {
        return block;
    }
    SumBlock half = {block.sums, block.count / 2};
    if (which->op == OP_CONSTANT) {
        half.sums += which->bits & (Bits)(parts / 2) ? half.count : 0;
        return pick_part(lowering, half, parts / 2, which);
    }
    Value bit = emit_binary(lowering, OP_AND, which, emit_index(lowering, parts / 2));
    Value is_first = emit_binary(lowering, OP_EQUAL, bit, emit_index(lowering, 0));
    half.sums = NEW_ARRAY(lowering->ir->arena, Value, half.count);
    for (int i = 0; i < half.count; i++) {
        half.sums[i] = emit_select(lowering, is_first, block.sums[i], block.sums[half.count + i]);
    }
    return pick_part(lowering, half, parts / 2, which);
}

// Opens a scope for one step of the thread's block along a side, unless that is past the side's
// end. Gives what is left of each product's block there.
static const SumBlock *open_step(Lowering *lowering, const Station *station, Side side, Value step,
                                 const SumBlock *blocks) {
    const ProductTiling *tiling = lowering->nest->product_tiling;
    TileSide shape = tiling->sides[side];
    const SymbolList *indices = &tiling->products.items[0].contraction.sides[side];
    Value place = emit_binary(lowering, OP_MULTIPLY, step, emit_index(lowering, shape.threads));
    place = emit_binary(lowering, OP_ADD, place, station->owner[side]);
    place = emit_binary(lowering, OP_ADD, station->first[side], place);
    name_value(lowering, place, indices->count == 1 ? indices->items[0]->name : NULL);
    Value extent = lower_poly(lowering, indices_point_count(lowering->ir, indices));
    open_if(lowering, emit_binary(lowering, OP_LESS, place, extent));
    lowering->scope->threads_differ = true;
    bind_task_indices(lowering, indices, place);
    SumBlock *parts = NEW_ARRAY(lowering->ir->arena, SumBlock, tiling->products.count);
    for (int i = 0; i < tiling->products.count; i++) {
        parts[i] = pick_part(lowering, blocks[i], shape.block, step);
    }
    return parts;
}

static void finish_point(Lowering *lowering, const Station *station, Value column,
                         const SumBlock *rows) {
    const ProductTiling *tiling = lowering->nest->product_tiling;
    const SumBlock *points = open_step(lowering, station, SIDE_COLUMNS, column, rows);
    for (int i = 0; i < tiling->products.count; i++) {
        bind_value(lowering, tiling->products.items[i].contraction.sum, points[i].sums[0]);
    }
    lower_sweep(lowering, lowering->nest->sweeps.items[0]);
    close_scope(lowering);
}

// Runs the sweep at each point of the thread's block.
static void finish_blocks(Lowering *lowering, const Station *station, const SumBlock *blocks) {
    const ProductTiling *tiling = lowering->nest->product_tiling;
    int columns = tiling->sides[SIDE_COLUMNS].block;
    Value row = open_count(lowering, "row", tiling->sides[SIDE_ROWS].block);
    const SumBlock *rows = open_step(lowering, station, SIDE_ROWS, row, blocks);
    if (tiling->unrolls_columns) {
        for (int column = 0; column < columns; column++) {
            finish_point(lowering, station, emit_index(lowering, column), rows);
        }
    } else {
        finish_point(lowering, station, open_count(lowering, "column", columns), rows);
        close_scope(lowering);
    }
    close_scope(lowering);
    close_scope(lowering);
}

static Station open_tiles(Lowering *lowering) {
    Ir *ir = lowering->ir;
    const ProductTiling *tiling = lowering->nest->product_tiling;
    const Contraction *contraction = &tiling->products.items[0].contraction;
    SymbolList indices = {0};
    FOR_EACH (index, contraction->batch) {
        PUSH(ir->arena, indices, *index);
    }
    const Poly *first[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        int length = side_length(tiling->sides[side]);
        const Poly *extent = indices_point_count(ir, &contraction->sides[side]);
        const char *name = side == SIDE_ROWS ? "row_tile" : "column_tile";
        PUSH(ir->arena, indices, symbol_index(ir, name, poly_divide_up(ir, extent, length)));
        first[side] = poly_scale(ir, poly_symbol(ir, LAST(indices)), length);
    }
    Value tile = open_groups_tasks(lowering, "tile", indices_point_count(ir, &indices));
    bind_task_indices(lowering, &indices, tile);

    Station station = {.thread = declare_thread(lowering)};
    const Poly *thread = poly_symbol(ir, station.thread);
    const Poly *across = poly_constant(ir, tiling->sides[SIDE_COLUMNS].threads);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Opcode op = side == SIDE_ROWS ? OP_DIVIDE : OP_MODULO;
        station.first[side] = lower_poly(lowering, first[side]);
        station.owner[side] = lower_poly(lowering, poly_apply(ir, op, thread, across));
    }
    return station;
}

void lower_tiled_products(Lowering *lowering) {
    const ProductTiling *tiling = lowering->nest->product_tiling;
    Station station = open_tiles(lowering);
    SumBlock *blocks = NEW_ARRAY(lowering->ir->arena, SumBlock, tiling->products.count);
    for (int i = 0; i < tiling->products.count; i++) {
        blocks[i] = compute_block(lowering, &station, &tiling->products.items[i]);
    }
    finish_blocks(lowering, &station, blocks);
    close_scope(lowering);
}
