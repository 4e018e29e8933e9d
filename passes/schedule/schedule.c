// Questions about a schedule that several passes ask.
#include "passes/schedule/schedule.h"

bool list_has_symbol(const SymbolList *list, const Symbol *symbol) {
    FOR_EACH (item, *list) {
        if (*item == symbol) {
            return true;
        }
    }
    return false;
}

const Poly *indices_point_count(Ir *ir, const SymbolList *indices) {
    const Poly *count = poly_constant(ir, 1);
    FOR_EACH (index, *indices) {
        count = poly_multiply(ir, count, (*index)->extent);
    }
    return count;
}

SymbolList inner_indices(Arena *arena, const Nest *nest, const Sweep *sweep) {
    SymbolList inner = {0};
    FOR_EACH (index, sweep->indices) {
        if (!list_has_symbol(&nest->grid, *index)) {
            PUSH(arena, inner, *index);
        }
    }
    return inner;
}

bool nest_is_sequential(const Nest *nest) {
    return LAST(LAST(nest->sweeps)->stages).node->kind != NODE_DEFINE;
}

bool nest_is_pointwise(const Nest *nest) {
    return nest->sweeps.count == 1 && nest->sweeps.items[0]->indices.count == nest->grid.count &&
           !nest_is_sequential(nest);
}

bool sweep_computes(const Sweep *sweep, const Tensor *tensor) {
    FOR_EACH (stage, sweep->stages) {
        if (stage->node->result == tensor) {
            return true;
        }
    }
    return false;
}

const Node *nest_update(const Nest *nest) {
    const Node *node = LAST(LAST(nest->sweeps)->stages).node;
    return node->kind == NODE_UPDATE ? node : NULL;
}

int nest_lanes(const Nest *nest, const Symbol *index) {
    const int *lanes = map_get(&nest->lanes, index);
    return lanes ? *lanes : 1;
}

ExprList sweep_roots(Arena *arena, const Sweep *sweep) {
    ExprList roots = {0};
    FOR_EACH (stage, sweep->stages) {
        PUSH(arena, roots, stage->value);
        for (int i = 0; i < stage->element->operand_count; i++) {
            PUSH(arena, roots, stage->element->operands[i]);
        }
    }
    return roots;
}

ExprList sweep_exprs(Arena *arena, const Sweep *sweep) {
    Map seen = {0};
    ExprList exprs = {0};
    ExprList roots = sweep_roots(arena, sweep);
    FOR_EACH (root, roots) {
        expr_collect(arena, *root, &seen, &exprs);
    }
    return exprs;
}

TensorList nest_inputs(Ir *ir, const Nest *nest) {
    TensorList inputs = {0};
    FOR_EACH (sweep, nest->sweeps) {
        ExprList exprs = sweep_exprs(ir->arena, *sweep);
        FOR_EACH (expr, exprs) {
            if ((*expr)->op == OP_READ) {
                PUSH(ir->arena, inputs, (*expr)->tensor);
            }
        }
    }
    if (nest_update(nest)) {
        PUSH(ir->arena, inputs, nest_update(nest)->result);
    }
    return inputs;
}

bool stage_axis_is_in_grid(const Nest *nest, const Stage *stage, int axis) {
    const Poly *subscript = read_subscripts(stage->element)[axis]->poly;
    return subscript && list_has_symbol(&nest->grid, poly_as_symbol(subscript));
}

const Poly *stage_elements_per_task(Ir *ir, const Nest *nest, const Stage *stage) {
    const Tensor *tensor = stage->node->result;
    const Poly *count = poly_constant(ir, 1);
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (!stage_axis_is_in_grid(nest, stage, axis)) {
            count = poly_multiply(ir, count, tensor->shape[axis]);
        }
    }
    return count;
}
