// The Metal driver: opening a device, its memory, and the table of hooks.
#include "runtime/drivers/metal/metal.h"

#include "runtime/error.h"

// ---- The device

// Metal 3, which came with macOS 13, brings the addresses of buffers and MSL 3.0. Other vendors'
// GPUs have other widths of SIMD group, and stricter rules for the offsets of buffers.
static dcg_status prepare_device(Gpu *gpu, dcg_error *error) {
    const Framework *metal = gpu->metal;
    if (!SEND(metal, gpu->object, supports_family, GPU_FAMILY_APPLE_7)) {
        return FAIL(error, DCG_ERROR_DEVICE, "%s lacks the family apple7, of the M1 and later",
                    gpu->name);
    }
    if (!SEND(metal, gpu->object, supports_family, GPU_FAMILY_METAL_3)) {
        return FAIL(error, DCG_ERROR_DEVICE, "%s lacks Metal 3, which needs macOS 13", gpu->name);
    }
    gpu->queue = gpu->given_queue ? SEND(metal, gpu->given_queue, retain)
                                  : SEND(metal, gpu->object, new_queue);
    if (!gpu->queue) {
        return FAIL(error, DCG_ERROR_DEVICE, "%s gives no command queue", gpu->name);
    }
    return dcgrt_metal_compile_copy(gpu, error);
}

static void close_gpu(Device *device) {
    Gpu *gpu = (Gpu *)device;
    release_object(gpu->metal, gpu->copy_pipeline);
    release_object(gpu->metal, gpu->queue);
    gpu->copy_pipeline = gpu->queue = NULL;
}

static dcg_status open_gpu(Device *device, dcg_error *error) {
    Gpu *gpu = (Gpu *)device;
    void *pool = begin_pool(gpu->metal);
    dcg_status status = prepare_device(gpu, error);
    end_pool(gpu->metal, pool);
    if (status != DCG_OK) {
        close_gpu(device);
    }
    return status;
}

// ---- Memory

static dcg_status allocate_buffer(Device *device, MemoryKind kind, Memory *memory,
                                  dcg_error *error) {
    const Gpu *gpu = (Gpu *)device;
    const Framework *metal = gpu->metal;
    bool is_mapped = kind == MEMORY_MAPPED;
    void *pool = begin_pool(metal);
    Object *buffer = SEND(metal, gpu->object, new_buffer, memory->bytes,
                          is_mapped ? RESOURCE_SHARED : RESOURCE_PRIVATE);
    memory->handle = buffer;
    memory->address = SEND(metal, buffer, address);
    memory->mapped = is_mapped ? SEND(metal, buffer, contents) : NULL;
    end_pool(metal, pool);
    return buffer ? DCG_OK : FAIL_FOR_MEMORY(error);
}

// Gives null, or what is wrong with it. Nothing would order a batch after the application's own
// work on a buffer that Metal does not track.
static const char *find_objection(const Gpu *gpu, Object *buffer, uint64_t bytes) {
    const Framework *metal = gpu->metal;
    if (!RESPONDS(metal, buffer, address)) {
        return "is not an MTLBuffer";
    }
    Object *owner = SEND(metal, buffer, device);
    if ((int64_t)SEND(metal, owner, registry_id) != gpu->device.info.registry_id) {
        return "belongs to another device";
    }
    if (SEND(metal, buffer, length) < bytes) {
        return "is shorter than the length given";
    }
    if (SEND(metal, buffer, hazard_tracking) == HAZARDS_UNTRACKED) {
        return "needs MTLHazardTrackingModeTracked";
    }
    return NULL;
}

static dcg_status wrap_buffer(Device *device, void *handle, Memory *memory, dcg_error *error) {
    const Gpu *gpu = (Gpu *)device;
    void *pool = begin_pool(gpu->metal);
    const char *objection = find_objection(gpu, handle, memory->bytes);
    if (!objection) {
        memory->handle = SEND(gpu->metal, handle, retain);
        memory->address = SEND(gpu->metal, handle, address);
    }
    end_pool(gpu->metal, pool);
    return objection ? FAIL(error, DCG_ERROR_ARGUMENT, "the buffer %s", objection) : DCG_OK;
}

static void release_buffer(Device *device, Memory *memory) {
    release_object(((Gpu *)device)->metal, memory->handle);
}

const Driver dcgrt_metal_driver = {
    .backend = "metal",
    .connect = dcgrt_metal_connect,
    .disconnect = dcgrt_metal_disconnect,
    .open = open_gpu,
    .close = close_gpu,
    .load = dcgrt_metal_load,
    .unload = dcgrt_metal_unload,
    .allocate = allocate_buffer,
    .wrap = wrap_buffer,
    .release = release_buffer,
    .create_stream = dcgrt_metal_create_stream,
    .destroy_stream = dcgrt_metal_destroy_stream,
    .submit = dcgrt_metal_submit,
    .wait = dcgrt_metal_wait,
    .has_ended = dcgrt_metal_has_ended,
    .takes_table = dcgrt_metal_takes_table,
};
