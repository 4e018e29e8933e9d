// dcg_run: checks the caller's memory, binds the arguments and executes the plan.
#include "runtime/binding.h"
#include "runtime/buffer.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/observe/cross_check.h"
#include "runtime/observe/runs.h"
#include "runtime/prefetch/prefetch.h"

#include <inttypes.h>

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

static dcg_status check_buffer(const dcg_graph *graph, const char *name, const dcg_tensor *argument,
                               int64_t bytes, dcg_error *error) {
    const dcg_buffer *buffer = argument->buffer;
    if (!buffer) {
        return FAIL(error, DCG_ERROR_ARGUMENT, "argument '%s' has a null buffer", name);
    }
    if (buffer->device != graph->module->device) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "argument '%s' is in a buffer of another device or context than the module's",
                    name);
    }
    if (argument->offset % DCG_BUFFER_ALIGNMENT != 0) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "argument '%s' is misaligned: its offset, %" PRIu64 ", is no multiple of %d",
                    name, argument->offset, DCG_BUFFER_ALIGNMENT);
    }
    if (!buffer_holds(buffer, argument->offset, (uint64_t)bytes)) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "argument '%s' needs %" PRId64 " bytes at offset %" PRIu64
                    ", but its buffer has only %" PRIu64,
                    name, bytes, argument->offset, buffer->bytes);
    }
    return DCG_OK;
}

// A GPU's addresses and the host's may be equal by chance.
static bool share_memory(const Binding *binding, const Region *a, const Region *b) {
    return regions_overlap(a, b) &&
           (binding->queue->driver->runs_on_host || !a->memory == !b->memory);
}

static dcg_status check_apart(const Binding *binding, size_t written, dcg_error *error) {
    const dcg_graph *graph = binding->graph;
    for (size_t other = 0; other < graph->info.parameter_count; other++) {
        if (other != written &&
            share_memory(binding, &binding->given[written], &binding->given[other])) {
            return FAIL(error, DCG_ERROR_ARGUMENT,
                        "argument '%s' is written, so it may not overlap argument '%s'",
                        graph->parameter_infos[written].name, graph->parameter_infos[other].name);
        }
    }
    return DCG_OK;
}

// An empty argument may have no memory, so it is given some that is always there.
static dcg_status locate(Binding *binding, size_t index, const dcg_tensor *argument,
                         dcg_error *error) {
    const dcg_parameter_info *parameter = &binding->graph->parameter_infos[index];
    int64_t bytes = binding->shapes.parameter_bytes[index];
    if (argument->storage != DCG_STORAGE_BUFFER) {
        binding->given[index] = host_region(argument_address(argument), bytes);
        return bytes > 0 ? check_address(parameter, argument, error) : DCG_OK;
    }
    if (bytes > 0) {
        TRY(check_buffer(binding->graph, parameter->name, argument, bytes, error));
    }
    const Memory *memory = bytes > 0 ? &argument->buffer->memory : &binding->queue->status;
    binding->given[index] = region_of(memory, argument->offset, bytes);
    return DCG_OK;
}

static dcg_status locate_arguments(Binding *binding, const dcg_tensor *arguments,
                                   dcg_error *error) {
    const dcg_graph *graph = binding->graph;
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        TRY(locate(binding, i, &arguments[i], error));
    }
    for (size_t i = 0; i < graph->info.parameter_count; i++) {
        if (parameter_is_written(&graph->signature.parameters.items[i])) {
            TRY(check_apart(binding, i, error));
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

dcg_status dcgrt_bind_and_execute(Binding *binding, const dcg_tensor *arguments, dcg_error *error) {
    const dcg_graph *graph = binding->graph;
    TRY(dcgrt_bind_arguments(graph, arguments, &binding->shapes, error));
    TRY(locate_arguments(binding, arguments, error));
    TRY(find_host_functions(binding, error));
    if (binding->shapes.stage < STAGE_LAID_OUT) {
        TRY(dcgrt_lay_out(binding, error));
    }
    for (size_t i = 0; i < graph->plan.buffers.count; i++) {
        const BufferRecord *buffer = &graph->plan.buffers.items[i];
        if (buffer->kind == DCGX_BUFFER_PARAMETER) {
            binding->regions[i] = binding->given[buffer->source];
        }
    }
    if (graph->module->context->prefetcher) {
        dcgrt_prefetch_run(graph->module->context->prefetcher, binding);
    }
    dcgrt_set_pace(&binding->tuner, binding->queue, binding->queue->watch->start);
    TRY(graph->module->checker ? dcgrt_execute_and_check(binding, arguments, error)
                               : dcgrt_execute(binding, arguments, error));
    dcgrt_learn_pace(&binding->tuner, binding->queue);
    return DCG_OK;
}

void dcgrt_end_run(Binding *binding, dcg_status status) {
    Watch *watch = binding->queue->watch;
    binding->queue->watch = NULL;
    binding->idle_since = watch->latest;
    if (status == DCG_OK || dcgrt_drain(binding->queue, watch)) {
        dcgrt_return_binding(binding);
    } else {
        dcgrt_hold_overdue(&binding->queue->device->gate, binding);
    }
}

static dcg_status run_with_binding(const dcg_graph *graph, const dcg_tensor *arguments,
                                   const dcg_submission *submission, Watch *watch,
                                   dcg_error *error) {
    Binding *binding = NULL;
    TRY(dcgrt_take_binding(graph, &binding, error));
    binding->submission = submission;
    binding->queue->watch = watch;
    dcg_status status = dcgrt_bind_and_execute(binding, arguments, error);
    dcgrt_end_run(binding, status);
    return status;
}

static dcg_status run_through_gate(const dcg_graph *graph, const dcg_tensor *arguments,
                                   const dcg_submission *submission, Watch *watch,
                                   dcg_error *error) {
    Gate *gate = &graph->module->device->gate;
    TRY(submission ? dcgrt_check_watch(watch) : DCG_OK);
    TRY(dcgrt_enter_gate(gate, watch));
    dcg_status status = run_with_binding(graph, arguments, submission, watch, error);
    dcgrt_leave_gate(gate);
    return status;
}

dcg_status dcgrt_run(const dcg_graph *graph, const dcg_tensor *arguments,
                     const dcg_submission *submission, dcg_error *error) {
    dcg_context *context = graph->module->context;
    int64_t timeout_ms = context->options.execution_timeout_ms;
    int64_t now = dcgrt_now(context);
    Watch watch = {.clock = &context->clock,
                   .timeout_ns = timeout_ms * NS_PER_MS,
                   .start = now,
                   .is_cancelled = submission ? &submission->is_cancelled : NULL,
                   .latest = now};
    dcg_status status = run_through_gate(graph, arguments, submission, &watch, error);
    dcgrt_note_run_end(graph, now, status);
    if (status == DCG_ERROR_TIMEOUT) {
        dcgrt_set_error(error, status,
                        "graph '%s' timed out after %" PRId64
                        " ms; see compute.execution_timeout_ms",
                        graph->info.name, timeout_ms);
    } else if (status == DCG_ERROR_CANCELLED) {
        dcgrt_set_error(error, status, "the run of graph '%s' was cancelled", graph->info.name);
    } else { // a sweep might wait for the very batch that was given up
        dcgrt_sweep_if_due(context, watch.latest);
    }
    return status;
}

dcg_status dcgrt_check_runnable(const dcg_graph *graph, const dcg_tensor *arguments, size_t count,
                                dcg_error *error) {
    TRY(dcgrt_check_count(graph, arguments, count, error));
    if (!graph->idle) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "graph '%s' cannot run: its module was loaded without a context",
                    graph->info.name);
    }
    return DCG_OK;
}

dcg_status dcg_run(const dcg_graph *graph, const dcg_tensor *arguments, size_t count,
                   dcg_error *error) {
    TRY(dcgrt_check_runnable(graph, arguments, count, error));
    return dcgrt_run(graph, arguments, NULL, error);
}
