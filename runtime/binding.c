// Making bindings, and keeping them between runs.
#include "runtime/binding.h"

#include <stdlib.h>

static void destroy_binding(Binding *binding) {
    Device *device = binding->graph->module->device;
    if (binding->memory) {
        device->driver->release(device, binding->memory);
    }
    dcgrt_destroy_shapes(&binding->shapes);
    free(binding->addresses);
    free(binding->holding);
    free(binding->buffer_bytes);
    free(binding->launches);
    free(binding->operand_addresses);
    free(binding->operand_sizes);
    free(binding->host_functions);
    free(binding->host_arguments);
    free(binding->held_before_loop);
    free(binding);
}

// The spare item keeps an empty array from looking like a failure.
#define ALLOCATE(array, count) ((array) = calloc((count) + 1, sizeof *(array)))

static bool allocate_arrays(Binding *binding, const Records *plan) {
    return ALLOCATE(binding->addresses, plan->buffers.count) &&
           ALLOCATE(binding->holding, plan->buffers.count) &&
           ALLOCATE(binding->buffer_bytes, plan->buffers.count) &&
           ALLOCATE(binding->launches, plan->dispatches.count) &&
           ALLOCATE(binding->operand_addresses, plan->operands.count) &&
           ALLOCATE(binding->operand_sizes, plan->operands.count) &&
           ALLOCATE(binding->host_functions, plan->externs.count) &&
           ALLOCATE(binding->host_arguments, plan->host_arguments.count) &&
           ALLOCATE(binding->held_before_loop, plan->swaps.count);
}

static Binding *create_binding(const dcg_graph *graph) {
    Binding *binding = calloc(1, sizeof *binding);
    if (!binding) {
        return NULL;
    }
    binding->graph = graph;
    if (!dcgrt_create_shapes(graph, &binding->shapes) || !allocate_arrays(binding, &graph->plan)) {
        destroy_binding(binding);
        return NULL;
    }
    return binding;
}

Binding *dcgrt_take_binding(const dcg_graph *graph) {
    IdleBindings *idle = graph->idle;
    pthread_mutex_lock(&idle->lock);
    Binding *binding = idle->first;
    if (binding) {
        idle->first = binding->next_idle;
    }
    pthread_mutex_unlock(&idle->lock);
    return binding ? binding : create_binding(graph);
}

void dcgrt_return_binding(Binding *binding) {
    IdleBindings *idle = binding->graph->idle;
    pthread_mutex_lock(&idle->lock);
    binding->next_idle = idle->first;
    idle->first = binding;
    pthread_mutex_unlock(&idle->lock);
}

void dcgrt_destroy_bindings(const dcg_graph *graph) {
    IdleBindings *idle = graph->idle;
    while (idle->first) {
        Binding *binding = idle->first;
        idle->first = binding->next_idle;
        destroy_binding(binding);
    }
}
