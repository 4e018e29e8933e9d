// Opening a device: its queue, its functions, and what all of its pipelines share.
#include "runtime/drivers/vulkan/vulkan.h"

// The application's family must be able to compute. Otherwise the first that can is taken.
static dcg_status choose_queue_family(Gpu *gpu, dcg_error *error) {
    uint32_t count = 0;
    gpu->instance->vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, NULL);
    VkQueueFamilyProperties *families =
        dcgrt_allocate(gpu->device.allocator, count, sizeof *families);
    if (!families) {
        return FAIL_FOR_MEMORY(error);
    }
    gpu->instance->vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    uint32_t family = gpu->is_borrowed ? gpu->queue_family : 0;
    while (family < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) {
        family++;
    }
    dcgrt_free(families);
    if (gpu->is_borrowed && (family >= count || family != gpu->queue_family)) {
        return FAIL(error, DCG_ERROR_ARGUMENT, "%s has no queue family %u that can compute",
                    gpu->properties.deviceName, gpu->queue_family);
    }
    if (family >= count) {
        return FAIL(error, DCG_ERROR_DEVICE, "%s has no queue that can compute",
                    gpu->properties.deviceName);
    }
    gpu->queue_family = family;
    return DCG_OK;
}

static void request_features(const Device *device, Features *features) {
    bool has_atomics = device->features & DCGX_NEEDS_F32_ATOMICS;
    dcgrt_vulkan_chain_features(features, has_atomics);
#define REQUEST(record, name) features->record.name = true;
    REQUIRED_FEATURES(REQUEST)
#undef REQUEST
    features->core.features.shaderFloat64 = (device->features & DCGX_NEEDS_F64) != 0;
    features->atomics.shaderBufferFloat32AtomicAdd = has_atomics;
    features->atomics.shaderSharedFloat32AtomicAdd = has_atomics;
}

static dcg_status create_device(Gpu *gpu, dcg_error *error) {
    Features features;
    request_features(&gpu->device, &features);
    const float priority = 1;
    const char *extension = FLOAT_ATOMICS_EXTENSION;
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    VkDeviceCreateInfo recipe = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features.core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = gpu->device.features & DCGX_NEEDS_F32_ATOMICS ? 1 : 0,
        .ppEnabledExtensionNames = &extension,
    };
    return check(gpu->instance->vkCreateDevice(gpu->physical, &recipe, NULL, &gpu->handle),
                 "open the device", error);
}

static void destroy_device(Gpu *gpu) {
    if (!gpu->is_borrowed) {
        gpu->instance->vkDestroyDevice(gpu->handle, NULL);
    }
}

static void *find_in_device(void *scope, const char *name) {
    const Gpu *gpu = scope;
    return (void *)gpu->instance->vkGetDeviceProcAddr(gpu->handle, name);
}

// The cache lets a kernel that another module has, or had, skip the driver's compiler.
static VkResult create_layout_and_cache(Gpu *gpu) {
    VkPushConstantRange words = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 DCGX_VULKAN_DIRECT_WORDS * sizeof(uint64_t)};
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &words,
    };
    VkPipelineCacheCreateInfo cache = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    VkResult result = gpu->call.vkCreatePipelineLayout(gpu->handle, &layout, NULL, &gpu->layout);
    if (result != VK_SUCCESS) {
        return result;
    }
    result = gpu->call.vkCreatePipelineCache(gpu->handle, &cache, NULL, &gpu->pipeline_cache);
    if (result != VK_SUCCESS) {
        gpu->call.vkDestroyPipelineLayout(gpu->handle, gpu->layout, NULL);
    }
    return result;
}

static dcg_status equip(Gpu *gpu, dcg_error *error) {
    TRY(dcgrt_find_functions(find_in_device, gpu, VULKAN_DEVICE_FUNCTIONS(AS_FUNCTION_NAME),
                             &gpu->call, "Vulkan", error));
    TRY(check(create_layout_and_cache(gpu), "prepare for pipelines", error));
    if (!gpu->is_borrowed) {
        gpu->call.vkGetDeviceQueue(gpu->handle, gpu->queue_family, 0, &gpu->queue);
    }
    pthread_mutex_init(&gpu->queue_lock, NULL);
    return DCG_OK;
}

dcg_status dcgrt_vulkan_open(Device *device, dcg_error *error) {
    Gpu *gpu = (Gpu *)device;
    if (gpu->missing_feature) {
        return FAIL(error, DCG_ERROR_DEVICE, "%s (vulkan:%d) lacks %s, which kernels need",
                    device->info.device_name, device->info.index, gpu->missing_feature);
    }
    TRY(choose_queue_family(gpu, error));
    if (!gpu->is_borrowed) {
        TRY(create_device(gpu, error));
    }
    dcg_status status = equip(gpu, error);
    if (status != DCG_OK) {
        destroy_device(gpu);
    }
    return status;
}

void dcgrt_vulkan_close(Device *device) {
    Gpu *gpu = (Gpu *)device;
    pthread_mutex_destroy(&gpu->queue_lock);
    gpu->call.vkDestroyPipelineCache(gpu->handle, gpu->pipeline_cache, NULL);
    gpu->call.vkDestroyPipelineLayout(gpu->handle, gpu->layout, NULL);
    destroy_device(gpu);
}
