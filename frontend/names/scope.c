// The names that are in scope, and what to say of one that is not.
#include "frontend/names/resolver.h"
#include "frontend/names/spelling.h"

Variable *declare(Resolver *resolver, VariableKind kind, Name name) {
    Map *names = kind == VARIABLE_TYPE ? &resolver->type_variables : &resolver->variables;
    Variable *variable = NEW(resolver->arena, Variable);
    *variable = (Variable){.kind = kind,
                           .name = name,
                           .slot = resolver->declaration->variables.count,
                           .hidden = map_get(names, name.text)};
    PUSH(resolver->arena, resolver->declaration->variables, variable);
    map_put(resolver->arena, names, name.text, variable);
    return variable;
}

Variable *find_variable(const Resolver *resolver, Name name) {
    return map_get(&resolver->variables, name.text);
}

const char *describe_variable(const Variable *variable) {
    static const char *const KINDS[] = {
        [VARIABLE_ARGUMENT] = "a parameter",     [VARIABLE_INOUT] = "an inout parameter",
        [VARIABLE_RESULT] = "a result",          [VARIABLE_LOCAL] = "a tensor",
        [VARIABLE_TABLE] = "a tensor parameter", [VARIABLE_DIMENSION] = "a dimension",
        [VARIABLE_COUNTER] = "a counter",        [VARIABLE_INDEX] = "an index",
        [VARIABLE_STATE] = "a scan's state",     [VARIABLE_TYPE] = "a type variable",
    };
    return KINDS[variable->kind];
}

const char *describe_declaration(const Declaration *declaration) {
    static const char *const KINDS[] = {
        [DECLARATION_CONST] = "a const",           [DECLARATION_FN] = "a fn",
        [DECLARATION_KERNEL] = "a kernel",         [DECLARATION_GRAPH] = "a graph",
        [DECLARATION_EXTERN] = "an extern kernel",
    };
    return KINDS[declaration->kind];
}

void mention(Resolver *resolver, Reference *reference, Declaration *declaration) {
    reference->declaration = declaration;
    resolver->failure_count += declaration->is_broken;
    PUSH(resolver->arena, resolver->declaration->mentions, *reference);
}

static bool may_hide(VariableKind kind, const Variable *hidden) {
    if (hidden->kind == VARIABLE_LOCAL && !hidden->has_value) {
        return true;
    }
    return kind == VARIABLE_STATE && hidden->kind != VARIABLE_STATE &&
           hidden->kind != VARIABLE_INDEX;
}

void open_name(Resolver *resolver, Reference *reference, VariableKind kind) {
    Variable *variable = declare(resolver, kind, reference->name);
    variable->has_value = true;
    reference->variable = variable;
    const Variable *hidden = variable->hidden;
    if (hidden && !may_hide(kind, hidden)) {
        REFUSE(resolver, reference->name.location, "'%s' is already %s, so it cannot name %s",
               reference->name.text, describe_variable(hidden), describe_variable(variable));
        report_note(resolver->reporter, hidden->name.location, "that one is here");
    }
}

void close_name(Resolver *resolver, const Reference *reference) {
    map_put(resolver->arena, &resolver->variables, reference->name.text,
            reference->variable->hidden);
}

static void offer_declarations(Guess *guess, const Module *module) {
    for (int i = 0; module && i < module->declarations.count; i++) {
        guess_offer(guess, module->declarations.items[i]->name.text);
    }
}

static void offer_built_ins(Guess *guess) {
    static const char *const NAMES[] = {"clamp", "pi", "inf", "nan", "true", "false", "reshape"};
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        guess_offer(guess, NAMES[i]);
    }
    for (int op = 0; op < OPCODE_COUNT; op++) {
        if (opcode_is((Opcode)op, CALLED_BY_NAME)) {
            guess_offer(guess, opcode_facts((Opcode)op)->spelling);
        }
    }
    for (int reducer = REDUCER_SUM; reducer <= REDUCER_ALL; reducer++) {
        guess_offer(guess, reducer_name((Reducer)reducer));
    }
}

static const char *nearest_name(const Resolver *resolver, const char *written) {
    Guess guess = {.written = written};
    FOR_EACH (variable, resolver->declaration->variables) {
        if (find_variable(resolver, (*variable)->name) == *variable) {
            guess_offer(&guess, (*variable)->name.text);
        }
    }
    const Module *module = resolver->declaration->module;
    offer_declarations(&guess, module);
    FOR_EACH (import, module->imports) {
        offer_declarations(&guess, import->module);
    }
    offer_built_ins(&guess);
    offer_declarations(&guess, standard_library(resolver->loader));
    return guess.best;
}

void refuse_unknown_name(Resolver *resolver, Name name) {
    if (resolver->declaration->module->is_incomplete) {
        resolver->failure_count++;
        return;
    }
    REFUSE(resolver, name.location, "unknown name '%s'", name.text);
    const char *meant = native_spelling(name.text);
    if (!meant && resolver->reporter->last_was_shown) {
        meant = nearest_name(resolver, name.text);
    }
    if (meant) {
        report_hint(resolver->reporter, "did you mean '%s'?", meant);
    }
}

static const char *nearest_type(const char *written) {
    Guess guess = {.written = written};
    for (int type = 0; type < TYPE_COUNT; type++) {
        guess_offer(&guess, type_name((Type)type));
    }
    return native_spelling(written) ? native_spelling(written) : guess.best;
}

void resolve_element(Resolver *resolver, ElementSyntax *element) {
    Name name = element->variable.name;
    if (!name.text) {
        return;
    }
    element->variable.variable = map_get(&resolver->type_variables, name.text);
    if (element->variable.variable) {
        return;
    }
    REFUSE(resolver, name.location, "unknown type '%s'", name.text);
    if (nearest_type(name.text)) {
        report_hint(resolver->reporter, "did you mean '%s'?", nearest_type(name.text));
    } else if (resolver->declaration->kind == DECLARATION_GRAPH) {
        report_hint(resolver->reporter, "a graph's element types are concrete, such as f32; only "
                                        "a kernel or a fn has type variables");
    } else {
        report_hint(resolver->reporter,
                    "a type variable is capitalised, and is the type of some parameter");
    }
}
