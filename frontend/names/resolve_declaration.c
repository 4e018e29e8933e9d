// Names in signatures, and the checks on a declaration as a whole.
#include "frontend/names/resolver.h"

static VariableKind kind_of_parameter(const Resolver *resolver, const ParameterSyntax *parameter) {
    if (parameter->type.is_dim) {
        return VARIABLE_DIMENSION;
    }
    if (resolver->declaration->kind == DECLARATION_FN && has_shape(&parameter->type)) {
        return VARIABLE_TABLE;
    }
    return parameter->is_inout ? VARIABLE_INOUT : VARIABLE_ARGUMENT;
}

static void declare_parameter(Resolver *resolver, ParameterSyntax *parameter, VariableKind kind) {
    Name name = parameter->reference.name;
    Variable *variable = declare(resolver, kind, name);
    variable->has_value = kind != VARIABLE_RESULT || variable->hidden;
    parameter->reference.variable = variable;
    if (variable->hidden) {
        REFUSE(resolver, name.location, "'%s' is already %s", name.text,
               describe_variable(variable->hidden));
        if (kind == VARIABLE_RESULT && variable->hidden->kind == VARIABLE_ARGUMENT) {
            report_hint(resolver->reporter, "to change an argument, declare it 'inout'");
        }
    } else if (parameter->is_inout &&
               (kind != VARIABLE_INOUT || resolver->declaration->kind == DECLARATION_FN)) {
        REFUSE(resolver, name.location, "only a tensor parameter of a kernel or a graph is inout");
    } else if (parameter->type.is_dim && kind == VARIABLE_RESULT) {
        REFUSE(resolver, parameter->type.location, "a result cannot be a dim");
    }
}

static void declare_type_variable(Resolver *resolver, const ElementSyntax *element) {
    Name name = element->variable.name;
    if (name.text && name.text[0] >= 'A' && name.text[0] <= 'Z' &&
        resolver->declaration->kind != DECLARATION_GRAPH &&
        !map_get(&resolver->type_variables, name.text)) {
        declare(resolver, VARIABLE_TYPE, name);
    }
}

static void resolve_type(Resolver *resolver, TypeSyntax *type) {
    resolve_element(resolver, &type->element);
    if (type->has_ellipsis && resolver->declaration->kind == DECLARATION_GRAPH) {
        REFUSE(resolver, type->location,
               "a graph's ranks are concrete, so its shapes have no '...'");
        report_hint(resolver->reporter, "make this a kernel, and call it from a graph");
    } else if (type->has_ellipsis) {
        require_ellipsis(resolver, type->location);
    }
    if (type->sizes.count > MAX_RANK) {
        REFUSE(resolver, type->location, "rank %d passes the limit of %d", type->sizes.count,
               MAX_RANK);
    }
    FOR_EACH (size, type->sizes) {
        resolve_expression(resolver, *size);
    }
}

static void bind_bare_dimensions(const TypeSyntax *type) {
    FOR_EACH (size, type->sizes) {
        if ((*size)->kind == SYNTAX_NAME && (*size)->reference.variable) {
            (*size)->reference.variable->has_value = true;
        }
    }
}

static void refuse_unbound_dimension(Resolver *resolver, Name name) {
    REFUSE(resolver, name.location, "nothing gives the dimension '%s' its value", name.text);
    const Declaration *imported = find_const(resolver->declaration->module, name.text);
    if (imported) {
        report_note(resolver->reporter, imported->name.location,
                    "a signature sees only the consts of its own file, so not this one");
    } else {
        report_hint(resolver->reporter,
                    "let it stand alone in a parameter's shape, or add the parameter '%s: dim'",
                    name.text);
    }
}

static void resolve_signature(Resolver *resolver, Declaration *declaration) {
    FOR_EACH (parameter, declaration->parameters) {
        declare_parameter(resolver, parameter, kind_of_parameter(resolver, parameter));
        declare_type_variable(resolver, &parameter->type.element);
        resolver->has_ellipsis |= parameter->type.has_ellipsis;
    }
    FOR_EACH (result, declaration->results) {
        if (result->reference.name.text) {
            declare_parameter(resolver, result, VARIABLE_RESULT);
        }
    }
    resolver->is_in_signature = true;
    FOR_EACH (parameter, declaration->parameters) {
        resolve_type(resolver, &parameter->type);
        bind_bare_dimensions(&parameter->type);
    }
    FOR_EACH (result, declaration->results) {
        resolve_type(resolver, &result->type);
    }
    resolver->is_in_signature = false;
    FOR_EACH (variable, declaration->variables) {
        if ((*variable)->kind == VARIABLE_DIMENSION && !(*variable)->has_value) {
            refuse_unbound_dimension(resolver, (*variable)->name);
            (*variable)->has_value = true;
        }
    }
}

static void resolve_returns(Resolver *resolver, Declaration *fn) {
    Syntax *first = fn->returns.items[0];
    if (fn->returns.count == 1 && first->kind == SYNTAX_CALL) {
        resolve_call(resolver, first, fn->results.count);
        return;
    }
    FOR_EACH (value, fn->returns) {
        resolve_expression(resolver, *value);
    }
    if (fn->returns.count != fn->results.count) {
        REFUSE(resolver, first->location, "'%s' declares %d result%s, but returns %d",
               fn->name.text, fn->results.count, plural(fn->results.count), fn->returns.count);
    }
}

static void require_result_values(Resolver *resolver, const Declaration *kernel) {
    FOR_EACH (result, kernel->results) {
        const Variable *variable = result->reference.variable;
        if (variable->has_value) {
            continue;
        }
        REFUSE(resolver, variable->name.location, "the result '%s' gets no value",
               variable->name.text);
        if (variable->repeat_depth > 0) {
            report_hint(resolver->reporter,
                        "a repeat may run no pass, so give it a value before the repeat too");
        }
    }
}

static void warn_of_unused_names(Resolver *resolver, const Declaration *declaration) {
    FOR_EACH (variable, declaration->variables) {
        Name name = (*variable)->name;
        if ((*variable)->kind == VARIABLE_LOCAL && !(*variable)->is_read && name.text[0] != '_') {
            report_warning(resolver->reporter, name.location, "unused %s '%s'",
                           declaration->kind == DECLARATION_FN ? "value" : "tensor", name.text);
            report_hint(resolver->reporter, "if that is meant, call it '_%s'", name.text);
        }
    }
}

// The body's statements have marks of their own, so the others among them are still translated.
static void resolve_callable(Resolver *resolver, Declaration *declaration) {
    resolve_signature(resolver, declaration);
    int signature_failures = resolver->failure_count;
    resolve_statements(resolver, &declaration->body);
    if (declaration->kind != DECLARATION_FN && declaration->kind != DECLARATION_EXTERN) {
        require_result_values(resolver, declaration);
    }
    bool is_clean = resolver->failure_count == 0 && !resolver->has_broken_statement;
    resolver->failure_count = resolver->failures_before_statement = signature_failures;
    if (declaration->kind == DECLARATION_FN) {
        resolve_returns(resolver, declaration);
    }
    if (is_clean && resolver->failure_count == 0 && !declaration->module->source->is_built_in) {
        warn_of_unused_names(resolver, declaration);
    }
}

static void resolve_const(Resolver *resolver, Declaration *constant) {
    if (constant->type && constant->type->is_dim) {
        REFUSE(resolver, constant->type->location, "only a parameter is a dim");
        report_hint(resolver->reporter, "an integer const is a size as it is: const N = 8");
    } else if (constant->type) {
        resolve_type(resolver, constant->type);
    } else if (constant->value && constant->value->kind == SYNTAX_LIST) {
        REFUSE(resolver, constant->name.location, "a const that is a list needs a declared type");
        report_hint(resolver->reporter, "for example: const %s: f32[%d] = [...]",
                    constant->name.text, constant->value->operands.count);
    }
    resolve_expression(resolver, constant->value);
}

void resolve_declaration(Loader *loader, Declaration *declaration) {
    if (declaration->is_resolved || declaration->is_broken) {
        return;
    }
    Resolver resolver = {.arena = loader->arena,
                         .reporter = loader->reporter,
                         .loader = loader,
                         .declaration = declaration};
    if (declaration->kind == DECLARATION_CONST) {
        resolve_const(&resolver, declaration);
    } else {
        resolve_callable(&resolver, declaration);
    }
    declaration->is_resolved = true;
    declaration->is_broken = resolver.failure_count > 0;
}
