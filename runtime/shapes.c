// From arguments to dimensions and sizes, with an error that names whatever does not fit.
#include "runtime/shapes.h"

#include "runtime/report.h"
#include "runtime/sizes.h"

#include <inttypes.h>
#include <string.h>

bool dcgrt_create_shapes(const dcg_graph *graph, Shapes *shapes) {
    const Records *signature = &graph->signature;
    size_t count = signature->dimensions.count + signature->sizes.count + graph->plan.sizes.count +
                   signature->parameters.count;
    *shapes =
        (Shapes){.dimensions = dcgrt_allocate(allocator_of(graph->module), count, sizeof(int64_t)),
                 .checked = dcgrt_allocate(allocator_of(graph->module), signature->parameters.count,
                                           sizeof(dcg_tensor))};
    if (!shapes->dimensions || !shapes->checked) {
        dcgrt_destroy_shapes(shapes);
        return false;
    }
    shapes->signature_sizes = shapes->dimensions + signature->dimensions.count;
    shapes->plan_sizes = shapes->signature_sizes + signature->sizes.count;
    shapes->parameter_bytes = shapes->plan_sizes + graph->plan.sizes.count;
    return true;
}

void dcgrt_destroy_shapes(Shapes *shapes) {
    dcgrt_free(shapes->dimensions);
    dcgrt_free(shapes->checked);
    *shapes = (Shapes){0};
}

dcg_status dcgrt_check_count(const dcg_graph *graph, const dcg_tensor *arguments, size_t count,
                             dcg_error *error) {
    if (!graph) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "the graph is null: does the module have one of that name?");
    }
    size_t wanted = graph->info.parameter_count;
    if (count == wanted) {
        return arguments || count == 0 ? DCG_OK
                                       : FAIL(error, DCG_ERROR_ARGUMENT, "the arguments are null");
    }
    dcgrt_set_error(error, DCG_ERROR_ARGUMENT, "graph '%s' takes %zu argument%s (",
                    graph->info.name, wanted, wanted == 1 ? "" : "s");
    for (size_t i = 0; i < wanted; i++) {
        dcgrt_append(error, "%s%s", i ? ", " : "", graph->parameter_infos[i].name);
    }
    dcgrt_append(error, "), but was given %zu", count);
    return DCG_ERROR_ARGUMENT;
}

// ---- One argument by itself

static bool has_unknown_fields(const dcg_tensor *argument) {
    static const uint32_t zeros[sizeof argument->reserved / sizeof(uint32_t)];
    return (uint32_t)argument->storage > DCG_STORAGE_BUFFER ||
           (argument->offset != 0 && argument->storage != DCG_STORAGE_BUFFER) ||
           memcmp(argument->reserved, zeros, sizeof zeros) != 0;
}

// Gives null, or what is wrong with how the argument is held.
static const char *storage_fault(const ParameterRecord *parameter, const dcg_tensor *argument) {
    if (has_unknown_fields(argument)) {
        return "has fields that this runtime does not know; a dcg_tensor must start from zeros";
    }
    if (argument->storage == DCG_STORAGE_VALUE) {
        return argument->rank != 0               ? "is given by value, but is not a scalar"
               : parameter_is_written(parameter) ? "is written, so it cannot be given by value"
                                                 : NULL;
    }
    bool is_dim = parameter->kind == DCG_PARAMETER_DIM;
    if (is_dim && argument->storage == DCG_STORAGE_BUFFER) {
        return "is a dim, so it cannot be in a buffer";
    }
    return is_dim && !argument->data ? "has a null data pointer" : NULL;
}

static dcg_status fail_for_type(const dcg_graph *graph, size_t index, const dcg_tensor *argument,
                                dcg_error *error) {
    const dcg_parameter_info *parameter = &graph->parameter_infos[index];
    dcgrt_set_error(error, DCG_ERROR_ARGUMENT, "argument '%s' ", parameter->name);
    if (!dcg_type_name(argument->type)) {
        dcgrt_append(error, "has no valid element type");
    } else if (argument->rank < 0 || argument->rank > DCG_MAX_RANK) {
        dcgrt_append(error, "has rank %" PRId32, argument->rank);
    } else {
        dcgrt_append(error, "is ");
        dcgrt_append_type(error, argument);
    }
    dcgrt_append(error, ", but graph '%s' takes %s%s", graph->info.name, parameter->type_text,
                 parameter->kind == DCG_PARAMETER_DIM ? ", an i64 scalar" : "");
    return DCG_ERROR_ARGUMENT;
}

static dcg_status check_type(const dcg_graph *graph, size_t index, const dcg_tensor *argument,
                             dcg_error *error) {
    const ParameterRecord *parameter = &graph->signature.parameters.items[index];
    if ((uint32_t)argument->type != parameter->tensor.type ||
        (uint32_t)argument->rank != parameter->tensor.rank) {
        return fail_for_type(graph, index, argument, error);
    }
    const char *fault = storage_fault(parameter, argument);
    if (fault) {
        return FAIL(error, DCG_ERROR_ARGUMENT, "argument '%s' %s",
                    graph->parameter_infos[index].name, fault);
    }
    return DCG_OK;
}

static int64_t dim_value(const dcg_tensor *argument) {
    int64_t value = 0;
    memcpy(&value, argument_address(argument), sizeof value);
    return value;
}

// ---- Dimensions

static const char *dimension_source(const dcg_graph *graph, size_t index) {
    return graph->parameter_infos[graph->signature.dimensions.items[index].parameter].name;
}

dcg_status dcgrt_check_dimension(const dcg_graph *graph, size_t index, int64_t value,
                                 dcg_error *error) {
    if (value >= 0 && value <= DCGX_MAX_DIMENSION) {
        return DCG_OK;
    }
    return FAIL(error, DCG_ERROR_ARGUMENT, "argument '%s' makes dimension %s %s: %" PRId64,
                dimension_source(graph, index), graph->dimension_infos[index].name,
                value < 0 ? "negative" : "larger than the limit of 2^40", value);
}

static dcg_status read_dimensions(const dcg_graph *graph, const dcg_tensor *arguments,
                                  Shapes *shapes, dcg_error *error) {
    for (size_t i = 0; i < graph->info.dimension_count; i++) {
        const DimensionRecord *dimension = &graph->signature.dimensions.items[i];
        const dcg_tensor *source = &arguments[dimension->parameter];
        int64_t value = source->rank == 0 ? dim_value(source) : source->shape[dimension->axis];
        if (value != shapes->dimensions[i]) {
            TRY(dcgrt_check_dimension(graph, i, value, error));
            shapes->dimensions[i] = value;
            shapes->stage = STAGE_NEW;
        }
    }
    return DCG_OK;
}

static void evaluate_sizes(const dcg_graph *graph, Shapes *shapes) {
    dcgrt_evaluate_sizes(graph->signature.sizes.items, graph->signature.sizes.count,
                         shapes->dimensions, shapes->signature_sizes);
    dcgrt_evaluate_sizes(graph->plan.sizes.items, graph->plan.sizes.count, shapes->dimensions,
                         shapes->plan_sizes);
    shapes->stage = STAGE_EVALUATED;
}

// ---- Arguments against the dimensions

static dcg_status fail_for_shape(const dcg_graph *graph, size_t index, const dcg_tensor *argument,
                                 const Shapes *shapes, dcg_error *error) {
    fail_for_type(graph, index, argument, error);
    const dcg_parameter_info *parameter = &graph->parameter_infos[index];
    dcg_tensor wanted = dcgrt_describe_tensor(&graph->signature.parameters.items[index].tensor,
                                              shapes->signature_sizes);
    bool is_fixed = true;
    for (int axis = 0; axis < wanted.rank; axis++) {
        is_fixed &= parameter->fixed_sizes[axis] >= 0;
    }
    if (!is_fixed) {
        dcgrt_append(error, ", which here is ");
        dcgrt_append_type(error, &wanted);
    }
    for (int axis = 0; axis < wanted.rank; axis++) {
        int32_t dimension = parameter->dimensions[axis];
        if (dimension >= 0 && argument->shape[axis] != wanted.shape[axis]) {
            dcgrt_append(error, "; %s is %" PRId64 " in '%s'",
                         graph->dimension_infos[dimension].name, wanted.shape[axis],
                         dimension_source(graph, (size_t)dimension));
        }
    }
    return DCG_ERROR_ARGUMENT;
}

static dcg_status check_shape(const dcg_graph *graph, size_t index, const dcg_tensor *argument,
                              const Shapes *shapes, dcg_error *error) {
    const ParameterRecord *parameter = &graph->signature.parameters.items[index];
    const SizeIndex *shape = parameter->tensor.shape;
    const int64_t *sizes = shapes->signature_sizes;
    if (parameter->kind == DCG_PARAMETER_DIM && dim_value(argument) != sizes[shape[0]]) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "argument '%s' is %" PRId64 ", but graph '%s' was compiled for %" PRId64,
                    graph->parameter_infos[index].name, dim_value(argument), graph->info.name,
                    sizes[shape[0]]);
    }
    for (int axis = 0; axis < argument->rank; axis++) {
        if (argument->shape[axis] != sizes[shape[axis]]) {
            return fail_for_shape(graph, index, argument, shapes, error);
        }
    }
    return DCG_OK;
}

static dcg_status check_requirement(const dcg_graph *graph, const RequirementRecord *requirement,
                                    const Shapes *shapes, dcg_error *error) {
    int64_t condition = shapes->plan_sizes[requirement->condition];
    if (condition != 0 && condition != SIZE_OVERFLOW) {
        return DCG_OK;
    }
    dcgrt_begin_report(error, DCG_ERROR_REQUIREMENT, &graph->plan, requirement->place);
    dcgrt_append(error, "%s",
                 condition == 0 ? string_at(&graph->plan, requirement->message)
                                : "a size here is too large to compute");
    dcgrt_append_dimensions(error, graph, shapes->dimensions);
    dcgrt_end_report(error, &graph->plan, requirement->place);
    return DCG_ERROR_REQUIREMENT;
}

static dcg_status accept_sizes(const dcg_graph *graph, Shapes *shapes, dcg_error *error) {
    FOR_EACH_RECORD (requirement, graph->plan.requirements) {
        TRY(check_requirement(graph, requirement, shapes, error));
    }
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        const TensorRecord *tensor = &graph->signature.parameters.items[i].tensor;
        shapes->parameter_bytes[i] = dcgrt_tensor_bytes(tensor, shapes->signature_sizes);
        if (shapes->parameter_bytes[i] < 0) {
            return dcgrt_fail_for_size(error, graph, tensor, shapes->signature_sizes,
                                       shapes->dimensions);
        }
    }
    shapes->stage = STAGE_ACCEPTED;
    return DCG_OK;
}

static bool is_result(const dcg_graph *graph, size_t index) {
    return graph->signature.parameters.items[index].kind == DCG_PARAMETER_RESULT;
}

dcg_status dcgrt_bind_inputs(const dcg_graph *graph, const dcg_tensor *arguments, Shapes *shapes,
                             dcg_error *error) {
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        if (!is_result(graph, i)) {
            TRY(check_type(graph, i, &arguments[i], error));
        }
    }
    TRY(read_dimensions(graph, arguments, shapes, error));
    if (shapes->stage < STAGE_EVALUATED) {
        evaluate_sizes(graph, shapes);
    }
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        if (!is_result(graph, i)) {
            TRY(check_shape(graph, i, &arguments[i], shapes, error));
        }
    }
    return shapes->stage < STAGE_ACCEPTED ? accept_sizes(graph, shapes, error) : DCG_OK;
}

// ---- All of a run's arguments

static bool is_dim_parameter(const dcg_graph *graph, size_t index) {
    return graph->signature.parameters.items[index].kind == DCG_PARAMETER_DIM;
}

// What comes before `data` and what comes after `value` have no padding.
static bool is_like(const dcg_tensor *argument, const dcg_tensor *checked, bool is_dim) {
    enum { HEAD = offsetof(dcg_tensor, data), TAIL = offsetof(dcg_tensor, storage) };
    return memcmp((const char *)argument, (const char *)checked, HEAD) == 0 &&
           memcmp((const char *)argument + TAIL, (const char *)checked + TAIL,
                  sizeof *checked - TAIL) == 0 &&
           (!is_dim || (argument_address(argument) && dim_value(argument) == checked->value.i64));
}

static dcg_status bind_new_arguments(const dcg_graph *graph, const dcg_tensor *arguments,
                                     Shapes *shapes, dcg_error *error) {
    shapes->has_checked = false;
    TRY(dcgrt_bind_inputs(graph, arguments, shapes, error));
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        if (is_result(graph, i)) {
            TRY(check_type(graph, i, &arguments[i], error));
            TRY(check_shape(graph, i, &arguments[i], shapes, error));
        }
        shapes->checked[i] = arguments[i];
        shapes->checked[i].value.i64 = is_dim_parameter(graph, i) ? dim_value(&arguments[i]) : 0;
    }
    shapes->has_checked = true;
    return DCG_OK;
}

dcg_status dcgrt_bind_arguments(const dcg_graph *graph, const dcg_tensor *arguments, Shapes *shapes,
                                dcg_error *error) {
    bool is_known = shapes->has_checked;
    for (size_t i = 0; is_known && i < graph->info.parameter_count; i++) {
        is_known = is_like(&arguments[i], &shapes->checked[i], is_dim_parameter(graph, i));
    }
    return is_known ? DCG_OK : bind_new_arguments(graph, arguments, shapes, error);
}
