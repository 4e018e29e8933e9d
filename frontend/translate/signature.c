// Matches a call's arguments to its callee's signature, which binds types and dimensions.
#include "frontend/limits.h"
#include "frontend/translate/translator.h"

#include <string.h>

// A call whose arguments are translated. Its errors are the caller's, and point at an argument.
typedef struct {
    Translator *translator;
    const Syntax *call;
    const ParameterSyntax *parameters;
    Argument *arguments;
    int count;
    Instance *callee;
    const Call *link;     // the call, as the innermost of a chain
    int leading_bound_by; // from 1
} Match;

Instance create_instance(Translator *translator, const Declaration *declaration) {
    Binding *bindings = map_get(&translator->bindings, declaration);
    if (!bindings) {
        bindings = NEW_ARRAY(translator->arena, Binding, declaration->variables.count);
        map_put(translator->arena, &translator->bindings, declaration, bindings);
    }
    memset(bindings, 0, (size_t)declaration->variables.count * sizeof *bindings);
    return (Instance){.declaration = declaration, .bindings = bindings};
}

const Tensor *declared_tensor(Translator *translator, const ParameterSyntax *parameter) {
    const TypeSyntax *type = &parameter->type;
    Shape shape;
    if (!translate_shape(translator, &type->sizes, type->has_ellipsis, &shape)) {
        return NULL;
    }
    return create_tensor(translator, parameter->reference.name,
                         element_type(translator, &type->element), shape);
}

static Operand translate_table(Translator *translator, const ParameterSyntax *parameter,
                               const Syntax *syntax) {
    if (syntax->kind != SYNTAX_NAME || is_scalar(translator, &syntax->reference)) {
        report_error(translator->reporter, syntax->location,
                     "the parameter '%s' of a fn has a shape, so it takes the name of a tensor",
                     parameter->reference.name.text);
        return (Operand){0};
    }
    return tensor_operand(binding_of(translator, &syntax->reference)->tensor, syntax->location);
}

static bool translate_argument(Match *match, int position) {
    Translator *translator = match->translator;
    const ParameterSyntax *parameter = &match->parameters[position];
    const Syntax *syntax = match->call->operands.items[position];
    Argument *argument = &match->arguments[position];
    if (parameter->type.is_dim) {
        argument->size = translate_extent(translator, syntax);
        return argument->size != NULL;
    }
    if (calls_kernel(match->call)) {
        argument->operand = translate_operand(translator, syntax);
    } else if (has_shape(&parameter->type)) {
        argument->operand = translate_table(translator, parameter, syntax);
    } else {
        argument->operand.value = translate_expression(translator, syntax);
    }
    return !operand_is_error(argument->operand);
}

static Binding *callee_binding(const Match *match, const Reference *reference) {
    return &match->callee->bindings[reference->variable->slot];
}

static const char *describe_argument(const Match *match, int position) {
    Translator *translator = match->translator;
    const Argument *argument = &match->arguments[position];
    if (argument->size) {
        return poly_string(translator->ir, argument->size);
    }
    Shape shape = operand_shape(translator, argument->operand);
    return arena_format(translator->arena, "%s%s",
                        type_name(operand_typing(argument->operand).type),
                        shape.rank > 0 ? shape_string(translator, shape) : "");
}

static void note_argument(const Match *match, int position) {
    const Tensor *tensor = match->arguments[position].operand.tensor;
    if (tensor) {
        note_tensor(match->translator, tensor);
    } else {
        report_note(match->translator->reporter, match->call->operands.items[position]->location,
                    "this argument is %s", describe_argument(match, position));
    }
}

// `other`, from 1, is the argument that this one disagrees with, or 0.
static bool refuse_argument(const Match *match, int position, int other, const char *reason) {
    Translator *translator = match->translator;
    const ParameterSyntax *parameter = &match->parameters[position];
    report_error(translator->reporter, match->call->operands.items[position]->location,
                 "'%s' takes %s: %s, but is given %s%s", match->call->reference.name.text,
                 parameter->reference.name.text,
                 excerpt(translator->arena, parameter->type.location),
                 describe_argument(match, position), reason);
    const Tensor *tensor = match->arguments[position].operand.tensor;
    if (tensor) {
        note_argument(match, position);
    }
    if (other > 0 && other != position + 1 &&
        (!tensor || tensor != match->arguments[other - 1].operand.tensor)) {
        note_argument(match, other - 1);
    }
    report_note(translator->reporter, parameter->reference.name.location,
                "the parameter is declared here");
    return false;
}

static bool bind_type_variable(Match *match, int position) {
    const Reference *variable = &match->parameters[position].type.element.variable;
    if (!variable->variable) {
        return true;
    }
    Binding *binding = callee_binding(match, variable);
    Typing typing = operand_typing(match->arguments[position].operand);
    if (!binding->bound_by || (binding->typing.is_untyped && !typing.is_untyped)) {
        *binding = (Binding){.typing = typing, .bound_by = position + 1};
    } else if (binding->typing.is_untyped) {
        join_typings(binding->typing, typing, &binding->typing);
    } else if (!typing.is_untyped && typing.type != binding->typing.type) {
        return refuse_argument(match, position, binding->bound_by,
                               arena_format(match->translator->arena, ", and %s is already %s",
                                            variable->name.text, type_name(binding->typing.type)));
    }
    return true;
}

static bool bind_leading_sizes(Match *match, int position, Shape shape) {
    Shape *leading = &match->callee->leading;
    shape.rank -= match->parameters[position].type.sizes.count;
    if (!match->leading_bound_by) {
        match->leading_bound_by = position + 1;
        *leading = shape;
    }
    bool agrees = leading->rank == shape.rank;
    for (int axis = 0; agrees && axis < shape.rank; axis++) {
        agrees = leading->sizes[axis] == shape.sizes[axis];
    }
    return agrees ||
           refuse_argument(match, position, match->leading_bound_by,
                           arena_format(match->translator->arena, ", and '...' is already %s",
                                        shape_string(match->translator, *leading)));
}

static bool bind_dimensions(Match *match, int position) {
    const TypeSyntax *type = &match->parameters[position].type;
    Shape shape = operand_shape(match->translator, match->arguments[position].operand);
    int leading = shape.rank - type->sizes.count;
    if (leading < 0 || (leading > 0 && !type->has_ellipsis)) {
        return refuse_argument(match, position, 0,
                               arena_format(match->translator->arena, ", of rank %d", shape.rank));
    }
    for (int i = 0; i < type->sizes.count; i++) {
        const Syntax *size = type->sizes.items[i];
        if (size->kind == SYNTAX_NAME && size->reference.variable &&
            !callee_binding(match, &size->reference)->size) {
            *callee_binding(match, &size->reference) =
                (Binding){.size = shape.sizes[leading + i], .bound_by = position + 1};
        }
    }
    return !type->has_ellipsis || bind_leading_sizes(match, position, shape);
}

// The signature's sizes are written in the callee.
static const Poly *callee_size(const Match *match, const Syntax *size) {
    Translator *translator = match->translator;
    Instance *caller = translator->instance;
    translator->instance = match->callee;
    translator->reporter->call = match->link;
    const Poly *poly = translate_size(translator, size);
    leave_call(translator, caller);
    return poly;
}

static bool refuse_size(const Match *match, int position, const Syntax *size, const Poly *wanted,
                        const Poly *given) {
    Ir *ir = match->translator->ir;
    const char *written = excerpt(ir->arena, size->location);
    const char *value = poly_string(ir, wanted);
    const char *reason =
        strcmp(written, value) == 0
            ? arena_format(ir->arena, ": the sizes %s and %s differ", value, poly_string(ir, given))
            : arena_format(ir->arena, ": here %s is %s, not %s", written, value,
                           poly_string(ir, given));
    bool is_dimension = size->kind == SYNTAX_NAME && size->reference.variable;
    return refuse_argument(match, position,
                           is_dimension ? callee_binding(match, &size->reference)->bound_by : 0,
                           reason);
}

static bool check_sizes(Match *match, int position) {
    const SyntaxList *sizes = &match->parameters[position].type.sizes;
    Shape shape = operand_shape(match->translator, match->arguments[position].operand);
    for (int i = 0; i < sizes->count; i++) {
        const Poly *wanted = callee_size(match, sizes->items[i]);
        const Poly *given = shape.sizes[shape.rank - sizes->count + i];
        if (wanted != given) {
            return wanted && refuse_size(match, position, sizes->items[i], wanted, given);
        }
    }
    return true;
}

static bool bind_parameter(Match *match, int position) {
    Translator *translator = match->translator;
    const ParameterSyntax *parameter = &match->parameters[position];
    const ElementSyntax *element = &parameter->type.element;
    Operand operand = match->arguments[position].operand;
    Type type = element->variable.variable ? callee_binding(match, &element->variable)->typing.type
                                           : element->type;
    Typing given = operand_typing(operand);
    if ((has_shape(&parameter->type) || parameter->is_inout) && !given.is_untyped &&
        given.type != type) {
        return refuse_argument(match, position, 0, ", and a tensor argument never converts");
    }
    Binding *binding = callee_binding(match, &parameter->reference);
    Destination destination = {.name = {parameter->reference.name.text, operand.value.location},
                               .type = &type,
                               .role = "the parameter"};
    if (!operand.tensor && !operand.draft) {
        binding->value =
            typed_value(value_for(translator, operand.value, destination), operand.value.location);
        return !is_error(binding->value);
    }
    binding->tensor = store_operand(translator, operand, destination);
    binding->declared = parameter->is_inout ? binding->tensor : NULL;
    return binding->tensor != NULL;
}

static bool for_each_tensor(Match *match, bool (*step)(Match *, int)) {
    bool is_whole = true;
    for (int position = 0; position < match->count; position++) {
        is_whole &= match->parameters[position].type.is_dim || step(match, position);
    }
    return is_whole;
}

static bool bind_arguments(Match *match) {
    for (int position = 0; position < match->count; position++) {
        if (match->parameters[position].type.is_dim) {
            *callee_binding(match, &match->parameters[position].reference) =
                (Binding){.size = match->arguments[position].size, .bound_by = position + 1};
        }
    }
    return for_each_tensor(match, bind_type_variable) && for_each_tensor(match, bind_dimensions) &&
           for_each_tensor(match, check_sizes) && for_each_tensor(match, bind_parameter);
}

bool enter_call(Translator *translator, const Syntax *call, Instance *callee) {
    const Declaration *declaration = call->reference.declaration;
    if (declaration->is_broken) {
        return false;
    }
    int nesting = translator->instance->nesting + call->nesting + 1;
    if (nesting > MAX_NESTING) {
        report_error(
            translator->reporter, call->location,
            "with the calls that lead to it, this passes the limit of %d levels of nesting",
            MAX_NESTING);
        return false;
    }
    Call link = {declaration->name.text, call->reference.name.location, translator->reporter->call};
    Match match = {.translator = translator,
                   .call = call,
                   .parameters = declaration->parameters.items,
                   .arguments = NEW_ARRAY(translator->arena, Argument, call->operands.count),
                   .count = call->operands.count,
                   .callee = callee,
                   .link = arena_copy(translator->arena, &link, sizeof link)};
    bool is_whole = true;
    for (int position = 0; position < match.count; position++) {
        is_whole &= translate_argument(&match, position);
    }
    // Only now, for an argument may hold a call of the same declaration.
    *callee = create_instance(translator, declaration);
    callee->nesting = nesting;
    if (!is_whole || !bind_arguments(&match)) {
        return false;
    }
    translator->instance = callee;
    translator->reporter->call = match.link;
    return true;
}

void leave_call(Translator *translator, Instance *caller) {
    translator->instance = caller;
    translator->reporter->call = translator->reporter->call->caller;
}
