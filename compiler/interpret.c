// The reference interpreter, behind the public API's tensors and host functions.
#include "compiler/job.h"
#include "compiler/signature.h"
#include "ir/interpreter/interpreter.h"

#include <string.h>

typedef struct {
    dcg_tensor *arguments;
    size_t count;
} Request;

static dcg_tensor public_tensor(const TensorValue *value) {
    dcg_tensor tensor = {
        .type = public_type(value->type), .rank = value->rank, .data = value->data};
    memcpy(tensor.shape, value->shape, sizeof tensor.shape);
    return tensor;
}

static TensorValue internal_value(dcg_tensor *tensor) {
    TensorValue value = {.type = internal_type(tensor->type), .rank = tensor->rank};
    memcpy(value.shape, tensor->shape, sizeof value.shape);
    value.data = tensor->storage == DCG_STORAGE_VALUE ? &tensor->value : tensor->data;
    return value;
}

static const HostFunction *find_host_function(const Job *job, const char *name) {
    const HostFunction *latest = NULL;
    FOR_EACH (host, job->options->host_functions) {
        latest = strcmp(host->name, name) == 0 ? host : latest;
    }
    return latest;
}

static const char *call_host_function(void *context, const char *name, const TensorValue *arguments,
                                      int count) {
    const Job *job = context;
    const HostFunction *host = find_host_function(job, name);
    if (!host) {
        return "no host function is registered under that name";
    }
    dcg_tensor *tensors = NEW_ARRAY(job->ir.arena, dcg_tensor, count);
    for (int i = 0; i < count; i++) {
        tensors[i] = public_tensor(&arguments[i]);
    }
    dcg_error error = {.message = "the host function gave no reason"};
    if (host->function(host->user_data, tensors, (size_t)count, &error) == 0) {
        return NULL;
    }
    return arena_string(job->ir.arena, error.message, strnlen(error.message, DCG_MESSAGE_SIZE));
}

static bool has_elements(const dcg_tensor *tensor) {
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] == 0) {
            return false;
        }
    }
    return true;
}

// What the interpreter takes on trust. It checks types and shapes itself.
static const char *find_fault(const Parameter *parameter, const dcg_tensor *tensor) {
    if (tensor->type < DCG_BOOL || tensor->type > DCG_F64 || tensor->rank < 0 ||
        tensor->rank > DCG_MAX_RANK) {
        return "has no valid type and rank";
    }
    if (tensor->storage == DCG_STORAGE_HOST) {
        return !tensor->data && has_elements(tensor) ? "has no data" : NULL;
    }
    if (tensor->storage != DCG_STORAGE_VALUE) {
        return "must be in the host's memory, not in a buffer";
    }
    bool is_written = parameter->kind == PARAMETER_INOUT || parameter->kind == PARAMETER_RESULT;
    return is_written || tensor->rank != 0 ? "must be in memory" : NULL;
}

static bool is_left_to_us(const Parameter *parameter, const dcg_tensor *tensor) {
    return parameter->kind == PARAMETER_RESULT && !tensor->data;
}

static TensorValue *take_arguments(Job *job, const Graph *graph, const Request *request) {
    if (!request->arguments && request->count > 0) {
        diagnose_error(job->diagnostics, (Origin){0},
                       "dcg_interpret was given a null list of arguments");
        return NULL;
    }
    if (request->count != (size_t)graph->parameters.count) {
        diagnose_error(job->diagnostics, (Origin){0},
                       "graph '%s' takes %d arguments, results included, not %zu", graph->name,
                       graph->parameters.count, request->count);
        return NULL;
    }
    TensorValue *values = NEW_ARRAY(job->ir.arena, TensorValue, request->count);
    for (size_t i = 0; i < request->count; i++) {
        const Parameter *parameter = &graph->parameters.items[i];
        if (is_left_to_us(parameter, &request->arguments[i])) {
            continue;
        }
        const char *fault = find_fault(parameter, &request->arguments[i]);
        if (fault) {
            diagnose_error(job->diagnostics, (Origin){0}, "the argument for '%s' %s",
                           parameter->name, fault);
            return NULL;
        }
        values[i] = internal_value(&request->arguments[i]);
    }
    return values;
}

static void *allocate_elements(Arena *arena, const TensorValue *value) {
    size_t count = 1;
    for (int axis = 0; axis < value->rank; axis++) {
        if (__builtin_mul_overflow(count, (size_t)value->shape[axis], &count)) {
            count = SIZE_MAX; // more than the arena gives, unless a later size is 0
        }
    }
    return arena_allocate(arena, count, (size_t)type_bytes(value->type));
}

static bool allocate_results(Job *job, const Graph *graph, const Request *request,
                             TensorValue *values) {
    TensorValue *inferred = arena_copy(job->ir.arena, values, request->count * sizeof *values);
    if (!interpret_shapes(&job->ir, graph, inferred, job->diagnostics)) {
        return false;
    }
    for (size_t i = 0; i < request->count; i++) {
        if (is_left_to_us(&graph->parameters.items[i], &request->arguments[i])) {
            values[i] = inferred[i];
            values[i].data = allocate_elements(job->ir.arena, &values[i]);
        }
    }
    return true;
}

static dcg_status interpret(Job *job) {
    if (!translate_graphs(job)) {
        return DCG_ERROR_SOURCE;
    }
    if (job->program.count > 1) {
        diagnose_error(job->diagnostics, (Origin){0}, "'%s' has %d graphs; name the one to run",
                       job->source->path, job->program.count);
        return DCG_ERROR_OPTION;
    }
    const Graph *graph = job->program.items[0];
    const Request *request = job->request;
    TensorValue *values = take_arguments(job, graph, request);
    ExternKernels externs = {call_host_function, job};
    if (!values || !allocate_results(job, graph, request, values) ||
        !interpret_graph(&job->ir, graph, values, externs, job->diagnostics)) {
        return DCG_ERROR_ARGUMENT;
    }
    for (size_t i = 0; i < request->count; i++) {
        if (is_left_to_us(&graph->parameters.items[i], &request->arguments[i])) {
            request->arguments[i] = public_tensor(&values[i]);
        }
    }
    return DCG_OK;
}

dcg_status dcg_interpret(const dcg_source *source, const dcg_compiler_options *options,
                         dcg_tensor *arguments, size_t count, dcg_output **output) {
    return run_job(interpret, source, options, &(Request){arguments, count}, output);
}
