// Finds a graph's dimensions in its arguments, and refuses arguments that do not fit.
#include "ir/interpreter/machine.h"

#include <inttypes.h>

static Origin origin_of(const Parameter *parameter) {
    return (Origin){.location = parameter->location};
}

static bool is_bound(const Machine *machine, const Symbol *dimension) {
    return machine->slots[dimension->id].time != 0;
}

static int64_t dimension_value(const void *context, const Symbol *dimension) {
    const Machine *machine = context;
    return (int64_t)machine->slots[dimension->id].value;
}

static const char *value_type_string(const Machine *machine, const TensorValue *value) {
    Text text = {.arena = machine->ir->arena};
    text_append(&text, type_name(value->type));
    for (int axis = 0; axis < value->rank; axis++) {
        text_format(&text, "%s%" PRId64, axis ? ", " : "[", value->shape[axis]);
    }
    text_append(&text, value->rank ? "]" : "");
    return text_string(&text);
}

static void note_dimensions(Machine *machine, const Graph *graph) {
    Text text = {.arena = machine->ir->arena};
    FOR_EACH (dimension, graph->dimensions) {
        text_format(&text, "%s%s = %" PRId64, text.size ? ", " : "", (*dimension)->name,
                    dimension_value(machine, *dimension));
    }
    if (text.size) {
        diagnose_note(machine->diagnostics, (Location){0}, "here %s", text_string(&text));
    }
}

// The first argument in which a dimension stands alone decides it.
static bool bind_size(Machine *machine, const Parameter *parameter, const Poly *size,
                      int64_t value) {
    if (value < 0 || value > MAX_DIMENSION) {
        diagnose_error(machine->diagnostics, origin_of(parameter),
                       "'%s' gives the size %" PRId64 ", which is %s", parameter->name, value,
                       value < 0 ? "negative" : "above the limit of 2^40");
        return false;
    }
    const Symbol *dimension = poly_as_symbol(size);
    if (dimension && !is_bound(machine, dimension)) {
        machine_set(machine, dimension, (Bits)value);
    }
    return true;
}

static bool check_type_and_rank(Machine *machine, const Parameter *parameter,
                                const TensorValue *argument) {
    const Tensor *tensor = parameter_tensor(parameter);
    if (argument->type == (tensor ? tensor->type : TYPE_I64) &&
        argument->rank == (tensor ? tensor->rank : 0)) {
        return true;
    }
    diagnose_error(machine->diagnostics, origin_of(parameter), "'%s' must be %s, but is %s",
                   parameter->name, tensor ? tensor_type_string(machine->ir, tensor) : "an i64",
                   value_type_string(machine, argument));
    return false;
}

static int64_t dim_value(const TensorValue *argument) {
    return (int64_t)bits_load(TYPE_I64, argument->data, 0);
}

static bool bind_argument(Machine *machine, const Parameter *parameter,
                          const TensorValue *argument) {
    if (!check_type_and_rank(machine, parameter, argument)) {
        return false;
    }
    if (parameter->kind == PARAMETER_DIM) {
        return bind_size(machine, parameter, parameter->size, dim_value(argument));
    }
    for (int axis = 0; axis < argument->rank; axis++) {
        if (!bind_size(machine, parameter, parameter->before->shape[axis], argument->shape[axis])) {
            return false;
        }
    }
    return true;
}

static bool check_size(Machine *machine, const Parameter *parameter, const Poly *size,
                       int64_t given, const char *what) {
    int64_t wanted = 0;
    bool is_known = poly_evaluate(size, dimension_value, machine, &wanted);
    if (is_known && given == wanted) {
        return true;
    }
    diagnose_error(machine->diagnostics, origin_of(parameter),
                   "%s'%s' is %" PRId64 ", but must be %s", what, parameter->name, given,
                   poly_string(machine->ir, size));
    if (is_known && !poly_is_constant(size, NULL)) {
        diagnose_note(machine->diagnostics, (Location){0}, "here %s = %" PRId64 "%s",
                      poly_string(machine->ir, size), wanted,
                      wanted < 0 ? ", which is negative" : "");
    }
    return false;
}

bool check_argument(Machine *machine, const Parameter *parameter, const TensorValue *argument) {
    if (!check_type_and_rank(machine, parameter, argument)) {
        return false;
    }
    if (parameter->kind == PARAMETER_DIM) {
        return check_size(machine, parameter, parameter->size, dim_value(argument), "");
    }
    const Tensor *tensor = parameter_tensor(parameter);
    for (int axis = 0; axis < argument->rank; axis++) {
        const char *what = arena_format(machine->ir->arena, "the size along axis %d of ", axis);
        if (!check_size(machine, parameter, tensor->shape[axis], argument->shape[axis], what)) {
            return false;
        }
    }
    return true;
}

static bool check_requirements(Machine *machine, const Graph *graph) {
    FOR_EACH (requirement, graph->requirements) {
        int64_t holds = 0;
        bool is_known = poly_evaluate(requirement->condition, dimension_value, machine, &holds);
        if (!is_known || !holds) {
            diagnose_error(machine->diagnostics, requirement->origin, "%s",
                           is_known ? requirement->message : "a size is too large for 64 bits");
            note_dimensions(machine, graph);
            return false;
        }
    }
    return true;
}

bool describe_tensor(Machine *machine, const Tensor *tensor, TensorValue *value) {
    value->type = tensor->type;
    value->rank = tensor->rank;
    long double bytes = type_bytes(tensor->type);
    bool fits = true;
    for (int axis = 0; axis < tensor->rank; axis++) {
        fits &= poly_evaluate(tensor->shape[axis], dimension_value, machine, &value->shape[axis]);
        bytes *= value->shape[axis];
        if (fits && value->shape[axis] < 0) {
            diagnose_bug(machine->diagnostics, "no requirement refuses a negative size of '%s'",
                         tensor->name);
            machine->has_failed = true;
            return false;
        }
    }
    if (!fits || bytes >= 0x1p63) {
        diagnose_error(machine->diagnostics, (Origin){0}, "'%s' is too large for 64 bits",
                       tensor->name);
        machine->has_failed = true;
        return false;
    }
    return true;
}

typedef bool ArgumentStep(Machine *, const Parameter *, const TensorValue *);

static bool for_given_arguments(Machine *machine, const Graph *graph, const TensorValue *arguments,
                                ArgumentStep *step) {
    for (int i = 0; i < graph->parameters.count; i++) {
        const Parameter *parameter = &graph->parameters.items[i];
        if (parameter->kind != PARAMETER_RESULT && !step(machine, parameter, &arguments[i])) {
            return false;
        }
    }
    return true;
}

bool bind_arguments(Machine *machine, const Graph *graph, const TensorValue *arguments) {
    return for_given_arguments(machine, graph, arguments, bind_argument) &&
           for_given_arguments(machine, graph, arguments, check_argument) &&
           check_requirements(machine, graph);
}
