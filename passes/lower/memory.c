// Lowers reads and writes of tensors to loads and stores on flat buffers.
#include "passes/lower/lowering.h"

typedef struct {
    KernelBuffer *buffer;
    Layout layout;
} Home;

static Type stored_type(Type type) {
    return type == TYPE_BOOL ? TYPE_U8 : type;
}

static KernelBuffer *add_buffer(Lowering *lowering, const char *name, Type type,
                                AddressSpace space) {
    KernelBuffer *buffer = NEW(lowering->ir->arena, KernelBuffer);
    *buffer = (KernelBuffer){.name = name, .type = stored_type(type), .space = space};
    PUSH(lowering->ir->arena, lowering->kernel->buffers, buffer);
    return buffer;
}

// Tensors that share a buffer share a binding, so that no two bindings overlap.
KernelBuffer *device_buffer(Lowering *lowering, const Tensor *tensor) {
    int number = buffer_of(lowering->storage, tensor);
    const Buffer *key = &lowering->storage->buffers.items[number];
    KernelBuffer *buffer = map_get(&lowering->homes, key);
    if (!buffer) {
        buffer = add_buffer(lowering, tensor->name, tensor->type, SPACE_DEVICE);
        buffer->binding = lowering->dispatch.buffers.count;
        PUSH(lowering->ir->arena, lowering->dispatch.buffers, number);
        map_put(lowering->ir->arena, &lowering->homes, key, buffer);
    }
    return buffer;
}

KernelBuffer *shared_buffer(Lowering *lowering, const char *name, Type type, int64_t length) {
    KernelBuffer *buffer = add_buffer(lowering, name, type, SPACE_SHARED);
    buffer->length = length;
    buffer->is_written = true;
    return buffer;
}

static const Home *home_of(Lowering *lowering, const Tensor *tensor) {
    Home *home = map_get(&lowering->homes, tensor);
    if (!home) {
        home = NEW(lowering->ir->arena, Home);
        *home = (Home){device_buffer(lowering, tensor), row_major_layout(lowering->ir, tensor)};
        map_put(lowering->ir->arena, &lowering->homes, tensor, home);
    }
    return home;
}

// Row-major over the axes that are not in the grid. Those that are have a stride of 0.
static Layout scratch_layout(Lowering *lowering, const Stage *stage) {
    Ir *ir = lowering->ir;
    const Tensor *tensor = stage->node->result;
    Layout layout = {.start = poly_constant(ir, 0)};
    const Poly *stride = poly_constant(ir, 1);
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        bool is_in_grid = stage_axis_is_in_grid(lowering->nest, stage, axis);
        layout.strides[axis] = is_in_grid ? poly_constant(ir, 0) : stride;
        stride = is_in_grid ? stride : poly_multiply(ir, stride, tensor->shape[axis]);
    }
    return layout;
}

static void allot_row(Lowering *lowering, const Stage *stage, const Poly **lines_used) {
    Ir *ir = lowering->ir;
    const Tensor *tensor = stage->node->result;
    bool is_shared = target_has_groups(lowering->target);
    Home *home = NEW(ir->arena, Home);
    home->buffer =
        add_buffer(lowering, tensor->name, tensor->type, is_shared ? SPACE_SHARED : SPACE_SCRATCH);
    home->layout = scratch_layout(lowering, stage);
    const Poly *elements = stage_elements_per_task(ir, lowering->nest, stage);
    if (is_shared) {
        home->buffer->length = elements->range.high > 0 ? elements->range.high : 1;
    } else {
        int per_line = CACHE_LINE_BYTES / type_bytes(tensor->type);
        home->layout.start = poly_scale(ir, *lines_used, per_line);
        *lines_used = poly_add(ir, *lines_used, poly_divide_up(ir, elements, per_line));
    }
    map_put(ir->arena, &lowering->homes, tensor, home);
}

void allot_scratch(Lowering *lowering) {
    const Poly *lines_used = poly_constant(lowering->ir, 0);
    FOR_EACH (sweep, lowering->nest->sweeps) {
        FOR_EACH (stage, (*sweep)->stages) {
            if (stage->in_scratch && (*sweep)->indices.count > lowering->nest->grid.count) {
                allot_row(lowering, stage, &lines_used);
            }
        }
    }
    lowering->dispatch.scratch_bytes = poly_scale(lowering->ir, lines_used, CACHE_LINE_BYTES);
}

const KernelBuffer *exchange_area(Lowering *lowering, Type type, int state) {
    const int key[] = {(int)stored_type(type), state};
    KernelBuffer *area = table_get(&lowering->exchange_areas, key, sizeof key);
    if (!area) {
        area = shared_buffer(lowering, "partial", type, lowering->target->group_threads);
        table_put(lowering->ir->arena, &lowering->exchange_areas, key, sizeof key, area);
    }
    return area;
}

Value from_stored(Lowering *lowering, Type type, Value stored) {
    if (type != TYPE_BOOL) {
        return stored;
    }
    Value byte = emit_unary(lowering, OP_CONVERT, TYPE_I32, stored);
    return emit_binary(lowering, OP_NOT_EQUAL, byte,
                       lower(lowering, expr_integer(lowering->ir, TYPE_I32, 0)));
}

Value to_stored(Lowering *lowering, Value value) {
    Type type = stored_type(value->type);
    return type == value->type ? value : emit_unary(lowering, OP_CONVERT, type, value);
}

typedef struct {
    Value offset;
    Value mask;
    int lanes;
    int stride;
} Address;

static Value load_from(Lowering *lowering, const KernelBuffer *buffer, Type type, Address address) {
    Value mask = address.mask ? with_lanes(lowering, address.mask, address.lanes) : NULL;
    Instruction *load = emit_instruction(lowering, OP_LOAD, buffer->type, address.lanes,
                                         mask ? 2 : 1, (Value[]){address.offset, mask});
    load->buffer = buffer;
    load->stride = address.stride;
    return from_stored(lowering, type, load);
}

Value emit_load(Lowering *lowering, const KernelBuffer *buffer, Type type, int lanes, Value offset,
                Value mask) {
    return load_from(lowering, buffer, type, (Address){offset, mask, lanes, 0});
}

void emit_store(Lowering *lowering, const KernelBuffer *buffer, Value offset, Value value,
                Value mask) {
    value = to_stored(lowering, value);
    Value operands[] = {offset, value, mask ? with_lanes(lowering, mask, value->lanes) : NULL};
    emit_instruction(lowering, OP_STORE, buffer->type, value->lanes, mask ? 3 : 2, operands)
        ->buffer = buffer;
}

static const Expr *in_first_lane(Lowering *lowering, const Expr *offset) {
    const Scope *scope = lowering->scope;
    return expr_replace(lowering->ir, offset, scope->lane_index,
                        expr_symbol(lowering->ir, scope->first_lane));
}

static Address lower_address(Lowering *lowering, const Expr *read, const Home *home,
                             bool is_store) {
    Ir *ir = lowering->ir;
    const Scope *scope = lowering->scope;
    Value guard = expr_is_true(read_guard(read)) ? NULL : lower(lowering, read_guard(read));
    const Expr *offset = read_offset(ir, read, &home->layout);
    AccessPattern pattern = access_pattern(ir, offset, scope->lane_index, scope->varying);
    if (pattern == ACCESS_UNIFORM) {
        return (Address){lower(lowering, offset), guard ? in_any_lane(lowering, guard) : NULL, 1,
                         0};
    }
    Address address = {.mask = masked(lowering, guard), .lanes = scope->lanes};
    if (pattern == ACCESS_SCATTERED && !address.mask) {
        address.stride = short_stride(ir, offset, scope->lane_index, is_store);
    }
    address.offset =
        pattern == ACCESS_CONSECUTIVE || address.stride != 0
            ? lower(lowering, in_first_lane(lowering, offset))
            : emit_lane_offsets(lowering, home->buffer, read->tensor, lower(lowering, offset));
    return address;
}

Value lower_read(Lowering *lowering, const Expr *read) {
    Value in_register = bound_to(lowering, read->tensor);
    if (in_register) {
        // The value is there whatever the guard says, but a check in the guard still has to be
        // made.
        if (read_guard(read)->has_check) {
            lower(lowering, read_guard(read));
        }
        return in_register;
    }
    const Home *home = home_of(lowering, read->tensor);
    Address address = lower_address(lowering, read, home, false);
    return load_from(lowering, home->buffer, read->type, address);
}

// Streaming part of a line would cost more than it saves.
static bool covers_whole_lines(Address address, Type type) {
    return !address.mask && address.offset->lanes == 1 && address.stride == 0 &&
           type != TYPE_BOOL && address.lanes * type_bytes(type) >= CACHE_LINE_BYTES;
}

void lower_store(Lowering *lowering, const Stage *stage, Value value) {
    const Home *home = home_of(lowering, stage->element->tensor);
    home->buffer->is_written = true;
    Address address = lower_address(lowering, stage->element, home, true);
    // Lanes that share an address belong to a tensor with no elements, and are never reached.
    if (value->lanes > address.lanes) {
        value = emit_instruction(lowering, OP_FIRST_LANE, value->type, 1, 1, &value);
    }
    value = with_lanes(lowering, value, address.lanes);
    if (stage->node->is_unordered && stage->node->update_op != OP_NONE) {
        Value operands[] = {address.offset, value, address.mask};
        Instruction *atomic =
            emit_instruction(lowering, OP_ATOMIC, value->type, 1, address.mask ? 3 : 2, operands);
        atomic->buffer = home->buffer;
        atomic->bits = stage->node->update_op;
    } else if (stage->is_streamed && covers_whole_lines(address, value->type)) {
        Value operands[] = {address.offset, value};
        emit_instruction(lowering, OP_STREAM, value->type, value->lanes, 2, operands)->buffer =
            home->buffer;
    } else {
        emit_store(lowering, home->buffer, address.offset, value, address.mask);
        LAST(*lowering->scope->block)->stride = address.stride;
    }
}

void lower_prefetch(Lowering *lowering, const Expr *read) {
    Ir *ir = lowering->ir;
    if (lowering->scope->lanes == 1) {
        return;
    }
    const Home *home = home_of(lowering, read->tensor);
    const Expr *first = in_first_lane(lowering, read_offset(ir, read, &home->layout));
    int per_line = CACHE_LINE_BYTES / type_bytes(read->type);
    for (int lane = 0; lane < lowering->scope->lanes; lane += per_line) {
        Value offset =
            lower(lowering, expr_binary(ir, OP_ADD, first, expr_integer(ir, TYPE_I64, lane)));
        emit_instruction(lowering, OP_PREFETCH, TYPE_I64, 1, 1, &offset)->buffer = home->buffer;
    }
}
