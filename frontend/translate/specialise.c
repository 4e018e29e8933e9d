// Fixes dimensions in a graph that was translated with all of them symbolic. Every decision about
// types, shapes and checks is made by then, so fixing a dimension cannot change what a graph means.
#include "frontend/translate/translator.h"

#include <inttypes.h>

typedef struct {
    Ir *ir;
    Map polys;   // from each dimension, index and counter to what replaces it
    Map symbols; // from each index and counter to its new symbol
    Map tensors;
    Map exprs;
} Specialiser;

static const Poly *fix_poly(Specialiser *specialiser, const Poly *poly) {
    return poly ? poly_substitute(specialiser->ir, poly, &specialiser->polys) : NULL;
}

static const Symbol *fix_symbol(Specialiser *specialiser, const Symbol *old, const Poly *extent) {
    Ir *ir = specialiser->ir;
    if (old->kind == SYMBOL_STATE) {
        return old;
    }
    const Symbol *symbol = map_get(&specialiser->symbols, old);
    if (!symbol) {
        symbol =
            (old->kind == SYMBOL_COUNTER ? symbol_counter : symbol_index)(ir, old->name, extent);
        map_put(ir->arena, &specialiser->symbols, old, symbol);
        map_put(ir->arena, &specialiser->polys, old, poly_symbol(ir, symbol));
    }
    return symbol;
}

static const Tensor *fix_tensor(Specialiser *specialiser, const Tensor *old) {
    if (!old || old->data) {
        return old;
    }
    const Tensor *tensor = map_get(&specialiser->tensors, old);
    if (!tensor) {
        const Poly *shape[MAX_RANK] = {0};
        for (int axis = 0; axis < old->rank; axis++) {
            shape[axis] = fix_poly(specialiser, old->shape[axis]);
        }
        tensor = tensor_create(specialiser->ir, old->name, old->type, old->rank, shape);
        map_put(specialiser->ir->arena, &specialiser->tensors, old, tensor);
    }
    return tensor;
}

static const Expr *fix_expr(Specialiser *specialiser, const Expr *old);

static const Expr *rebuild_fixed(Specialiser *specialiser, const Expr *old) {
    Ir *ir = specialiser->ir;
    if (old->op == OP_POLY) {
        return expr_poly(ir, fix_poly(specialiser, old->poly));
    }
    const Symbol **binders = NEW_ARRAY(ir->arena, const Symbol *, old->binder_count);
    for (int i = 0; i < old->binder_count; i++) {
        binders[i] =
            fix_symbol(specialiser, old->binders[i], fix_expr(specialiser, old->operands[0])->poly);
    }
    const Expr **operands = NEW_ARRAY(ir->arena, const Expr *, old->operand_count);
    for (int i = 0; i < old->operand_count; i++) {
        operands[i] = fix_expr(specialiser, old->operands[i]);
    }
    if (old->op == OP_READ) {
        return expr_read(ir, fix_tensor(specialiser, old->tensor), operands + 1, operands[0],
                         old->edge, old->site);
    }
    const Expr *expr = expr_rebuild(ir, old, operands, old->binder_count ? binders : NULL);
    return old->op == OP_SCAN
               ? expr_scan(ir, map_get(&specialiser->symbols, old->symbol), expr_states(expr))
               : expr;
}

static const Expr *fix_expr(Specialiser *specialiser, const Expr *old) {
    const Expr *expr = old ? map_get(&specialiser->exprs, old) : NULL;
    if (old && !expr) {
        expr = rebuild_fixed(specialiser, old);
        map_put(specialiser->ir->arena, &specialiser->exprs, old, expr);
    }
    return expr;
}

static void fix_block(Specialiser *specialiser, const Block *block);

static void fix_repeat(Specialiser *specialiser, Repeat *repeat) {
    repeat->counter =
        fix_symbol(specialiser, repeat->counter, fix_poly(specialiser, repeat->counter->extent));
    FOR_EACH (carried, repeat->carried) {
        carried->initial = fix_tensor(specialiser, carried->initial);
        carried->current = fix_tensor(specialiser, carried->current);
    }
    fix_block(specialiser, &repeat->body);
    FOR_EACH (carried, repeat->carried) {
        carried->next = fix_tensor(specialiser, carried->next);
        carried->final = fix_tensor(specialiser, carried->final);
    }
    repeat->until = fix_tensor(specialiser, repeat->until);
}

static void fix_block(Specialiser *specialiser, const Block *block) {
    FOR_EACH (place, *block) {
        Node *node = *place;
        FOR_EACH (index, node->indices) {
            *index = fix_symbol(specialiser, *index, fix_poly(specialiser, (*index)->extent));
        }
        node->source = fix_tensor(specialiser, node->source);
        node->result = fix_tensor(specialiser, node->result);
        node->value = fix_expr(specialiser, node->value);
        node->element = fix_expr(specialiser, node->element);
        if (node->kind == NODE_REPEAT) {
            fix_repeat(specialiser, node->repeat);
        } else if (node->kind == NODE_HOST) {
            FOR_EACH (argument, node->host->arguments) {
                argument->before = fix_tensor(specialiser, argument->before);
                argument->after = fix_tensor(specialiser, argument->after);
            }
        }
    }
}

// Reports only the first that fails, since the later ones may follow from it.
static bool fix_requirements(Specialiser *specialiser, Reporter *reporter, const Graph *old,
                             Graph *graph, const char *values) {
    Arena *arena = specialiser->ir->arena;
    Map kept = {0};
    FOR_EACH (original, old->requirements) {
        Requirement requirement = *original;
        requirement.condition = fix_poly(specialiser, requirement.condition);
        if (poly_equals(requirement.condition, 0)) {
            requirement.message = arena_format(arena, "%s (with %s)", requirement.message, values);
            refuse_requirement(reporter, &requirement);
            return false;
        }
        if (!poly_is_constant(requirement.condition, NULL) &&
            !map_get(&kept, requirement.condition)) {
            map_put(arena, &kept, requirement.condition, original);
            PUSH(arena, graph->requirements, requirement);
        }
    }
    return true;
}

// Gives the values in words, or "" if there are none.
static const char *fix_dimensions(Specialiser *specialiser, const Graph *old, Graph *graph,
                                  const DimensionValues *fixed) {
    Ir *ir = specialiser->ir;
    Text values = {.arena = ir->arena};
    FOR_EACH (dimension, old->dimensions) {
        const DimensionValue *given = find_dimension_value(fixed, (*dimension)->name);
        if (given) {
            map_put(ir->arena, &specialiser->polys, *dimension, poly_constant(ir, given->value));
            text_format(&values, "%s%s = %" PRId64, values.size ? ", " : "", given->name,
                        given->value);
        } else {
            PUSH(ir->arena, graph->dimensions, *dimension);
        }
    }
    return text_string(&values);
}

Graph *specialise_graph(const Builder *builder, Graph *old, const DimensionValues *fixed) {
    Specialiser specialiser = {.ir = builder->ir};
    Graph *graph = NEW(builder->ir->arena, Graph);
    *graph = (Graph){.name = old->name,
                     .location = old->location,
                     .parameters = old->parameters,
                     .sites = old->sites,
                     .body = old->body};
    const char *values = fix_dimensions(&specialiser, old, graph, fixed);
    if (!*values) {
        return old;
    }
    if (!fix_requirements(&specialiser, builder->reporter, old, graph, values)) {
        return NULL;
    }
    FOR_EACH (parameter, graph->parameters) {
        parameter->before = fix_tensor(&specialiser, parameter->before);
        parameter->size = fix_poly(&specialiser, parameter->size);
    }
    fix_block(&specialiser, &graph->body);
    FOR_EACH (parameter, graph->parameters) {
        parameter->after = fix_tensor(&specialiser, parameter->after);
    }
    return graph;
}
