// Repeats: a node in a kernel or a graph, and a loop inside one element's expression in a fn.
#include "frontend/translate/translator.h"

static Binding *carried_binding(const Translator *translator, const Statement *repeat, int i) {
    return binding_of(translator, &repeat->carried.items[i]);
}

// Gives what to pass to stop_carrying.
static Type start_carrying(Binding *binding, Type type) {
    Type outer = binding->carried_type;
    binding->carrying_repeats++;
    binding->carried_type = type;
    return outer;
}

static void stop_carrying(Binding *binding, Type outer) {
    binding->carrying_repeats--;
    binding->carried_type = outer;
}

static void refuse_change(Translator *translator, const Statement *repeat, int i,
                          const char *before, const char *after) {
    report_error(translator->reporter, repeat->carried.items[i].name.location,
                 "'%s' is carried by a repeat, so it must stay %s, but the body makes it %s",
                 repeat->carried.items[i].name.text, before, after);
    report_note(translator->reporter, repeat->location, "the repeat starts here");
}

static const Tensor *tensor_like(Translator *translator, const Statement *repeat, int i,
                                 const Tensor *model) {
    Name name = {repeat->carried.items[i].name.text, facts_of(translator, model)->location};
    return create_tensor(translator, name, model->type, shape_of(model));
}

static const Tensor *translate_until(Translator *translator, const Syntax *condition) {
    Operand operand = translate_operand(translator, condition);
    if (operand_is_error(operand)) {
        return NULL;
    }
    Shape shape = operand_shape(translator, operand);
    if (shape.rank > 0 || operand_typing(operand).type != TYPE_BOOL) {
        report_error(translator->reporter, condition->location,
                     "'until' takes a scalar bool, but this is %s%s",
                     type_name(operand_typing(operand).type),
                     shape.rank > 0 ? shape_string(translator, shape) : "");
        if (shape.rank > 0) {
            report_hint(translator->reporter, "reduce it, as in all[i](done[i])");
        }
        return NULL;
    }
    return store_operand(translator, operand,
                         (Destination){.name = {"until", condition->location}});
}

static void translate_pass(Translator *translator, const Statement *statement, Repeat *repeat) {
    Output *output = &translator->output;
    Block *outer_block = output->block;
    int host_calls_before = output->host_call_count;
    Enclosing *enclosing = NEW(translator->arena, Enclosing);
    *enclosing = (Enclosing){repeat->counter->extent, output->repeats};
    output->block = &repeat->body;
    output->repeats = enclosing;
    if (statement->counter.variable) {
        binding_of(translator, &statement->counter)->value =
            typed_value(expr_symbol(translator->ir, repeat->counter), statement->location);
    }
    translate_statements(translator, &statement->body);
    repeat->until = statement->condition ? translate_until(translator, statement->condition) : NULL;
    if (output->host_call_count > host_calls_before) {
        PUSH(translator->arena, output->always_needed, repeat->until);
    }
    output->block = outer_block;
    output->repeats = enclosing->outer;
}

static bool finish_carried(Translator *translator, const Statement *statement, int i,
                           Carried *carried) {
    carried->next = carried_binding(translator, statement, i)->tensor;
    if (!carried->initial || !carried->next) {
        return false;
    }
    if (carried->next->type != carried->initial->type ||
        !tensors_have_same_shape(carried->next, carried->initial)) {
        refuse_change(translator, statement, i,
                      tensor_type_string(translator->ir, carried->initial),
                      tensor_type_string(translator->ir, carried->next));
        note_tensor(translator, carried->initial);
        return false;
    }
    carried->final = tensor_like(translator, statement, i, carried->initial);
    add_dependence(translator, carried->current, carried->initial);
    add_dependence(translator, carried->current, carried->next);
    add_dependence(translator, carried->final, carried->current);
    return true;
}

void translate_repeat(Translator *translator, const Statement *statement) {
    Ir *ir = translator->ir;
    int count = statement->carried.count;
    const Poly *passes = translate_extent(translator, statement->value);
    const char *counter = statement->counter.name.text ? statement->counter.name.text : "pass";
    Node *node = node_create(ir, NODE_REPEAT, origin_at(translator, statement->location), NULL);
    Repeat *repeat = node->repeat = NEW(ir->arena, Repeat);
    // After an error in the count the body is still checked, as if it never ran.
    repeat->counter = symbol_counter(ir, counter, passes ? passes : poly_constant(ir, 0));

    Type *outer_types = NEW_ARRAY(ir->arena, Type, count);
    for (int i = 0; i < count; i++) {
        Binding *binding = carried_binding(translator, statement, i);
        Carried carried = {.initial = binding->tensor};
        carried.current =
            carried.initial ? tensor_like(translator, statement, i, carried.initial) : NULL;
        binding->tensor = carried.current;
        outer_types[i] =
            start_carrying(binding, carried.initial ? carried.initial->type : TYPE_BOOL);
        PUSH(ir->arena, repeat->carried, carried);
    }
    translate_pass(translator, statement, repeat);
    for (int i = 0; i < count; i++) {
        Carried *carried = &repeat->carried.items[i];
        if (finish_carried(translator, statement, i, carried)) {
            add_dependence(translator, carried->final, repeat->until);
        }
        carried_binding(translator, statement, i)->tensor = carried->final;
        stop_carrying(carried_binding(translator, statement, i), outer_types[i]);
    }
    emit(translator, node, NULL);
}

// The states of a loop while it is translated.
typedef struct {
    const Symbol **symbols;
    const Expr **initial;
    const Expr **steps;
    Type *outer_types;
} LoopStates;

static LoopStates begin_states(Translator *translator, const Statement *statement) {
    Arena *arena = translator->arena;
    int count = statement->carried.count;
    LoopStates states = {NEW_ARRAY(arena, const Symbol *, count),
                         NEW_ARRAY(arena, const Expr *, count),
                         NEW_ARRAY(arena, const Expr *, count), NEW_ARRAY(arena, Type, count)};
    for (int i = 0; i < count; i++) {
        Binding *binding = carried_binding(translator, statement, i);
        states.initial[i] = binding->value.expr;
        Type type = states.initial[i] ? states.initial[i]->type : TYPE_BOOL;
        states.symbols[i] =
            symbol_state(translator->ir, statement->carried.items[i].name.text, type);
        binding->value.expr =
            states.initial[i] ? expr_symbol(translator->ir, states.symbols[i]) : NULL;
        states.outer_types[i] = start_carrying(binding, type);
    }
    return states;
}

static bool end_states(Translator *translator, const Statement *statement, LoopStates states) {
    bool is_whole = true;
    for (int i = 0; i < statement->carried.count; i++) {
        Binding *binding = carried_binding(translator, statement, i);
        stop_carrying(binding, states.outer_types[i]);
        states.steps[i] = binding->value.expr;
        if (!states.initial[i] || !states.steps[i]) {
            is_whole = false;
        } else if (states.steps[i]->type != states.initial[i]->type) {
            refuse_change(translator, statement, i, type_name(states.initial[i]->type),
                          type_name(states.steps[i]->type));
            is_whole = false;
        }
    }
    return is_whole;
}

void translate_loop(Translator *translator, const Statement *statement) {
    Ir *ir = translator->ir;
    const Expr *count = translate_bound(translator, statement->value, "a repeat's count");
    if (count) {
        count = expr_select(ir, translator->context.guard, count, expr_integer(ir, TYPE_I64, 0));
    }
    IndexRange range = bind_index(translator, &statement->counter, NULL, count);
    LoopStates states = begin_states(translator, statement);

    Context outside = translator->context;
    translator->context.is_irregular = true;
    translate_statements(translator, &statement->body);
    const Expr *stop = expr_bool(ir, false);
    if (statement->condition) {
        stop = expect_bool(&translator->builder,
                           translate_expression(translator, statement->condition),
                           "the condition of 'until'");
    }
    translator->context = outside;

    int state_count = statement->carried.count;
    const Expr *loop = NULL;
    if (end_states(translator, statement, states) && count && stop && state_count > 0) {
        loop = expr_loop(ir, range.index, count,
                         (States){state_count, states.symbols, states.initial, states.steps}, stop);
    }
    for (int i = 0; i < state_count; i++) {
        carried_binding(translator, statement, i)->value.expr =
            loop ? expr_loop_result(ir, loop, i) : NULL;
    }
}
