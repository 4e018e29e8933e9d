// Brings each update into a form that can change its tensor in place, one element after another.
#include "passes/simplify/simplify.h"

static bool reads_tensor(Ir *ir, const Expr *expr, const Tensor *tensor) {
    ExprList parts = expr_subexpressions(ir->arena, expr);
    FOR_EACH (part, parts) {
        if ((*part)->tensor == tensor) {
            return true;
        }
    }
    return false;
}

// The right side sees the old tensor. Computing it first costs as much as the update does, where
// keeping the old tensor would cost a copy of all of it.
static const Expr *computed_first(Ir *ir, const Node *update, const Expr *expr, Block *output) {
    if (update->indices.count > MAX_RANK || !reads_tensor(ir, expr, update->source)) {
        return expr;
    }
    const Node *old = outline(ir, update, "old", &update->indices, expr, output);
    return expr_element(ir, old->result, update->indices.items);
}

static void read_old_values_first(Ir *ir, Node *update, Block *output) {
    const Expr *operands[1 + MAX_RANK] = {0};
    for (int i = 0; i < update->element->operand_count; i++) {
        operands[i] = computed_first(ir, update, update->element->operands[i], output);
    }
    update->element = expr_rebuild(ir, update->element, operands, NULL);
    update->value = computed_first(ir, update, update->value, output);
}

static void convert_tensor(Ir *ir, Origin origin, const Tensor *from, const Tensor *to,
                           Block *output) {
    Node *node = node_create_definition(ir, origin, to);
    node->value = expr_convert(ir, to->type, expr_element(ir, from, node->indices.items));
    PUSH(ir->arena, *output, node);
}

// Sums into a 16-bit float round once, so where points may collide they are made in an f32 copy.
static bool needs_wider_sums(Ir *ir, const Node *update) {
    Type type = update->result->type;
    bool may_collide = false;
    FOR_EACH (index, update->indices) {
        may_collide |= !update_is_independent_along(ir, update, *index);
    }
    return may_collide && update->update_op == OP_ADD && (type == TYPE_F16 || type == TYPE_BF16);
}

static void update_in_f32(Ir *ir, Node *update, Block *output) {
    const Tensor *narrow = update->result;
    const char *name = arena_format(ir->arena, "%s.f32", narrow->name);
    const Tensor *before = tensor_create(ir, name, TYPE_F32, narrow->rank, narrow->shape);
    const Tensor *after = tensor_create(ir, name, TYPE_F32, narrow->rank, narrow->shape);
    convert_tensor(ir, update->origin, update->source, before, output);
    update->source = before;
    update->result = after;
    update->element = expr_read(ir, after, read_subscripts(update->element),
                                read_guard(update->element), EDGE_NONE, NULL);
    PUSH(ir->arena, *output, update);
    convert_tensor(ir, update->origin, after, narrow, output);
}

static void prepare_update(Context *context, Node *node, Block *output) {
    Ir *ir = context->ir;
    if (node->kind == NODE_UPDATE && needs_wider_sums(ir, node)) {
        update_in_f32(ir, node, output);
        return;
    }
    if (node->kind == NODE_UPDATE && context->level > OPTIMIZE_NOTHING) {
        read_old_values_first(ir, node, output);
    }
    PUSH(ir->arena, *output, node);
}

void prepare_updates(Context *context) {
    expand_nodes(context, prepare_update);
}
