// Expanding calls of kernels and fns, and calls of the host.
#include "frontend/translate/translator.h"

bool calls_kernel(const Syntax *syntax) {
    return syntax->kind == SYNTAX_CALL && syntax->reference.declaration->kind != DECLARATION_FN;
}

bool declare_results(Translator *translator) {
    bool is_whole = true;
    FOR_EACH (result, translator->instance->declaration->results) {
        Binding *binding = binding_of(translator, &result->reference);
        binding->declared = declared_tensor(translator, result);
        is_whole &= binding->declared != NULL;
    }
    return is_whole;
}

static const Tensor *size_as_tensor(Translator *translator, const Poly *size, Name name) {
    Operand operand = {.draft = NEW(translator->arena, Draft),
                       .value = typed_value(expr_poly(translator->ir, size), name.location)};
    return store_operand(translator, operand, (Destination){.name = name});
}

static HostArgument host_argument(Translator *translator, const ParameterSyntax *parameter,
                                  Location call) {
    Binding *binding = binding_of(translator, &parameter->reference);
    Name name = {parameter->reference.name.text, call};
    HostArgument argument = {.name = name.text};
    argument.before =
        binding->size ? size_as_tensor(translator, binding->size, name) : binding->tensor;
    PUSH(translator->arena, translator->output.always_needed, argument.before);
    if (binding->declared) {
        argument.after =
            create_tensor(translator, name, binding->declared->type, shape_of(binding->declared));
        binding->tensor = argument.after;
    }
    return argument;
}

static void call_host(Translator *translator) {
    const Declaration *declaration = translator->instance->declaration;
    const Call *call = translator->reporter->call;
    Node *node =
        node_create(translator->ir, NODE_HOST, (Origin){call->location, call->caller}, NULL);
    node->host = NEW(translator->arena, HostCall);
    node->host->name = declaration->name.text;
    FOR_EACH (parameter, declaration->parameters) {
        PUSH(translator->arena, node->host->arguments,
             host_argument(translator, parameter, call->location));
    }
    FOR_EACH (result, declaration->results) {
        PUSH(translator->arena, node->host->arguments,
             host_argument(translator, result, call->location));
    }
    translator->output.host_call_count++;
    emit(translator, node, NULL);
}

static void give_back_inouts(Translator *translator, const Syntax *call, const Instance *callee,
                             int first_new_id) {
    const ParameterList *parameters = &call->reference.declaration->parameters;
    for (int i = 0; i < parameters->count; i++) {
        const Reference *parameter = &parameters->items[i].reference;
        if (parameters->items[i].is_inout) {
            const Reference *argument = &call->operands.items[i]->reference;
            const Tensor *tensor = callee->bindings[parameter->variable->slot].tensor;
            name_if_new(translator, tensor, argument->name, first_new_id);
            binding_of(translator, argument)->tensor = tensor;
        }
    }
}

const Tensor **call_kernel(Translator *translator, const Syntax *call) {
    const Declaration *declaration = call->reference.declaration;
    const Tensor **results =
        NEW_ARRAY(translator->arena, const Tensor *, declaration->results.count);
    Instance *caller = translator->instance;
    Instance callee;
    int first_new_id = translator->ir->last_id + 1;
    if (!enter_call(translator, call, &callee)) {
        return results;
    }
    if (declare_results(translator)) {
        if (declaration->kind == DECLARATION_EXTERN) {
            call_host(translator);
        }
        translate_statements(translator, &declaration->body);
    }
    for (int i = 0; i < declaration->results.count; i++) {
        results[i] = binding_of(translator, &declaration->results.items[i].reference)->tensor;
    }
    leave_call(translator, caller);
    give_back_inouts(translator, call, &callee, first_new_id);
    return results;
}

Value *translate_fn_body(Translator *translator) {
    const Declaration *fn = translator->instance->declaration;
    translate_statements(translator, &fn->body);
    // One call may give all of the results.
    bool is_forwarded = fn->returns.count < fn->results.count;
    Value *results = is_forwarded ? call_fn(translator, fn->returns.items[0])
                                  : NEW_ARRAY(translator->arena, Value, fn->results.count);
    for (int i = 0; i < fn->results.count; i++) {
        Value value =
            is_forwarded ? results[i] : translate_expression(translator, fn->returns.items[i]);
        Type type = element_type(translator, &fn->results.items[i].type.element);
        results[i] =
            typed_value(coerce(&translator->builder, value, type, "the result of", fn->name.text),
                        value.location);
    }
    return results;
}

Value *call_fn(Translator *translator, const Syntax *call) {
    int count = call->reference.declaration->results.count;
    Instance *caller = translator->instance;
    Instance callee;
    if (!enter_call(translator, call, &callee)) {
        return NEW_ARRAY(translator->arena, Value, count);
    }
    Context outside = translator->context;
    translator->context.broadcasts = false;
    Value *results = translate_fn_body(translator);
    translator->context = outside;
    leave_call(translator, caller);
    for (int i = 0; i < count; i++) {
        results[i].location = call->location;
    }
    return results;
}
