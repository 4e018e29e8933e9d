// dcg_run: checks the caller's memory, binds the arguments and executes the plan.
#include "runtime/binding.h"
#include "runtime/error.h"

static dcg_status check_address(const dcg_parameter_info *parameter, const dcg_tensor *argument,
                                dcg_error *error) {
    uintptr_t address = (uintptr_t)argument_address(argument);
    size_t alignment = dcg_type_size(parameter->type);
    if (address == 0) {
        return FAIL(error, DCG_ERROR_ARGUMENT, "argument '%s' has a null data pointer",
                    parameter->name);
    }
    if ((address & (alignment - 1)) != 0) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "argument '%s' is misaligned: %s elements need an address that %zu divides",
                    parameter->name, dcg_type_name(parameter->type), alignment);
    }
    return DCG_OK;
}

static bool overlap(const dcg_tensor *a, int64_t a_bytes, const dcg_tensor *b, int64_t b_bytes) {
    uintptr_t a_start = (uintptr_t)argument_address(a);
    uintptr_t b_start = (uintptr_t)argument_address(b);
    return a_start <= b_start ? b_bytes > 0 && b_start - a_start < (uint64_t)a_bytes
                              : a_bytes > 0 && a_start - b_start < (uint64_t)b_bytes;
}

static dcg_status check_apart(const dcg_graph *graph, const dcg_tensor *arguments,
                              const int64_t *bytes, size_t written, dcg_error *error) {
    for (size_t other = 0; other < graph->info.parameter_count; other++) {
        if (other != written &&
            overlap(&arguments[written], bytes[written], &arguments[other], bytes[other])) {
            return FAIL(error, DCG_ERROR_ARGUMENT,
                        "argument '%s' is written, so it may not overlap argument '%s'",
                        graph->parameter_infos[written].name, graph->parameter_infos[other].name);
        }
    }
    return DCG_OK;
}

static dcg_status check_memory(const dcg_graph *graph, const dcg_tensor *arguments,
                               const int64_t *bytes, dcg_error *error) {
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        if (bytes[i] > 0) {
            TRY(check_address(&graph->parameter_infos[i], &arguments[i], error));
        }
    }
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        if (parameter_is_written(&graph->signature.parameters.items[i])) {
            TRY(check_apart(graph, arguments, bytes, i, error));
        }
    }
    return DCG_OK;
}

static dcg_status find_host_functions(Binding *binding, dcg_error *error) {
    const dcg_graph *graph = binding->graph;
    for (size_t i = 0; i < graph->plan.externs.count; i++) {
        const char *name = string_at(&graph->plan, graph->plan.externs.items[i].name);
        if (!dcgrt_find_host_function(graph->module->context, name, &binding->host_functions[i])) {
            return FAIL(error, DCG_ERROR_HOST,
                        "graph '%s' calls the extern kernel '%s', but no host function is "
                        "registered under that name",
                        graph->info.name, name);
        }
    }
    return DCG_OK;
}

static dcg_status bind_and_execute(Binding *binding, const dcg_tensor *arguments,
                                   dcg_error *error) {
    const dcg_graph *graph = binding->graph;
    TRY(dcgrt_bind_inputs(graph, arguments, &binding->shapes, error));
    TRY(dcgrt_check_results(graph, arguments, &binding->shapes, error));
    TRY(check_memory(graph, arguments, binding->shapes.parameter_bytes, error));
    TRY(find_host_functions(binding, error));
    if (binding->shapes.stage < STAGE_LAID_OUT) {
        TRY(dcgrt_lay_out(binding, error));
    }
    for (size_t i = 0; i < graph->plan.buffers.count; i++) {
        const BufferRecord *buffer = &graph->plan.buffers.items[i];
        if (buffer->kind == DCGX_BUFFER_PARAMETER) {
            binding->addresses[i] = argument_address(&arguments[buffer->source]);
        }
    }
    return dcgrt_execute(binding, error);
}

dcg_status dcg_run(const dcg_graph *graph, const dcg_tensor *arguments, size_t count,
                   dcg_error *error) {
    TRY(dcgrt_check_count(graph, arguments, count, error));
    if (!graph->idle) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "graph '%s' cannot run: its module was loaded without a context",
                    graph->info.name);
    }
    Binding *binding = dcgrt_take_binding(graph);
    if (!binding) {
        return FAIL_FOR_MEMORY(error);
    }
    dcg_status status = bind_and_execute(binding, arguments, error);
    dcgrt_return_binding(binding);
    return status;
}
