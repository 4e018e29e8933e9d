// Getting the host's arguments to a GPU and back.
//
// They lie side by side in mapped memory: inputs, inouts, and then results. Unless kernels use
// them there, the device's own holds the same again, so that each direction is one range.
#include "runtime/binding.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/observe/events.h"
#include "runtime/prefetch/upload.h"

#include <string.h>

// Gives the parameter that a buffer is, if the caller has it on the host.
static const dcg_tensor *host_argument(const BufferRecord *buffer, const dcg_tensor *arguments) {
    bool is_on_host = buffer->kind == DCGX_BUFFER_PARAMETER &&
                      arguments[buffer->source].storage != DCG_STORAGE_BUFFER;
    return is_on_host ? &arguments[buffer->source] : NULL;
}

static dcg_parameter_kind kind_of(const Records *plan, const BufferRecord *buffer) {
    dcg_parameter_kind kind = plan->parameters.items[buffer->source].kind;
    return kind == DCG_PARAMETER_DIM ? DCG_PARAMETER_IN : kind;
}

// Gives the arguments of a kind their offsets, from `*end` on. A sum that overflows stays too
// large.
static void place_arguments(Binding *binding, const dcg_tensor *arguments, dcg_parameter_kind kind,
                            uint64_t *end) {
    const Records *plan = &binding->graph->plan;
    for (size_t i = 0; i < plan->buffers.count; i++) {
        const BufferRecord *buffer = &plan->buffers.items[i];
        if (host_argument(buffer, arguments) && kind_of(plan, buffer) == kind) {
            binding->staging.offsets[i] = *end;
            if (__builtin_add_overflow(*end, aligned_bytes(binding->buffer_bytes[i]), end)) {
                *end = UINT64_MAX;
            }
        }
    }
}

static dcg_status make_room(Binding *binding, const dcg_tensor *arguments, dcg_error *error) {
    Staging *staging = &binding->staging;
    DeviceState *state = binding->graph->module->device;
    uint64_t end = 0;
    place_arguments(binding, arguments, DCG_PARAMETER_IN, &end);
    staging->written_start = end;
    place_arguments(binding, arguments, DCG_PARAMETER_INOUT, &end);
    staging->read_end = end;
    place_arguments(binding, arguments, DCG_PARAMETER_RESULT, &end);
    staging->written_end = end;
    TRY(dcgrt_reserve(state, MEMORY_MAPPED, end, "the arguments", &staging->mapped, error));
    if (dcgrt_uses_arguments_in_place(state)) {
        return DCG_OK;
    }
    return dcgrt_reserve(state, MEMORY_DEVICE, end, "the arguments", &staging->resident, error);
}

// Where the kernels find them.
static const Memory *home_of(const Staging *staging) {
    return staging->resident.bytes ? &staging->resident : &staging->mapped;
}

// Gives the arguments of a kind their regions, and stages those that are read.
static dcg_status stage_arguments(Binding *binding, const dcg_tensor *arguments,
                                  dcg_parameter_kind kind, Upload *upload, dcg_error *error) {
    const Records *plan = &binding->graph->plan;
    for (size_t i = 0; i < plan->buffers.count; i++) {
        const BufferRecord *buffer = &plan->buffers.items[i];
        const dcg_tensor *argument = host_argument(buffer, arguments);
        if (!argument || kind_of(plan, buffer) != kind) {
            continue;
        }
        uint64_t offset = binding->staging.offsets[i];
        uint64_t bytes = binding->buffer_bytes[i];
        binding->regions[i] = region_of(upload->home, offset, bytes);
        if (kind != DCG_PARAMETER_RESULT) {
            TRY(dcgrt_stage(upload, offset, argument_address(argument), bytes, error));
        }
    }
    return DCG_OK;
}

dcg_status dcgrt_stage_in(Binding *binding, const dcg_tensor *arguments, dcg_error *error) {
    TRY(make_room(binding, arguments, error));
    int64_t start_ns = dcgrt_begin_event(binding->graph->module->context, DCG_EVENT_TRANSFER);
    const Staging *staging = &binding->staging;
    Upload upload = {binding->queue, &staging->mapped, home_of(staging),
                     .bytes = staging->read_end};
    for (dcg_parameter_kind kind = DCG_PARAMETER_IN; kind <= DCG_PARAMETER_RESULT; kind++) {
        TRY(stage_arguments(binding, arguments, kind, &upload, error));
    }
    TRY(dcgrt_end_upload(&upload, error));
    return dcgrt_end_queued_transfer(binding->queue, start_ns, true, staging->read_end, error);
}

dcg_status dcgrt_stage_out(Binding *binding, const dcg_tensor *arguments, dcg_error *error) {
    const Records *plan = &binding->graph->plan;
    const Staging *staging = &binding->staging;
    uint64_t start = staging->written_start;
    uint64_t length = staging->written_end - start;
    int64_t start_ns = dcgrt_begin_event(binding->graph->module->context, DCG_EVENT_TRANSFER);
    TRY(dcgrt_queue_copy(binding->queue, region_of(&staging->mapped, start, length),
                         region_of(home_of(staging), start, length), error));
    TRY(dcgrt_finish(binding->queue, error));
    for (size_t i = 0; i < plan->buffers.count; i++) {
        const BufferRecord *buffer = &plan->buffers.items[i];
        const dcg_tensor *argument = host_argument(buffer, arguments);
        size_t bytes = (size_t)binding->buffer_bytes[i];
        if (argument && bytes > 0 && kind_of(plan, buffer) != DCG_PARAMETER_IN) {
            memcpy(argument->data, staging->mapped.mapped + staging->offsets[i], bytes);
        }
    }
    dcgrt_end_transfer(binding->graph->module->context, start_ns, false, length);
    return DCG_OK;
}
