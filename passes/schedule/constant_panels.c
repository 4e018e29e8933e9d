// Packs constants once, now, where a panel would pack them in every task. Each panel's share of
// the new tensor is laid out as its scratch would have been.
#include "passes/schedule/access.h"
#include "passes/schedule/blocks.h"

#include <string.h>

typedef struct {
    Context *context;
    Nest *nest;
    const Sweep *pack;
    int lanes;
} Prepacker;

// A read's place in its tensor, as a function of indices with fixed extents. The lanes' is last.
typedef struct {
    SymbolList indices;
    int64_t extents[MAX_RANK];
    int64_t strides[MAX_RANK];
    int64_t start;
} Walk;

static bool add_index(Ir *ir, Walk *walk, const Poly **offset, const Symbol *index) {
    int axis = walk->indices.count;
    const Poly *stride = poly_coefficient(ir, *offset, index);
    if (axis == MAX_RANK - 1 || !stride || !poly_is_constant(stride, &walk->strides[axis]) ||
        !poly_is_constant(index->extent, &walk->extents[axis]) || walk->extents[axis] < 1) {
        return false;
    }
    PUSH(ir->arena, walk->indices, index);
    *offset = poly_replace(ir, *offset, index, poly_constant(ir, 0));
    return true;
}

// Whether all of the walk is inside the tensor, and meets few of its elements twice.
static bool is_modest(Ir *ir, const Walk *walk, const Tensor *tensor) {
    double elements = poly_estimate(tensor_element_count(ir, tensor));
    double points = 1;
    double least = (double)walk->start;
    double greatest = least;
    for (int axis = 0; axis < walk->indices.count; axis++) {
        double rise = (double)walk->strides[axis] * (double)(walk->extents[axis] - 1);
        *(rise < 0 ? &least : &greatest) += rise;
        points *= (double)walk->extents[axis];
    }
    return points <= elements && least >= 0 && greatest < elements;
}

static bool find_walk(const Prepacker *prepacker, const Expr *read, Walk *walk) {
    Ir *ir = prepacker->context->ir;
    const Symbol *lane = prepacker->nest->spread_index;
    Layout layout = row_major_layout(ir, read->tensor);
    const Poly *offset = read_offset(ir, read, &layout)->poly;
    bool is_affine = offset && expr_uses(read, lane) && expr_is_true(read_guard(read));
    FOR_EACH (index, prepacker->pack->indices) {
        if (is_affine && *index != lane && expr_uses(read, *index)) {
            is_affine = add_index(ir, walk, &offset, *index);
        }
    }
    return is_affine && add_index(ir, walk, &offset, lane) &&
           poly_is_constant(offset, &walk->start) && is_modest(ir, walk, read->tensor);
}

// The last panel's spare lanes stay 0.
static const void *packed_data(const Prepacker *prepacker, const Tensor *source, const Walk *walk,
                               int64_t panels) {
    int last = walk->indices.count - 1;
    int64_t depth = 1;
    for (int axis = 0; axis < last; axis++) {
        depth *= walk->extents[axis];
    }
    int64_t size = type_bytes(source->type);
    int64_t lanes = prepacker->lanes;
    char *data = arena_allocate(prepacker->context->ir->arena, (size_t)(panels * depth * lanes),
                                (size_t)size);
    for (int64_t point = 0; point < depth; point++) {
        int64_t from = walk->start;
        for (int64_t axis = last - 1, rest = point; axis >= 0; rest /= walk->extents[axis--]) {
            from += rest % walk->extents[axis] * walk->strides[axis];
        }
        for (int64_t column = 0; column < walk->extents[last]; column++) {
            int64_t to = (((column / lanes * depth) + point) * lanes) + (column % lanes);
            memcpy(data + (to * size),
                   (const char *)source->data + ((from + (column * walk->strides[last])) * size),
                   (size_t)size);
        }
    }
    return data;
}

// Two kernels that read a constant alike, as the steps of an unrolled loop do, share one copy.
static const Tensor *packed_tensor(const Prepacker *prepacker, const Tensor *source,
                                   const Walk *walk) {
    Context *context = prepacker->context;
    Ir *ir = context->ir;
    int64_t key[(2 * MAX_RANK) + 3] = {source->id, prepacker->lanes, walk->start};
    memcpy(&key[3], walk->extents, sizeof walk->extents);
    memcpy(&key[3 + MAX_RANK], walk->strides, sizeof walk->strides);
    Tensor *tensor = table_get(&context->packed_constants, key, sizeof key);
    if (tensor) {
        return tensor;
    }
    int last = walk->indices.count - 1;
    int64_t panels = (walk->extents[last] + prepacker->lanes - 1) / prepacker->lanes;
    const Poly *shape[MAX_RANK] = {poly_constant(ir, panels)};
    for (int axis = 0; axis <= last; axis++) {
        shape[axis + 1] = poly_constant(ir, axis == last ? prepacker->lanes : walk->extents[axis]);
    }
    tensor = tensor_create(ir, source->name, source->type, last + 2, shape);
    tensor->data = packed_data(prepacker, source, walk, panels);
    table_put(ir->arena, &context->packed_constants, key, sizeof key, tensor);
    context->counts[DID_CONSTANT_PACKED]++;
    return tensor;
}

static const Expr *prepack_read(void *opaque, const Expr *read) {
    const Prepacker *prepacker = opaque;
    Walk walk = {0};
    if (read->op != OP_READ || !read->tensor->data || !find_walk(prepacker, read, &walk)) {
        return read;
    }
    Ir *ir = prepacker->context->ir;
    const Poly *panel = poly_symbol(ir, prepacker->nest->stretch);
    const Expr *subscripts[MAX_RANK] = {expr_poly(ir, panel)};
    for (int axis = 0; axis < walk.indices.count; axis++) {
        const Poly *place = poly_symbol(ir, walk.indices.items[axis]);
        if (axis == walk.indices.count - 1) {
            place = poly_subtract(ir, place, poly_scale(ir, panel, prepacker->lanes));
        }
        subscripts[axis + 1] = expr_poly(ir, place);
    }
    return expr_read(ir, packed_tensor(prepacker, read->tensor, &walk), subscripts,
                     read_guard(read), EDGE_NONE, NULL);
}

static const Expr *replace_element(void *stage, const Expr *expr) {
    const Stage *packed = stage;
    return expr == packed->element ? packed->value : expr;
}

static void read_in_place(Ir *ir, Nest *nest, Stage *packed) {
    Rewriter rewriter = {.ir = ir, .rule = replace_element, .context = packed};
    FOR_EACH (sweep, nest->sweeps) {
        FOR_EACH (stage, (*sweep)->stages) {
            stage->value = expr_rewrite(&rewriter, stage->value);
        }
    }
}

void pack_constants(Context *context, Nest *nest) {
    Prepacker prepacker = {context, nest, NULL, nest_lanes(nest, nest->spread_index)};
    int kept = 0;
    for (int i = 0; i < nest->sweeps.count; i++) {
        Sweep *sweep = nest->sweeps.items[i];
        Stage *stage = &sweep->stages.items[0];
        const Expr *before = stage->value;
        if (sweep->is_packing) {
            prepacker.pack = sweep;
            Rewriter rewriter = {.ir = context->ir, .rule = prepack_read, .context = &prepacker};
            stage->value = expr_rewrite(&rewriter, before);
        }
        if (before->op == OP_READ && stage->value->tensor != before->tensor) {
            read_in_place(context->ir, nest, stage);
        } else {
            nest->sweeps.items[kept++] = sweep;
        }
    }
    nest->sweeps.count = kept;
}
