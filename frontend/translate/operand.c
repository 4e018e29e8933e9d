// Whole tensors: the right sides of assignments and the arguments of kernels.
#include "frontend/translate/translator.h"
#include "ir/rewrite.h"

Operand tensor_operand(const Tensor *tensor, Location location) {
    return (Operand){.tensor = tensor, .value.location = location};
}

bool operand_is_error(Operand operand) {
    return !operand.tensor && is_error(operand.value);
}

Typing operand_typing(Operand operand) {
    return operand.tensor ? (Typing){operand.tensor->type, false} : typing_of(operand.value);
}

static Shape draft_shape(const Translator *translator, const Draft *draft) {
    Shape shape = {.rank = draft->rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        const Symbol *index = draft->axes[shape.rank - 1 - axis].index;
        shape.sizes[axis] = index ? index->extent : poly_constant(translator->ir, 1);
    }
    return shape;
}

Shape operand_shape(const Translator *translator, Operand operand) {
    if (operand.tensor) {
        return shape_of(operand.tensor);
    }
    return operand.draft ? draft_shape(translator, operand.draft) : (Shape){0};
}

Operand translate_operand(Translator *translator, const Syntax *syntax) {
    if (calls_kernel(syntax)) {
        return tensor_operand(call_kernel(translator, syntax)[0], syntax->location);
    }
    if (syntax->kind == SYNTAX_RESHAPE) {
        return tensor_operand(translate_reshape(translator, syntax), syntax->location);
    }
    if (syntax->kind == SYNTAX_NAME && binding_of(translator, &syntax->reference)->tensor) {
        return tensor_operand(binding_of(translator, &syntax->reference)->tensor, syntax->location);
    }
    Context outside = begin_draft(translator, true);
    Operand operand = {.draft = translator->context.draft};
    operand.value = translate_expression(translator, syntax);
    operand.value.location = syntax->location;
    translator->context = outside;
    return operand;
}

static Operand element_by_element(Translator *translator, Operand whole) {
    Context outside = begin_draft(translator, true);
    Operand operand = {.draft = translator->context.draft};
    operand.value = read_whole(translator, whole.tensor, whole.value.location);
    translator->context = outside;
    return operand;
}

static bool fits_declared(Translator *translator, Operand operand, Destination destination) {
    const Tensor *declared = destination.declared;
    const Draft *draft = operand.draft;
    const Tensor *culprit = NULL;
    bool fits = draft->rank <= declared->rank;
    for (int i = 0; i < draft->rank && !culprit; i++) {
        const Symbol *index = draft->axes[i].index;
        if (index &&
            (i >= declared->rank || index->extent != declared->shape[declared->rank - 1 - i])) {
            culprit = draft->axes[i].tensor;
        }
    }
    if (fits && !culprit) {
        return true;
    }
    report_error(translator->reporter, operand.value.location,
                 "%s '%s' has the shape %s, but this value has the shape %s", destination.role,
                 destination.name.text, shape_string(translator, shape_of(declared)),
                 shape_string(translator, draft_shape(translator, draft)));
    note_tensor(translator, declared);
    if (culprit) {
        note_tensor(translator, culprit);
    }
    return false;
}

// A node's indices are its own, so a second node from one draft gets new ones.
static const Tensor *define_from_draft(Translator *translator, Draft *draft, const Expr *value,
                                       Name name, Shape shape) {
    Ir *ir = translator->ir;
    const Tensor *result = create_tensor(translator, name, value->type, shape);
    Node *node = node_create(ir, NODE_DEFINE, origin_at(translator, name.location), result);
    Substitution renaming = {.ir = ir};
    for (int axis = 0; axis < shape.rank; axis++) {
        const Symbol *drafted = draft->axes[shape.rank - 1 - axis].index;
        const Symbol *index = drafted;
        if (!drafted || draft->is_used) {
            index = symbol_index(ir, axis_name(axis), shape.sizes[axis]);
        }
        if (drafted && draft->is_used) {
            substitution_bind(&renaming, drafted, expr_symbol(ir, index));
        }
        PUSH(ir->arena, node->indices, index);
    }
    node->value = expr_substitute(&renaming, value);
    draft->is_used = true;
    return emit(translator, node, draft) ? result : NULL;
}

const Expr *value_for(Translator *translator, Value value, Destination destination) {
    return destination.type ? coerce(&translator->builder, value, *destination.type,
                                     destination.role, destination.name.text)
                            : settle(&translator->builder, value);
}

static const Tensor *store_elements(Translator *translator, Operand operand,
                                    Destination destination) {
    const Expr *value = value_for(translator, operand.value, destination);
    if (!value || (destination.declared && !fits_declared(translator, operand, destination))) {
        return NULL;
    }
    Shape shape = destination.declared ? shape_of(destination.declared)
                                       : draft_shape(translator, operand.draft);
    return define_from_draft(translator, operand.draft, value, destination.name, shape);
}

const Tensor *store_operand(Translator *translator, Operand operand, Destination destination) {
    const Tensor *tensor = operand.tensor;
    if (!tensor) {
        return operand.draft ? store_elements(translator, operand, destination) : NULL;
    }
    if ((!destination.type || *destination.type == tensor->type) &&
        (!destination.declared || tensors_have_same_shape(destination.declared, tensor))) {
        return tensor;
    }
    return store_elements(translator, element_by_element(translator, operand), destination);
}

const Tensor *copy_tensor(Translator *translator, const Tensor *tensor, Name name) {
    Operand operand = element_by_element(translator, tensor_operand(tensor, name.location));
    return store_elements(translator, operand, (Destination){.name = name});
}

static bool require_same_count(Translator *translator, const Tensor *source, const Tensor *result,
                               Location location) {
    Ir *ir = translator->ir;
    const Poly *before = tensor_element_count(ir, source);
    const Poly *after = tensor_element_count(ir, result);
    if (before == after) {
        return true;
    }
    const char *message = arena_format(
        ir->arena, "reshape from %s to %s changes the number of elements from %s to %s",
        shape_string(translator, shape_of(source)), shape_string(translator, shape_of(result)),
        poly_string(ir, before), poly_string(ir, after));
    return add_requirement(translator, NEEDS_RESHAPE, poly_apply(ir, OP_EQUAL, before, after),
                           message, location);
}

const Tensor *translate_reshape(Translator *translator, const Syntax *syntax) {
    Name name = {"reshaped", syntax->location};
    const Tensor *source =
        store_operand(translator, translate_operand(translator, syntax->operands.items[0]),
                      (Destination){.name = name});
    SyntaxList sizes = {.items = syntax->operands.items + 1, .count = syntax->operands.count - 1};
    Shape shape;
    if (!translate_shape(translator, &sizes, syntax->has_ellipsis, &shape) || !source) {
        return NULL;
    }
    const Tensor *result = create_tensor(translator, name, source->type, shape);
    Node *node =
        node_create(translator->ir, NODE_RESHAPE, origin_at(translator, name.location), result);
    node->source = source;
    bool is_made = require_same_count(translator, source, result, name.location) &&
                   emit(translator, node, NULL);
    return is_made ? result : NULL;
}
