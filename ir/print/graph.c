// A graph as text: its signature, its requirements, and a statement for each node.
#include "ir/print.h"
#include "ir/print/expr_printer.h"

enum { INDENT_COLUMNS = 4 };

static const char *line_start(Arena *arena, int depth) {
    return arena_format(arena, "\n%*s", depth * INDENT_COLUMNS, "");
}

static void start_line(ExprPrinter *printer, int depth) {
    text_append(printer->text, line_start(printer->text->arena, depth));
}

static void print_shape(ExprPrinter *printer, const Tensor *tensor) {
    for (int axis = 0; axis < tensor->rank; axis++) {
        text_append(printer->text, axis ? ", " : "[");
        printer_poly(printer, tensor->shape[axis]);
    }
    text_append(printer->text, tensor->rank ? "]" : "");
}

// `x: f32[N, 3]`
static void print_declaration(ExprPrinter *printer, const Tensor *tensor) {
    printer_tensor(printer, tensor);
    text_format(printer->text, ": %s", type_name(tensor->type));
    print_shape(printer, tensor);
}

static void print_indices(ExprPrinter *printer, const Node *node) {
    FOR_EACH (index, node->indices) {
        text_append(printer->text, index == node->indices.items ? "[" : ", ");
        printer_index(printer, *index);
    }
    text_append(printer->text, node->indices.count ? "]" : "");
}

static void print_guard(ExprPrinter *printer, const Expr *element) {
    if (!expr_is_true(read_guard(element))) {
        text_append(printer->text, " where ");
        printer_expr(printer, read_guard(element));
    }
}

static void print_definition(ExprPrinter *printer, const Node *node) {
    printer_count_uses(printer, node->value);
    printer_tensor(printer, node->result);
    print_indices(printer, node);
    text_format(printer->text, ": %s = ", type_name(node->result->type));
    printer_expr(printer, node->value);
    if (node->element) {
        printer_count_uses(printer, node->element);
        text_append(printer->text, " into ");
        printer_element(printer, node->element);
        print_guard(printer, node->element);
    }
}

static void print_reshape(ExprPrinter *printer, const Node *node) {
    print_declaration(printer, node->result);
    text_append(printer->text, " = reshape(");
    printer_tensor(printer, node->source);
    text_append(printer->text, ")");
}

static void print_update(ExprPrinter *printer, const Node *node) {
    printer_count_uses(printer, node->element);
    printer_count_uses(printer, node->value);
    printer_tensor(printer, node->result);
    text_append(printer->text, " = ");
    printer_tensor(printer, node->source);
    text_append(printer->text, node->is_unordered ? "; unordered update" : "; update");
    print_indices(printer, node);
    text_append(printer->text, " ");
    printer_element(printer, node->element);
    text_format(printer->text,
                " %s= ", node->update_op == OP_NONE ? "" : opcode_facts(node->update_op)->spelling);
    printer_expr(printer, node->value);
    print_guard(printer, node->element);
}

// `extern f(x, u -> u'2: f32[N], -> y: f32[N])`
static void print_host_call(ExprPrinter *printer, const HostCall *call) {
    text_format(printer->text, "extern %s(", call->name);
    FOR_EACH (argument, call->arguments) {
        text_append(printer->text, argument == call->arguments.items ? "" : ", ");
        if (argument->before) {
            printer_tensor(printer, argument->before);
        }
        if (argument->after) {
            text_append(printer->text, argument->before ? " -> " : "-> ");
            print_declaration(printer, argument->after);
        }
    }
    text_append(printer->text, ")");
}

static void print_block(const ExprPrinter *outer, const Block *block, int depth);

static void print_repeat(ExprPrinter *printer, const Repeat *repeat, int depth) {
    text_append(printer->text, "repeat ");
    printer_index(printer, repeat->counter);
    text_append(printer->text, " {");
    FOR_EACH (carried, repeat->carried) {
        start_line(printer, depth + 1);
        text_append(printer->text, "carry ");
        print_declaration(printer, carried->current);
        text_append(printer->text, " from ");
        printer_tensor(printer, carried->initial);
    }
    print_block(printer, &repeat->body, depth + 1);
    FOR_EACH (carried, repeat->carried) {
        start_line(printer, depth + 1);
        text_append(printer->text, "next ");
        printer_tensor(printer, carried->current);
        text_append(printer->text, " = ");
        printer_tensor(printer, carried->next);
        text_append(printer->text, ", finally ");
        printer_tensor(printer, carried->final);
    }
    start_line(printer, depth);
    text_append(printer->text, repeat->until ? "} until " : "}");
    if (repeat->until) {
        printer_tensor(printer, repeat->until);
    }
}

static void print_node(ExprPrinter *printer, const Node *node, int depth) {
    switch (node->kind) {
    case NODE_DEFINE:
    case NODE_SCAN:
        print_definition(printer, node);
        break;
    case NODE_RESHAPE:
        print_reshape(printer, node);
        break;
    case NODE_UPDATE:
        print_update(printer, node);
        break;
    case NODE_HOST:
        print_host_call(printer, node->host);
        break;
    case NODE_REPEAT:
        print_repeat(printer, node->repeat, depth);
        break;
    }
}

// Each node names its indices and numbers its shared subexpressions afresh.
static void print_block(const ExprPrinter *outer, const Block *block, int depth) {
    Arena *arena = outer->text->arena;
    FOR_EACH (node, *block) {
        Names symbols = {.arena = arena, .outer = outer->symbols};
        ExprPrinter printer = {.text = outer->text, .tensors = outer->tensors, .symbols = &symbols};
        start_line(&printer, depth);
        print_node(&printer, *node, depth);
        printer_shared(&printer, line_start(arena, depth + 1));
    }
}

static void print_parameter(ExprPrinter *printer, const Parameter *parameter) {
    const Tensor *tensor = parameter_tensor(parameter);
    if (parameter->before) {
        text_append(printer->text, parameter->after ? "inout " : "");
        print_declaration(printer, tensor);
    } else if (tensor) {
        text_format(printer->text, "%s: %s", parameter->name, type_name(tensor->type));
        print_shape(printer, tensor);
    } else {
        text_format(printer->text, "%s: dim", parameter->name);
    }
}

static void print_signature(ExprPrinter *printer, const Graph *graph) {
    text_format(printer->text, "graph %s(", graph->name);
    const char *separator = "";
    bool is_in_results = false;
    FOR_EACH (parameter, graph->parameters) {
        bool opens_results = parameter->kind == PARAMETER_RESULT && !is_in_results;
        is_in_results |= opens_results;
        text_append(printer->text, opens_results ? ") -> (" : separator);
        print_parameter(printer, parameter);
        separator = ", ";
    }
    text_append(printer->text, ")");
}

static void print_returns(ExprPrinter *printer, const Graph *graph) {
    FOR_EACH (parameter, graph->parameters) {
        if (parameter->after) {
            start_line(printer, 1);
            text_format(printer->text, "return %s = ", parameter->name);
            printer_tensor(printer, parameter->after);
        }
    }
}

void print_graph(Text *text, const Graph *graph) {
    Names tensors = {.arena = text->arena};
    Names symbols = {.arena = text->arena};
    ExprPrinter printer = {.text = text, .tensors = &tensors, .symbols = &symbols};
    print_signature(&printer, graph);
    text_append(text, " {");
    FOR_EACH (requirement, graph->requirements) {
        start_line(&printer, 1);
        text_append(text, "require ");
        printer_poly(&printer, requirement->condition);
    }
    print_block(&printer, &graph->body, 1);
    print_returns(&printer, graph);
    text_append(text, "\n}\n");
}
