// Scans. A state's type depends on its step, which depends on the states, so the steps are tried
// until the types stop changing, and then translated for good.
#include "frontend/translate/translator.h"

typedef struct {
    Translator *translator;
    const ScanSyntax *syntax;
    int count;
    Value *initial;
    Typing *typings;
    const Symbol **symbols;
} Scan;

static void bind_states(Scan *scan) {
    Translator *translator = scan->translator;
    for (int i = 0; i < scan->count; i++) {
        const Reference *state = &scan->syntax->states.items[i];
        Typing typing = scan->typings[i];
        scan->symbols[i] = symbol_state(translator->ir, state->name.text, typing.type);
        Value value =
            typed_value(expr_symbol(translator->ir, scan->symbols[i]), state->name.location);
        if (typing.is_untyped) {
            value = untyped_value(
                &translator->builder,
                (Untyped){.kind = UNTYPED_LEAF, .fallback = typing.type, .expr = value.expr});
        }
        binding_of(translator, state)->value = value;
    }
}

static bool join_step(Scan *scan, int i, bool *has_changed) {
    Value step = translate_expression(scan->translator, scan->syntax->steps.items[i]);
    if (is_error(step)) {
        return false;
    }
    Typing before = scan->typings[i];
    if (!join_typings(before, typing_of(step), &scan->typings[i])) {
        report_error(scan->translator->reporter, step.location,
                     "the state '%s' is %s, which does not mix with its step of %s",
                     scan->syntax->states.items[i].name.text, describe_typing(before),
                     describe_typing(typing_of(step)));
        return false;
    }
    *has_changed |=
        before.type != scan->typings[i].type || before.is_untyped != scan->typings[i].is_untyped;
    return true;
}

// Joining only ever widens, so this ends. The trials leave no checks behind.
static bool infer_types(Scan *scan) {
    Draft *draft = scan->translator->context.draft;
    Graph *graph = scan->translator->output.graph;
    int claim_count = draft->claims.count;
    int site_count = graph->sites.count;
    bool is_whole = true;
    for (bool has_changed = true; has_changed && is_whole;) {
        has_changed = false;
        bind_states(scan);
        for (int i = 0; i < scan->count; i++) {
            is_whole &= join_step(scan, i, &has_changed);
        }
        draft->claims.count = claim_count;
        graph->sites.count = site_count;
    }
    return is_whole;
}

static bool settle_types(Scan *scan, const Type *wanted) {
    if (!infer_types(scan)) {
        return false;
    }
    Typing *first = &scan->typings[0];
    if (first->is_untyped && wanted && *wanted != TYPE_BOOL &&
        type_is_float(*wanted) == type_is_float(first->type)) {
        *first = (Typing){type_widened(*wanted), false};
        if (!infer_types(scan)) {
            return false;
        }
    }
    for (int i = 0; i < scan->count; i++) {
        scan->typings[i] = (Typing){type_widened(scan->typings[i].type), false};
    }
    return true;
}

static const Expr *build_scan(Scan *scan) {
    Translator *translator = scan->translator;
    const Expr **initial = NEW_ARRAY(translator->arena, const Expr *, scan->count);
    const Expr **steps = NEW_ARRAY(translator->arena, const Expr *, scan->count);
    bind_states(scan);
    for (int i = 0; i < scan->count; i++) {
        Type type = scan->typings[i].type;
        const char *name = scan->syntax->states.items[i].name.text;
        Value step = translate_expression(translator, scan->syntax->steps.items[i]);
        initial[i] = coerce(&translator->builder, scan->initial[i], type, "the state", name);
        steps[i] = coerce(&translator->builder, step, type, "the state", name);
        if (!initial[i] || !steps[i]) {
            return NULL;
        }
    }
    const Expr *along = binding_of(translator, &scan->syntax->along)->value.expr;
    return expr_scan(translator->ir, poly_as_symbol(along->poly),
                     (States){scan->count, scan->symbols, initial, steps});
}

Value translate_scan(Translator *translator, const ScanSyntax *syntax, const Type *wanted) {
    int count = syntax->states.count;
    Scan scan = {.translator = translator,
                 .syntax = syntax,
                 .count = count,
                 .initial = NEW_ARRAY(translator->arena, Value, count),
                 .typings = NEW_ARRAY(translator->arena, Typing, count),
                 .symbols = NEW_ARRAY(translator->arena, const Symbol *, count)};
    for (int i = 0; i < count; i++) {
        scan.initial[i] = translate_expression(translator, syntax->initial.items[i]);
        if (is_error(scan.initial[i])) {
            return (Value){0};
        }
        scan.typings[i] = typing_of(scan.initial[i]);
    }
    return typed_value(settle_types(&scan, wanted) ? build_scan(&scan) : NULL,
                       syntax->steps.items[0]->location);
}
