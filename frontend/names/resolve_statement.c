// Names in statements: what each one defines, and what a repeat carries.
#include "frontend/names/resolver.h"

static bool is_in_fn(const Resolver *resolver) {
    return resolver->declaration->kind == DECLARATION_FN;
}

static bool can_be_redefined(const Variable *variable) {
    return variable->kind == VARIABLE_ARGUMENT || variable->kind == VARIABLE_INOUT ||
           variable->kind == VARIABLE_RESULT || variable->kind == VARIABLE_LOCAL;
}

static void carry(Resolver *resolver, const Reference *target) {
    const Variable *variable = target->variable;
    for (int depth = variable->repeat_depth; depth < resolver->repeats.count; depth++) {
        OpenRepeat *repeat = &resolver->repeats.items[depth];
        if (!map_get(&repeat->carried, variable)) {
            map_put(resolver->arena, &repeat->carried, variable, variable);
            PUSH(resolver->arena, repeat->statement->carried, *target);
        }
    }
}

static Variable *find_or_declare_target(Resolver *resolver, Name name) {
    Variable *variable = find_variable(resolver, name);
    if (variable) {
        return variable;
    }
    const Declaration *declaration = find_const(resolver->declaration->module, name.text);
    if (declaration) {
        REFUSE(resolver, name.location, "'%s' is a const, so it cannot be given a new value",
               name.text);
        report_note(resolver->reporter, declaration->name.location, "it is declared here");
    }
    return declare(resolver, VARIABLE_LOCAL, name);
}

void resolve_target(Resolver *resolver, Reference *target) {
    Variable *variable = find_or_declare_target(resolver, target->name);
    if (!can_be_redefined(variable)) {
        REFUSE(resolver, target->name.location, "'%s' is %s, so it cannot be given a new value",
               target->name.text, describe_variable(variable));
        return;
    }
    target->variable = variable;
    if (variable->has_value) {
        carry(resolver, target);
    } else {
        variable->has_value = true;
        variable->repeat_depth = resolver->repeats.count;
    }
}

static void resolve_scan(Resolver *resolver, ScanSyntax *scan) {
    Variable *along = find_variable(resolver, scan->along.name);
    if (along && along->kind == VARIABLE_INDEX) {
        scan->along.variable = along;
    } else {
        REFUSE(resolver, scan->along.name.location,
               "a scan runs along an index of the left side, and '%s' is none",
               scan->along.name.text);
    }
    FOR_EACH (initial, scan->initial) {
        resolve_expression(resolver, *initial);
    }
    if (scan->along.variable && scan->along.variable->is_read) {
        REFUSE(resolver, scan->along.name.location,
               "an initial value cannot use '%s', along which the scan runs",
               scan->along.name.text);
    }
    FOR_EACH (state, scan->states) {
        open_name(resolver, state, VARIABLE_STATE);
    }
    FOR_EACH (step, scan->steps) {
        resolve_expression(resolver, *step);
    }
    for (int i = scan->states.count - 1; i >= 0; i--) {
        close_name(resolver, &scan->states.items[i]);
    }
}

static void resolve_definition(Resolver *resolver, Statement *statement) {
    Reference *target = &statement->targets.items[0];
    const Variable *existing = find_variable(resolver, target->name);
    bool has_declared_shape =
        existing && (existing->kind == VARIABLE_RESULT || existing->kind == VARIABLE_INOUT);
    FOR_EACH (binder, statement->binders.named) {
        if ((*binder)->start) {
            REFUSE(resolver, (*binder)->start->location,
                   "an index on the left starts at 0, so its bound is written '<'");
            report_hint(resolver->reporter, "an update changes part of a tensor: "
                                            "update[i in 1..N] y[i] = ...");
        }
    }
    open_binders(resolver, &statement->binders);
    if (statement->scan) {
        resolve_scan(resolver, statement->scan);
    } else {
        resolve_expression(resolver, statement->value);
    }
    close_binders(resolver, &statement->binders, has_declared_shape);
    resolve_target(resolver, target);
}

static void resolve_assignment(Resolver *resolver, Statement *statement) {
    int count = statement->targets.count;
    resolver->allows_kernels = !is_in_fn(resolver);
    if (statement->value->kind == SYNTAX_CALL) {
        resolve_call(resolver, statement->value, count);
    } else {
        resolve_expression(resolver, statement->value);
        if (count > 1) {
            REFUSE(resolver, statement->value->location,
                   "%d names are assigned, but only a call gives several values", count);
        }
    }
    resolver->allows_kernels = false;
    Map assigned = {0};
    FOR_EACH (target, statement->targets) {
        if (map_get(&assigned, target->name.text) && target->name.text[0] != '_') {
            REFUSE(resolver, target->name.location, "'%s' is assigned twice in one statement",
                   target->name.text);
        }
        if (count > 1) {
            map_put(resolver->arena, &assigned, target->name.text, target);
        }
        resolve_target(resolver, target);
    }
}

static void resolve_update(Resolver *resolver, Statement *statement) {
    Reference target = statement->element->reference;
    Variable *variable = find_variable(resolver, target.name);
    bool was_read = variable && variable->is_read;
    open_binders(resolver, &statement->binders);
    resolve_expression(resolver, statement->element);
    if (variable) {
        // Being updated is no use of a tensor.
        variable->is_read = was_read;
    }
    resolve_expression(resolver, statement->value);
    resolve_expression(resolver, statement->condition);
    close_binders(resolver, &statement->binders, false);
    if (statement->element->reference.variable || statement->element->reference.declaration) {
        resolve_target(resolver, &target);
        PUSH(resolver->arena, statement->targets, target);
    }
}

// Whatever first got a value inside the innermost repeat loses it.
static void close_repeat(Resolver *resolver, const StatementList *body) {
    FOR_EACH (statement, *body) {
        FOR_EACH (target, (*statement)->targets) {
            if (target->variable && target->variable->repeat_depth == resolver->repeats.count) {
                target->variable->has_value = false;
            }
        }
    }
    resolver->repeats.count--;
}

static void resolve_repeat(Resolver *resolver, Statement *statement) {
    resolve_expression(resolver, statement->value);
    if (statement->counter.name.text) {
        open_name(resolver, &statement->counter, VARIABLE_COUNTER);
    }
    PUSH(resolver->arena, resolver->repeats, (OpenRepeat){.statement = statement});
    int own_failures = resolver->failure_count;
    resolve_statements(resolver, &statement->body);
    resolver->failure_count = resolver->failures_before_statement = own_failures;

    resolver->allows_kernels = !is_in_fn(resolver);
    resolve_expression(resolver, statement->condition);
    resolver->allows_kernels = false;
    close_repeat(resolver, &statement->body);
    if (statement->counter.name.text) {
        close_name(resolver, &statement->counter);
    }
}

static void resolve_statement(Resolver *resolver, Statement *statement) {
    if (is_in_fn(resolver) && statement->kind != STATEMENT_ASSIGNMENT &&
        statement->kind != STATEMENT_REPEAT) {
        REFUSE(resolver, statement->location,
               "a fn's body holds only assignments of scalars and repeats");
        report_hint(resolver->reporter, "this statement belongs in a kernel");
    }
    switch (statement->kind) {
    case STATEMENT_DEFINITION:
        resolve_definition(resolver, statement);
        break;
    case STATEMENT_ASSIGNMENT:
        resolve_assignment(resolver, statement);
        break;
    case STATEMENT_UPDATE:
        resolve_update(resolver, statement);
        break;
    case STATEMENT_REPEAT:
        resolve_repeat(resolver, statement);
        break;
    case STATEMENT_REQUIRE:
        resolve_expression(resolver, statement->condition);
        break;
    }
}

static bool surely_makes_node(const Statement *statement) {
    if (statement->kind == STATEMENT_ASSIGNMENT) {
        return statement->value->kind != SYNTAX_NAME && statement->value->kind != SYNTAX_CALL;
    }
    return statement->kind != STATEMENT_REQUIRE;
}

void resolve_statements(Resolver *resolver, const StatementList *statements) {
    FOR_EACH (statement, *statements) {
        int failures_before = resolver->failure_count;
        resolver->failures_before_statement = failures_before;
        resolve_statement(resolver, *statement);
        (*statement)->is_broken = resolver->failure_count > failures_before;
        resolver->declaration->expanded_nodes +=
            !is_in_fn(resolver) && surely_makes_node(*statement);
        resolver->has_broken_statement |= (*statement)->is_broken;
    }
}
