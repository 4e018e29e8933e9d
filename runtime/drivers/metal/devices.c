// Finding Metal's devices, and asking each what it can do.
#include "runtime/drivers/metal/metal.h"

#include "runtime/error.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
    Platform platform;
    const Allocator *allocator;
    Framework metal;
} MetalPlatform;

// Best first. Metal says no to a number that is newer than itself.
static const struct {
    char name[8];
    int64_t number;
} FAMILIES[KNOWN_FAMILY_COUNT] = {
    {"apple10", 1010}, {"apple9", 1009},  {"apple8", 1008}, {"apple7", 1007}, {"apple6", 1006},
    {"apple5", 1005},  {"apple4", 1004},  {"apple3", 1003}, {"apple2", 1002}, {"apple1", 1001},
    {"mac2", 2002},    {"mac1", 2001},    {"metal4", 5002}, {"metal3", 5001}, {"common3", 3003},
    {"common2", 3002}, {"common1", 3001},
};

enum {
    APPLE_SUBGROUP_THREADS = 32,
    QUAD_THREADS = 4, // the least that any other GPU has
};

// ---- One device

static bool supports(const Gpu *gpu, int64_t family) {
    return SEND(gpu->metal, gpu->object, supports_family, family);
}

static void list_families(Gpu *gpu) {
    int count = 0;
    for (int i = 0; i < KNOWN_FAMILY_COUNT; i++) {
        if (supports(gpu, FAMILIES[i].number)) {
            gpu->families[count++] = FAMILIES[i].name;
        }
    }
}

// Matrix operations of a SIMD group came with Apple's seventh family, and its reductions with the
// Mac's second.
static const char *feature_tier(const Gpu *gpu) {
    if (supports(gpu, GPU_FAMILY_APPLE_7)) {
        return "tier2";
    }
    return supports(gpu, GPU_FAMILY_MAC_2) ? "tier1" : "basic";
}

static const char *location_name(uint64_t location) {
    static const char NAMES[][12] = {"built_in", "slot", "external"};
    return location < sizeof NAMES / sizeof *NAMES ? NAMES[location] : "unspecified";
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// For what only some of Apple's systems say of a device.
#define ASK_IF_KNOWN(gpu, message)                                                                 \
    (RESPONDS((gpu)->metal, (gpu)->object, message)                                                \
         ? (int64_t)SEND((gpu)->metal, (gpu)->object, message)                                     \
         : -1)

static dcg_device_info describe(const Gpu *gpu) {
    const Framework *metal = gpu->metal;
    Extents group = SEND(metal, gpu->object, max_group_extents);
    return (dcg_device_info){
        .backend = "metal",
        .device_name = gpu->name,
        .gpu_family = gpu->families[0] ? gpu->families[0] : "unknown",
        .supported_families = gpu->families,
        .feature_tier = feature_tier(gpu),
        .has_unified_memory = SEND(metal, gpu->object, has_unified_memory) != 0,
        .is_low_power = (int32_t)ASK_IF_KNOWN(gpu, is_low_power),
        .is_removable = (int32_t)ASK_IF_KNOWN(gpu, is_removable),
        .location = location_name((uint64_t)ASK_IF_KNOWN(gpu, location)),
        .location_number = ASK_IF_KNOWN(gpu, location_number),
        .max_buffer_length = (int64_t)SEND(metal, gpu->object, max_buffer_length),
        .max_threadgroup_size = (int64_t)larger(group.width, larger(group.height, group.depth)),
        // Metal has no total for a device, but a group may have all of its threads in one row.
        .max_threads_per_threadgroup = (int64_t)group.width,
        .recommended_max_working_set_size = (int64_t)SEND(metal, gpu->object, working_set_bytes),
        .registry_id = (int64_t)SEND(metal, gpu->object, registry_id),
    };
}

// The platform has room for it.
static dcg_status add_device(MetalPlatform *platform, Object *object, Object *queue,
                             dcg_error *error) {
    const Framework *metal = &platform->metal;
    const char *name = SEND(metal, SEND(metal, object, name), text);
    name = name ? name : "Metal device";
    size_t name_size = strlen(name) + 1;
    Gpu *gpu = dcgrt_allocate(platform->allocator, 1, sizeof *gpu + name_size);
    if (!gpu) {
        return FAIL_FOR_MEMORY(error);
    }
    gpu->name = memcpy(gpu + 1, name, name_size);
    gpu->metal = metal;
    gpu->object = SEND(metal, object, retain);
    gpu->given_queue = queue;
    list_families(gpu);
    bool is_apple = supports(gpu, GPU_FAMILY_APPLE_7);
    dcg_device_info info = describe(gpu);
    gpu->device = (Device){
        .driver = &dcgrt_metal_driver,
        .info = info,
        // Metal counts a grid's threads in 32 bits, and drops those beyond without a word.
        .max_groups = UINT32_MAX / info.max_threads_per_threadgroup,
        .max_shared_bytes = (int64_t)SEND(metal, object, max_shared_bytes),
        .subgroup_threads = is_apple ? APPLE_SUBGROUP_THREADS : QUAD_THREADS,
        .features = is_apple ? DCGX_NEEDS_F32_ATOMICS | DCGX_NEEDS_SHUFFLES : 0,
    };
    platform->platform.devices[platform->platform.device_count++] = &gpu->device;
    return DCG_OK;
}

// ---- All of them

static dcg_status make_room(MetalPlatform *platform, uint64_t device_count, dcg_error *error) {
    platform->platform = (Platform){
        .devices = (Device **)dcgrt_allocate(platform->allocator, device_count, sizeof(Device *))};
    return platform->platform.devices ? DCG_OK : FAIL_FOR_MEMORY(error);
}

static dcg_status add_only_device(MetalPlatform *platform, Object *object, Object *queue,
                                  dcg_error *error) {
    TRY(make_room(platform, 1, error));
    return add_device(platform, object, queue, error);
}

static dcg_status add_queues_device(MetalPlatform *platform, Object *queue, dcg_error *error) {
    const Framework *metal = &platform->metal;
    if (!RESPONDS(metal, queue, command_buffer)) {
        return FAIL(error, DCG_ERROR_ARGUMENT, "the queue is not an MTLCommandQueue");
    }
    return add_only_device(platform, SEND(metal, queue, device), queue, error);
}

// A program with no windows gets a default device only once Core Graphics is loaded. That is never
// unloaded, and if it is missing there is simply no device.
static dcg_status add_default_device(MetalPlatform *platform, dcg_error *error) {
    dlopen("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics", RTLD_LAZY);
    Object *object = platform->metal.functions.MTLCreateSystemDefaultDevice();
    if (!object) {
        return FAIL(error, DCG_ERROR_DEVICE, "Metal finds no device");
    }
    dcg_status status = add_only_device(platform, object, NULL, error);
    SEND(&platform->metal, object, release);
    return status;
}

// The list can be empty in a virtual machine that has a device all the same.
static dcg_status add_all_devices(MetalPlatform *platform, dcg_error *error) {
    const Framework *metal = &platform->metal;
    Object *list = metal->functions.MTLCopyAllDevices();
    uint64_t count = SEND(metal, list, count);
    dcg_status status =
        count ? make_room(platform, count, error) : add_default_device(platform, error);
    for (uint64_t i = 0; i < count && status == DCG_OK; i++) {
        status = add_device(platform, SEND(metal, list, item, i), NULL, error);
    }
    SEND(metal, list, release);
    return status;
}

void dcgrt_metal_disconnect(Platform *platform) {
    Framework *metal = &((MetalPlatform *)platform)->metal;
    for (int i = 0; i < platform->device_count; i++) {
        Gpu *gpu = (Gpu *)platform->devices[i];
        release_object(metal, gpu->object);
        dcgrt_free(gpu);
    }
    dcgrt_metal_close_framework(metal);
    dcgrt_free((void *)platform->devices);
    dcgrt_free(platform);
}

dcg_status dcgrt_metal_connect(const dcg_options *options, const dcg_native_queue *queue,
                               Platform **platform, dcg_error *error) {
    MetalPlatform *made = dcgrt_allocate(&options->allocator, 1, sizeof *made);
    if (!made) {
        return FAIL_FOR_MEMORY(error);
    }
    made->allocator = &options->allocator;
    dcg_status status = dcgrt_metal_open_framework(&made->metal, error);
    if (status == DCG_OK) {
        void *pool = begin_pool(&made->metal);
        status =
            queue ? add_queues_device(made, queue->queue, error) : add_all_devices(made, error);
        end_pool(&made->metal, pool);
    }
    if (status == DCG_OK) {
        *platform = &made->platform;
    } else {
        dcgrt_metal_disconnect(&made->platform);
    }
    return status;
}
