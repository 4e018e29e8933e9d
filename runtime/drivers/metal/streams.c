// A batch as one command buffer with one concurrent encoder. Metal orders command buffers by the
// buffers that they use, and within the encoder only the barriers order anything.
//
// A command buffer cannot be committed twice, so there are no recordings: each run encodes anew.
#include "runtime/drivers/metal/metal.h"

#include "runtime/error.h"

struct Stream {
    const Gpu *gpu;
    Object *in_flight; // a command buffer, retained from `submit` to `wait`
};

dcg_status dcgrt_metal_create_stream(Device *device, Stream **stream, dcg_error *error) {
    *stream = dcgrt_allocate(device->allocator, 1, sizeof **stream);
    if (!*stream) {
        return FAIL_FOR_MEMORY(error);
    }
    **stream = (Stream){.gpu = (Gpu *)device};
    return DCG_OK;
}

void dcgrt_metal_destroy_stream(Stream *stream) {
    dcgrt_free(stream);
}

bool dcgrt_metal_takes_table(const KernelRecord *kernel) {
    return kernel->buffer_count > DCGX_METAL_DIRECT_BUFFERS;
}

static void bind_region(const Framework *metal, Object *encoder, const Region *region,
                        uint64_t slot) {
    SEND(metal, encoder, set_buffer, region->memory->handle, region_offset(region), slot);
}

// Metal cannot see which buffers a table's addresses are in, and has to be told.
static void bind_buffers(const Framework *metal, Object *encoder, const Launch *launch) {
    bool has_table = dcgrt_metal_takes_table(launch->kernel);
    if (has_table) {
        bind_region(metal, encoder, &launch->table, 0);
    }
    for (uint32_t i = 0; i < launch->kernel->buffer_count; i++) {
        const Region *region = &launch->buffers[i];
        if (has_table) {
            SEND(metal, encoder, use_resource, region->memory->handle, USAGE_READ_AND_WRITE);
        } else {
            bind_region(metal, encoder, region, i);
        }
    }
}

static void encode_kernel(const Framework *metal, Object *encoder, const Batch *batch,
                          const Launch *launch) {
    const KernelRecord *kernel = launch->kernel;
    Object *const *pipelines = (Object *const *)batch->program->loaded;
    SEND(metal, encoder, set_pipeline, pipelines[kernel - batch->program->kernels]);
    bind_buffers(metal, encoder, launch);
    if (kernel->size_count > 0) {
        SEND(metal, encoder, set_bytes, launch->words + kernel->buffer_count,
             kernel->size_count * sizeof *launch->words, DCGX_METAL_SIZES_SLOT);
    }
    if (kernel->can_fail) {
        bind_region(metal, encoder, &batch->status, DCGX_METAL_STATUS_SLOT);
    }
    SEND(metal, encoder, dispatch, (Extents){(uint64_t)launch->task_count, 1, 1},
         (Extents){kernel->group_threads, 1, 1});
}

static dcg_status commit_batch(Stream *stream, const Batch *batch, dcg_error *error) {
    const Gpu *gpu = stream->gpu;
    const Framework *metal = gpu->metal;
    Object *commands = SEND(metal, gpu->queue, command_buffer);
    Object *encoder = SEND(metal, commands, encoder, DISPATCH_CONCURRENT);
    if (!encoder) {
        return FAIL(error, DCG_ERROR_DEVICE, "%s gives no command buffer", gpu->name);
    }
    for (uint32_t i = 0; i < batch->launch_count; i++) {
        const Launch *launch = &batch->launches[i];
        if (launch->follows_barrier) {
            SEND(metal, encoder, barrier, BARRIER_SCOPE_BUFFERS);
        }
        if (launch->kernel) {
            encode_kernel(metal, encoder, batch, launch);
        } else {
            dcgrt_metal_encode_copy(gpu, encoder, &launch->buffers[0], &launch->buffers[1]);
        }
    }
    SEND(metal, encoder, end_encoding);
    SEND(metal, commands, commit);
    stream->in_flight = SEND(metal, commands, retain);
    return DCG_OK;
}

dcg_status dcgrt_metal_submit(Stream *stream, const Batch *batch, Recording *recording,
                              dcg_error *error) {
    (void)recording;
    void *pool = begin_pool(stream->gpu->metal);
    dcg_status status = commit_batch(stream, batch, error);
    end_pool(stream->gpu->metal, pool);
    return status;
}

// Buffers get their pages only when they are first used, so this is where memory runs out.
static dcg_status explain_failure(const Gpu *gpu, Object *commands, dcg_error *error) {
    Object *failure = SEND(gpu->metal, commands, error);
    const char *cause = dcgrt_metal_cause(gpu->metal, failure);
    if (SEND(gpu->metal, failure, code) == COMMANDS_OUT_OF_MEMORY) {
        return FAIL(error, DCG_ERROR_MEMORY, "%s is out of memory: %s", gpu->name, cause);
    }
    return FAIL(error, DCG_ERROR_DEVICE, "%s failed during a run: %s", gpu->name, cause);
}

// The only status after that one is of a failure.
bool dcgrt_metal_has_ended(Stream *stream, int64_t nap_ns) {
    const Framework *metal = stream->gpu->metal;
    void *pool = begin_pool(metal);
    bool has_ended = SEND(metal, stream->in_flight, status) >= COMMANDS_COMPLETED;
    end_pool(metal, pool);
    dcgrt_nap(has_ended ? 0 : nap_ns);
    return has_ended;
}

dcg_status dcgrt_metal_wait(Stream *stream, dcg_error *error) {
    const Framework *metal = stream->gpu->metal;
    Object *commands = stream->in_flight;
    stream->in_flight = NULL;
    void *pool = begin_pool(metal);
    SEND(metal, commands, wait);
    dcg_status status = SEND(metal, commands, status) == COMMANDS_COMPLETED
                            ? DCG_OK
                            : explain_failure(stream->gpu, commands, error);
    SEND(metal, commands, release);
    end_pool(metal, pool);
    return status;
}
