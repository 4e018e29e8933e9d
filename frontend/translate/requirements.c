// Conditions on sizes that are checked before a run: collecting them, and choosing those that
// count.
#include "frontend/translate/translator.h"
#include "ir/prove.h"

void refuse_requirement(Reporter *reporter, const Requirement *requirement) {
    const Call *call = reporter->call;
    reporter->call = requirement->origin.call;
    report_error(reporter, requirement->origin.location, "%s", requirement->message);
    reporter->call = call;
}

bool add_requirement(Translator *translator, Need need, const Poly *condition, const char *message,
                     Location location) {
    Requirement requirement = {condition, message, origin_at(translator, location)};
    if (poly_equals(condition, 0)) {
        refuse_requirement(translator->reporter, &requirement);
        return false;
    }
    if (!poly_is_constant(condition, NULL)) {
        PUSH(translator->arena, translator->output.requirements,
             (PendingRequirement){need, requirement, NULL});
    }
    return true;
}

static const Poly *is_nonnegative(Ir *ir, const Poly *poly) {
    return poly_apply(ir, OP_LESS, poly_constant(ir, -1), poly);
}

bool require_nonnegative(Translator *translator, const Poly *size, Location location) {
    Ir *ir = translator->ir;
    Map *checked = &translator->output.sizes_checked;
    if (map_get(checked, size) || prove_nonnegative(ir, size)) {
        return true;
    }
    const char *message = arena_format(ir->arena, "the size %s is negative", poly_string(ir, size));
    if (!add_requirement(translator, NEEDS_SIZE, is_nonnegative(ir, size), message, location)) {
        return false;
    }
    map_put(ir->arena, checked, size, size);
    return true;
}

// Where a read happens at all, no range around it is empty.
static Facts facts_around(Ir *ir, const Node *node, const Claim *claim) {
    Facts facts = {0};
    FOR_EACH (index, node->indices) {
        PUSH(ir->arena, facts, poly_offset(ir, (*index)->extent, -1));
    }
    for (const Enclosing *range = claim->ranges; range; range = range->outer) {
        PUSH(ir->arena, facts, poly_offset(ir, range->extent, -1));
    }
    return facts;
}

// That `slack` is not negative, or else that some fact fails and so nothing is read.
static const Poly *read_condition(Ir *ir, const Poly *slack, const Facts *facts) {
    if (prove_nonnegative_given(ir, slack, facts)) {
        return poly_constant(ir, 1);
    }
    const Poly *condition = is_nonnegative(ir, slack);
    FOR_EACH (fact, *facts) {
        if (!prove_nonnegative(ir, *fact)) {
            const Poly *is_empty = poly_apply(ir, OP_LESS, *fact, poly_constant(ir, 0));
            condition = poly_apply(ir, OP_MAX, condition, is_empty);
        }
    }
    return condition;
}

static void add_read_requirement(Translator *translator, const Node *node, const Claim *claim,
                                 const Poly *condition, const Poly *reached) {
    Ir *ir = translator->ir;
    if (poly_is_constant(condition, NULL) && !poly_equals(condition, 0)) {
        return;
    }
    int64_t subscript = 0;
    bool counts_from_end =
        claim->least == claim->greatest && poly_is_constant(reached, &subscript) && subscript < 0;
    const char *message =
        arena_format(ir->arena, "'%s' is %s out of range: %s reaches %s on an axis of size %s%s",
                     claim->tensor_name, claim->is_update ? "updated" : "read",
                     excerpt(ir->arena, claim->origin.location), poly_string(ir, reached),
                     poly_string(ir, claim->size),
                     counts_from_end ? "; to count from the end, subtract from the size" : "");
    PUSH(ir->arena, translator->output.requirements,
         (PendingRequirement){NEEDS_READ, {condition, message, claim->origin}, node->result});
}

void add_claims(Translator *translator, const Node *node, const Draft *draft) {
    Ir *ir = translator->ir;
    FOR_EACH (claim, draft->claims) {
        Facts facts = facts_around(ir, node, claim);
        const Poly *room = poly_offset(ir, poly_subtract(ir, claim->size, claim->greatest), -1);
        add_read_requirement(translator, node, claim, read_condition(ir, claim->least, &facts),
                             claim->least);
        add_read_requirement(translator, node, claim, read_condition(ir, room, &facts),
                             claim->greatest);
    }
}

// The tensors that a result or a host call depends on as written. The passes run whatever
// graph_live_nodes gives, so that is needed too, wherever it is the coarser of the two.
static Map needed_tensors(Translator *translator, bool is_whole) {
    Ir *ir = translator->ir;
    const Graph *graph = translator->output.graph;
    TensorList waiting = translator->output.always_needed;
    FOR_EACH (parameter, graph->parameters) {
        PUSH(ir->arena, waiting, parameter->after);
    }
    Map live = is_whole ? graph_live_nodes(ir, graph) : (Map){0};
    FOR_EACH (pending, translator->output.requirements) {
        if (pending->owner && map_get(&live, pending->owner)) {
            PUSH(ir->arena, waiting, pending->owner);
        }
    }
    Map needed = {0};
    while (waiting.count > 0) {
        const Tensor *tensor = waiting.items[--waiting.count];
        if (tensor && !map_get(&needed, tensor)) {
            map_put(ir->arena, &needed, tensor, tensor);
            FOR_EACH (input, facts_of(translator, tensor)->inputs) {
                PUSH(ir->arena, waiting, *input);
            }
        }
    }
    return needed;
}

void finish_requirements(Translator *translator, bool is_whole) {
    Output *output = &translator->output;
    Map needed = needed_tensors(translator, is_whole);
    Map kept = {0};
    for (Need need = NEEDS_SIZE; need < NEED_COUNT; need++) {
        FOR_EACH (pending, output->requirements) {
            const Poly *condition = pending->requirement.condition;
            if (pending->need != need || (pending->owner && !map_get(&needed, pending->owner))) {
                continue;
            }
            if (poly_equals(condition, 0)) {
                refuse_requirement(translator->reporter, &pending->requirement);
            } else if (!map_get(&kept, condition)) {
                map_put(translator->arena, &kept, condition, condition);
                PUSH(translator->arena, output->graph->requirements, pending->requirement);
            }
        }
    }
}
