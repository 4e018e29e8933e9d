// Checks a graph's nodes in order, keeping track of the tensors and symbols that each can see.
#include "ir/rewrite.h"
#include "ir/verify.h"
#include "ir/verify/expr_rules.h"

// The graph, the body of a repeat, or one node. What it defines is visible until it is closed.
typedef struct {
    bool is_closed;
} Scope;

typedef struct {
    Ir *ir;
    const Graph *graph;
    Map scopes; // of tensors and symbols
    Map checked_polys;
    const Node *node; // being checked, or null
    const char *fault;
} Verifier;

// Keeps the first fault. Gives `holds`.
__attribute__((format(printf, 3, 4))) static bool expect(Verifier *verifier, bool holds,
                                                         const char *format, ...) {
    if (holds || verifier->fault) {
        return holds;
    }
    Arena *arena = verifier->ir->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *what = arena_format_list(arena, format, arguments);
    va_end(arguments);
    const Node *node = verifier->node;
    const char *where =
        !node ? ""
              : arena_format(arena, ", node '%s' from line %d",
                             node->result ? node->result->name : "", node->origin.location.line);
    verifier->fault = arena_format(arena, "graph '%s'%s: %s", verifier->graph->name, where, what);
    return false;
}

static bool is_visible(const Verifier *verifier, const void *tensor_or_symbol) {
    const Scope *scope = map_get(&verifier->scopes, tensor_or_symbol);
    return scope && !scope->is_closed;
}

// ---- Sizes, symbols and tensors

static void check_dimensions(Verifier *verifier, const Poly *poly);

static void check_atom(Verifier *verifier, const Atom *atom) {
    if (atom->op != OP_SYMBOL) {
        check_dimensions(verifier, atom->left);
        check_dimensions(verifier, atom->right);
        return;
    }
    const Symbol *symbol = atom->symbol;
    expect(verifier, symbol->kind != SYMBOL_STATE, "the state '%s' is in a polynomial",
           symbol->name);
    expect(verifier, symbol->kind != SYMBOL_DIMENSION || is_visible(verifier, symbol),
           "'%s' is not a dimension of this graph", symbol->name);
}

static void check_dimensions(Verifier *verifier, const Poly *poly) {
    if (!poly || map_get(&verifier->checked_polys, poly)) {
        return;
    }
    map_put(verifier->ir->arena, &verifier->checked_polys, poly, poly);
    for (int i = 0; i < poly->term_count; i++) {
        const Monomial *monomial = poly->terms[i].monomial;
        for (int j = 0; j < monomial->degree; j++) {
            check_atom(verifier, monomial->factors[j]);
        }
    }
}

static void check_size(Verifier *verifier, const Poly *size, const char *owner) {
    expect(verifier, size && poly_is_size(size), "'%s' needs a size made of dimensions alone",
           owner);
    check_dimensions(verifier, size);
}

static void define_symbol(Verifier *verifier, const Symbol *symbol, SymbolKind kind, Scope *scope) {
    expect(verifier, symbol->kind == kind, "'%s' is the wrong kind of symbol", symbol->name);
    expect(verifier, !is_visible(verifier, symbol), "'%s' is bound twice", symbol->name);
    map_put(verifier->ir->arena, &verifier->scopes, symbol, scope);
    if (kind != SYMBOL_DIMENSION) {
        check_size(verifier, symbol->extent, symbol->name);
    }
}

static void define_tensor(Verifier *verifier, const Tensor *tensor, Scope *scope) {
    expect(verifier, !tensor->data && !map_get(&verifier->scopes, tensor), "'%s' is defined twice",
           tensor->name);
    map_put(verifier->ir->arena, &verifier->scopes, tensor, scope);
    if (expect(verifier, tensor->rank >= 0 && tensor->rank <= MAX_RANK, "'%s' has rank %d",
               tensor->name, tensor->rank)) {
        for (int axis = 0; axis < tensor->rank; axis++) {
            check_size(verifier, tensor->shape[axis], tensor->name);
        }
    }
}

static void use_tensor(Verifier *verifier, const Tensor *tensor) {
    expect(verifier, tensor->data || is_visible(verifier, tensor),
           "'%s' is used where it is not defined", tensor->name);
}

static void check_alike(Verifier *verifier, const Tensor *a, const Tensor *b) {
    expect(verifier, a->type == b->type && tensors_have_same_shape(a, b),
           "'%s' and '%s' differ in type or shape", a->name, b->name);
}

// ---- Expressions

static void check_site(Verifier *verifier, const CheckSite *site) {
    const Graph *graph = verifier->graph;
    expect(verifier,
           !site || (site->number >= 1 && site->number <= graph->sites.count &&
                     graph->sites.items[site->number - 1] == site),
           "a check site is not among the graph's");
}

// Everything but where the tensor that it reads is defined.
static void check_subexpression(Verifier *verifier, const Expr *expr) {
    const char *broken_rule = broken_expr_rule(expr);
    if (broken_rule) {
        expect(verifier, false, "in a '%s' of type %s, %s", opcode_facts(expr->op)->spelling,
               type_name(expr->type), broken_rule);
    }
    check_dimensions(verifier, expr->poly);
    check_site(verifier, expr->site);
    for (int i = 0; i < expr->binder_count; i++) {
        expect(verifier, !is_visible(verifier, expr->binders[i]), "'%s' is bound twice",
               expr->binders[i]->name);
    }
}

// `seen` holds the subexpressions that this node has had checked.
static void check_expr(Verifier *verifier, const Expr *root, Map *seen) {
    expect(verifier, root->op != OP_LOOP, "a loop is taken as a value");
    for (int i = 0; i < root->symbols->count; i++) {
        const Symbol *symbol = root->symbols->items[i];
        expect(verifier, is_visible(verifier, symbol), "'%s' is used outside its scope",
               symbol->name);
    }
    ExprList subexpressions = {0};
    expr_collect(verifier->ir->arena, root, seen, &subexpressions);
    FOR_EACH (item, subexpressions) {
        const Expr *expr = *item;
        check_subexpression(verifier, expr);
        expect(verifier, expr->op != OP_SCAN, "a scan is not the whole value of a scan node");
        if (expr->tensor) {
            use_tensor(verifier, expr->tensor);
        }
    }
}

// ---- Nodes

static void check_scan(Verifier *verifier, const Node *node, Map *seen) {
    const Expr *scan = node->value;
    while (scan->op == OP_CONVERT) {
        scan = scan->operands[0];
    }
    if (!expect(verifier, scan->op == OP_SCAN, "its value is not a scan")) {
        return;
    }
    bool runs_along_an_axis = false;
    FOR_EACH (index, node->indices) {
        runs_along_an_axis |= *index == scan->symbol;
    }
    expect(verifier, runs_along_an_axis, "it runs along none of its indices");
    check_subexpression(verifier, scan);
    Scope *states = NEW(verifier->ir->arena, Scope);
    for (int i = 0; i < scan->binder_count; i++) {
        map_put(verifier->ir->arena, &verifier->scopes, scan->binders[i], states);
    }
    for (int i = 0; i < scan->operand_count; i++) {
        check_expr(verifier, scan->operands[i], seen);
    }
    states->is_closed = true;
}

static void check_axes(Verifier *verifier, const Node *node) {
    const Tensor *result = node->result;
    if (!expect(verifier, node->indices.count == result->rank, "it needs an index for each axis")) {
        return;
    }
    for (int axis = 0; axis < result->rank; axis++) {
        expect(verifier, node->indices.items[axis]->extent == result->shape[axis],
               "the extent of index %d is not the size of its axis", axis);
    }
}

static void check_element(Verifier *verifier, const Node *node, Map *seen) {
    const Expr *element = node->element;
    expect(verifier, element->op == OP_READ && element->tensor == node->result,
           "its element is not a read of its result");
    check_subexpression(verifier, element);
    for (int i = 0; i < element->operand_count; i++) {
        check_expr(verifier, element->operands[i], seen);
    }
}

static void check_definition(Verifier *verifier, const Node *node) {
    Map seen = {0};
    if (node->kind == NODE_SCAN && node->element) {
        check_element(verifier, node, &seen);
    } else {
        check_axes(verifier, node);
    }
    expect(verifier, node->value->type == node->result->type, "its value is not of its type");
    if (node->kind == NODE_SCAN) {
        check_scan(verifier, node, &seen);
    } else {
        check_expr(verifier, node->value, &seen);
    }
}

static void check_update(Verifier *verifier, const Node *node) {
    Opcode op = node->update_op;
    Type type = node->result->type;
    use_tensor(verifier, node->source);
    check_alike(verifier, node->result, node->source);
    expect(verifier, op == OP_NONE || op == OP_ADD || op == OP_MIN || op == OP_MAX,
           "it cannot update by '%s'", opcode_facts(op)->spelling);
    expect(verifier, node->value->type == (op == OP_NONE ? type : type_widened(type)),
           "its value has the wrong type");
    Map seen = {0};
    check_expr(verifier, node->value, &seen);
    check_element(verifier, node, &seen);
}

static bool has_its_parts(const Node *node) {
    switch (node->kind) {
    case NODE_DEFINE:
    case NODE_SCAN:
        return node->result && node->value;
    case NODE_RESHAPE:
        return node->result && node->source;
    case NODE_UPDATE:
        return node->result && node->source && node->value && node->element;
    case NODE_HOST:
        return node->host;
    case NODE_REPEAT:
        return node->repeat && node->repeat->counter;
    }
    return false;
}

static void check_tensor_node(Verifier *verifier, const Node *node, Scope *block) {
    Scope *scope = NEW(verifier->ir->arena, Scope);
    FOR_EACH (index, node->indices) {
        define_symbol(verifier, *index, SYMBOL_INDEX, scope);
    }
    if (node->kind == NODE_RESHAPE) {
        use_tensor(verifier, node->source);
        expect(verifier, node->source->type == node->result->type, "it changes the type");
    } else if (node->kind == NODE_UPDATE) {
        check_update(verifier, node);
    } else {
        check_definition(verifier, node);
    }
    scope->is_closed = true;
    define_tensor(verifier, node->result, block);
}

static void check_host_call(Verifier *verifier, const HostCall *call, Scope *block) {
    FOR_EACH (argument, call->arguments) {
        expect(verifier, argument->before || argument->after, "'%s' of '%s' has no tensor",
               argument->name, call->name);
        if (argument->before) {
            use_tensor(verifier, argument->before);
        }
        if (argument->before && argument->after) {
            check_alike(verifier, argument->before, argument->after);
        }
    }
    FOR_EACH (argument, call->arguments) {
        if (argument->after) {
            define_tensor(verifier, argument->after, block);
        }
    }
}

static void check_block(Verifier *verifier, const Block *block, Scope *scope);

static void check_repeat(Verifier *verifier, const Node *node, Scope *block) {
    const Repeat *repeat = node->repeat;
    Scope *body = NEW(verifier->ir->arena, Scope);
    FOR_EACH (carried, repeat->carried) {
        use_tensor(verifier, carried->initial);
        check_alike(verifier, carried->initial, carried->current);
        check_alike(verifier, carried->initial, carried->next);
        check_alike(verifier, carried->initial, carried->final);
    }
    define_symbol(verifier, repeat->counter, SYMBOL_COUNTER, body);
    FOR_EACH (carried, repeat->carried) {
        define_tensor(verifier, carried->current, body);
    }
    check_block(verifier, &repeat->body, body);
    verifier->node = node;
    FOR_EACH (carried, repeat->carried) {
        use_tensor(verifier, carried->next);
    }
    if (repeat->until) {
        use_tensor(verifier, repeat->until);
        expect(verifier, repeat->until->type == TYPE_BOOL && repeat->until->rank == 0,
               "its 'until' is not a bool scalar");
    }
    body->is_closed = true;
    FOR_EACH (carried, repeat->carried) {
        define_tensor(verifier, carried->final, block);
    }
}

static void check_block(Verifier *verifier, const Block *block, Scope *scope) {
    FOR_EACH (item, *block) {
        const Node *node = verifier->node = *item;
        if (verifier->fault || !expect(verifier, has_its_parts(node), "a part of it is missing")) {
            return;
        }
        if (node->kind == NODE_HOST) {
            check_host_call(verifier, node->host, scope);
        } else if (node->kind == NODE_REPEAT) {
            check_repeat(verifier, node, scope);
        } else {
            check_tensor_node(verifier, node, scope);
        }
    }
    verifier->node = NULL;
}

// ---- The signature

static void check_parameter(Verifier *verifier, const Parameter *parameter, Scope *scope) {
    ParameterKind kind = parameter->kind;
    bool is_given = kind == PARAMETER_IN || kind == PARAMETER_INOUT;
    bool is_returned = kind == PARAMETER_INOUT || kind == PARAMETER_RESULT;
    expect(verifier, is_given == !!parameter->before && is_returned == !!parameter->after,
           "'%s' has the wrong tensors for its kind", parameter->name);
    if (kind == PARAMETER_DIM) {
        check_size(verifier, parameter->size, parameter->name);
    }
    if (parameter->before) {
        define_tensor(verifier, parameter->before, scope);
    }
    if (parameter->before && parameter->after) {
        check_alike(verifier, parameter->before, parameter->after);
    }
}

static void check_dimensions_are_given(Verifier *verifier) {
    Arena *arena = verifier->ir->arena;
    Map given = {0};
    FOR_EACH (parameter, verifier->graph->parameters) {
        const Tensor *before = parameter->before;
        const Poly *const *sizes = before ? before->shape : &parameter->size;
        int count = before ? before->rank : parameter->kind == PARAMETER_DIM;
        for (int i = 0; i < count; i++) {
            if (poly_as_symbol(sizes[i])) {
                map_put(arena, &given, poly_as_symbol(sizes[i]), parameter);
            }
        }
    }
    FOR_EACH (dimension, verifier->graph->dimensions) {
        expect(verifier, map_get(&given, *dimension), "no argument gives '%s'", (*dimension)->name);
    }
}

static const char *first_fault(Ir *ir, const Graph *graph) {
    Verifier verifier = {.ir = ir, .graph = graph};
    Scope scope = {0};
    FOR_EACH (dimension, graph->dimensions) {
        define_symbol(&verifier, *dimension, SYMBOL_DIMENSION, &scope);
    }
    FOR_EACH (parameter, graph->parameters) {
        check_parameter(&verifier, parameter, &scope);
    }
    if (verifier.fault) {
        return verifier.fault;
    }
    check_dimensions_are_given(&verifier);
    FOR_EACH (requirement, graph->requirements) {
        check_size(&verifier, requirement->condition, "require");
    }
    check_block(&verifier, &graph->body, &scope);
    FOR_EACH (parameter, graph->parameters) {
        if (parameter->after) {
            use_tensor(&verifier, parameter->after);
        }
    }
    return verifier.fault;
}

// This runs after every pass, so it leaves none of its maps behind.
const char *verify_graph(Ir *ir, const Graph *graph) {
    Ir trial = ir_for_trial(ir, arena_inside(ir->arena));
    const char *fault = first_fault(&trial, graph);
    if (!fault) {
        arena_release(trial.arena);
    }
    return fault;
}
