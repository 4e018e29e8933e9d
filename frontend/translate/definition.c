// Definitions and updates: the statements that have indices of their own.
#include "frontend/translate/translator.h"
#include "ir/prove.h"

static const Poly *left_extent(Translator *translator, const Binder *binder, const Tensor *declared,
                               int axis) {
    if (binder->end) {
        return translate_extent(translator, binder->end);
    }
    return declared ? declared->shape[axis] : inferred_extent(translator, binder);
}

static bool has_declared_rank(Translator *translator, const Statement *statement,
                              const Tensor *declared, int rank) {
    if (declared && declared->rank != rank) {
        report_error(translator->reporter, statement->binders.location,
                     "'%s' is declared with rank %d, but is defined with %d %s",
                     statement->targets.items[0].name.text, declared->rank, rank,
                     rank == 1 ? "index" : "indices");
        note_tensor(translator, declared);
    }
    return !declared || declared->rank == rank;
}

static bool bind_left_indices(Translator *translator, const Statement *statement,
                              const Tensor *declared, Node *node, Shape *shape) {
    const Binders *binders = &statement->binders;
    IndexRanges ranges = {0};
    bind_leading_indices(translator, binders, &ranges);
    if (!has_declared_rank(translator, statement, declared, ranges.count + binders->named.count)) {
        return false;
    }
    FOR_EACH (binder, binders->named) {
        const Poly *extent = left_extent(translator, *binder, declared, ranges.count);
        const Expr *count = extent ? expr_poly(translator->ir, extent) : NULL;
        PUSH(translator->arena, ranges, bind_index(translator, &(*binder)->index, NULL, count));
    }
    FOR_EACH (range, ranges) {
        if (!range->index ||
            !add_axis(translator, shape, range->index->extent, binders->location)) {
            return false;
        }
        PUSH(translator->arena, node->indices, range->index);
    }
    return true;
}

static bool has_declared_shape(Translator *translator, const Statement *statement,
                               const Tensor *declared, const Tensor *result) {
    if (declared && !tensors_have_same_shape(declared, result)) {
        report_error(translator->reporter, statement->binders.location,
                     "'%s' is declared with the shape %s, but these indices give it %s",
                     result->name, shape_string(translator, shape_of(declared)),
                     shape_string(translator, shape_of(result)));
        note_tensor(translator, declared);
        report_hint(translator->reporter,
                    "a definition gives every element; 'update' changes some");
        return false;
    }
    return true;
}

static const Tensor *define(Translator *translator, const Statement *statement) {
    const Reference *target = statement->targets.items;
    const Tensor *declared = binding_of(translator, target)->declared;
    Node *node = node_create(translator->ir, statement->scan ? NODE_SCAN : NODE_DEFINE,
                             origin_at(translator, statement->location), NULL);
    Shape shape = {0};
    if (!bind_left_indices(translator, statement, declared, node, &shape)) {
        return NULL;
    }
    Value value = statement->scan ? translate_scan(translator, statement->scan,
                                                   declared ? &declared->type : NULL)
                                  : translate_expression(translator, statement->value);
    node->value = value_for(translator, value, destination_of(translator, target, value));
    if (!node->value) {
        return NULL;
    }
    node->result = create_tensor(translator, target->name, node->value->type, shape);
    bool is_made = has_declared_shape(translator, statement, declared, node->result) &&
                   emit(translator, node, translator->context.draft);
    return is_made ? node->result : NULL;
}

const Tensor *translate_definition(Translator *translator, const Statement *statement) {
    Context outside = begin_draft(translator, false);
    const Tensor *result = define(translator, statement);
    translator->context = outside;
    return result;
}

static IndexRange translate_update_range(Translator *translator, const Binder *binder) {
    Ir *ir = translator->ir;
    const Poly *zero = poly_constant(ir, 0);
    const Poly *start = binder->start ? translate_size(translator, binder->start) : zero;
    const Poly *end =
        binder->end ? translate_size(translator, binder->end) : inferred_extent(translator, binder);
    if (!start || !end) {
        return bind_index(translator, &binder->index, NULL, NULL);
    }
    // An inferred extent is a tensor's size, and so is never negative.
    const Poly *count = poly_subtract(ir, end, start);
    if (binder->end && !prove_nonnegative(ir, count)) {
        count = poly_apply(ir, OP_MAX, count, zero);
    }
    return bind_index(translator, &binder->index, expr_poly(ir, start), expr_poly(ir, count));
}

static bool bind_update_indices(Translator *translator, const Binders *binders, Node *node) {
    IndexRanges ranges = {0};
    bind_leading_indices(translator, binders, &ranges);
    FOR_EACH (binder, binders->named) {
        PUSH(translator->arena, ranges, translate_update_range(translator, *binder));
    }
    Shape points = {0};
    FOR_EACH (range, ranges) {
        if (!range->index ||
            !add_axis(translator, &points, range->index->extent, binders->location)) {
            return false;
        }
        PUSH(translator->arena, node->indices, range->index);
    }
    return true;
}

static const Expr *translate_update_value(Translator *translator, const Statement *statement,
                                          const Tensor *result) {
    if (statement->update_op != OP_NONE && result->type == TYPE_BOOL) {
        report_error(translator->reporter, statement->element->location,
                     "'%s' is bool, so an update of it takes only '='", result->name);
        return NULL;
    }
    // An integer wraps on its way into a narrow type. Were that after the comparison, `max=` could
    // lower an element. Floats round, which keeps their order.
    Type type = statement->update_op == OP_NONE ? result->type : type_widened(result->type);
    bool wraps_first = statement->update_op != OP_ADD && type_is_integer(type);
    const Expr *value =
        coerce(&translator->builder, translate_expression(translator, statement->value),
               wraps_first ? result->type : type, "the update of", result->name);
    return value ? converted(translator->ir, type, value) : NULL;
}

static const Tensor *update(Translator *translator, const Statement *statement) {
    const Tensor *source = tensor_read_by(translator, statement->element, false);
    Node *node =
        node_create(translator->ir, NODE_UPDATE, origin_at(translator, statement->location), NULL);
    if (!source || !bind_update_indices(translator, &statement->binders, node)) {
        return NULL;
    }
    const Expr *where = expr_bool(translator->ir, true);
    if (statement->condition) {
        where = expect_bool(&translator->builder,
                            translate_expression(translator, statement->condition),
                            "the condition of 'where'");
        add_guard(translator, where);
    }
    node->source = source;
    node->result =
        create_tensor(translator, statement->targets.items[0].name, source->type, shape_of(source));
    node->update_op = statement->update_op;
    node->element = translate_updated_element(translator, statement->element, node->result);
    node->value = translate_update_value(translator, statement, node->result);
    bool is_made =
        where && node->element && node->value && emit(translator, node, translator->context.draft);
    return is_made ? node->result : NULL;
}

const Tensor *translate_update(Translator *translator, const Statement *statement) {
    Context outside = begin_draft(translator, false);
    const Tensor *result = update(translator, statement);
    translator->context = outside;
    return result;
}
