// Loading Vulkan, and finding its devices or the application's one.
#include "runtime/drivers/vulkan/vulkan.h"

#include <dlfcn.h>

typedef struct {
    Platform platform;
    const Allocator *allocator;
    void *library;
    struct {
        VULKAN_LOADER_FUNCTIONS(AS_FUNCTION_POINTER)
    } loader;
    VkInstance instance;
    bool owns_instance;
    InstanceFunctions call;
} Vulkan;

static void *find_in_instance(void *scope, const char *name) {
    const Vulkan *vulkan = scope;
    return (void *)vulkan->loader.vkGetInstanceProcAddr(vulkan->instance, name);
}

static dcg_status create_instance(Vulkan *vulkan, dcg_error *error) {
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pEngineName = "dcg",
        .apiVersion =
            VK_API_VERSION_1_3, // the newest that is asked about; older devices still show
    };
    VkInstanceCreateInfo recipe = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    VkResult result = vulkan->loader.vkCreateInstance(&recipe, NULL, &vulkan->instance);
    TRY(as_lack_of_devices(check(result, "start", error), error));
    vulkan->owns_instance = true;
    return DCG_OK;
}

// Each Gpu starts as a copy of `prototype`.
static dcg_status add_devices(Vulkan *vulkan, const VkPhysicalDevice *physicals, uint32_t count,
                              Gpu prototype, dcg_error *error) {
    Platform *platform = &vulkan->platform;
    if (!(platform->devices =
              (Device **)dcgrt_allocate(vulkan->allocator, count, sizeof(Device *)))) {
        return FAIL_FOR_MEMORY(error);
    }
    for (uint32_t i = 0; i < count; i++) {
        Gpu *gpu = dcgrt_allocate(vulkan->allocator, 1, sizeof *gpu);
        if (!gpu) {
            return FAIL_FOR_MEMORY(error);
        }
        *gpu = prototype;
        gpu->device.allocator = vulkan->allocator;
        gpu->instance = &vulkan->call;
        gpu->physical = physicals[i];
        platform->devices[platform->device_count++] = &gpu->device;
        TRY(dcgrt_vulkan_describe(gpu, error));
    }
    return DCG_OK;
}

static dcg_status list_devices(Vulkan *vulkan, VkPhysicalDevice *physicals, uint32_t *count,
                               dcg_error *error) {
    VkResult result = vulkan->call.vkEnumeratePhysicalDevices(vulkan->instance, count, physicals);
    // The loader fails in this way when it has drivers, but none of them has a device.
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && *count == 0)) {
        return FAIL(error, DCG_ERROR_DEVICE, "Vulkan finds no device");
    }
    return result == VK_INCOMPLETE
               ? DCG_OK
               : as_lack_of_devices(check(result, "list its devices", error), error);
}

static dcg_status add_all_devices(Vulkan *vulkan, dcg_error *error) {
    uint32_t count = 0;
    TRY(list_devices(vulkan, NULL, &count, error));
    VkPhysicalDevice *physicals =
        (VkPhysicalDevice *)dcgrt_allocate(vulkan->allocator, count, sizeof *physicals);
    dcg_status status =
        physicals ? list_devices(vulkan, physicals, &count, error) : FAIL_FOR_MEMORY(error);
    if (status == DCG_OK) {
        status = add_devices(vulkan, physicals, count, (Gpu){0}, error);
    }
    dcgrt_free((void *)physicals);
    return status;
}

static dcg_status add_queues_device(Vulkan *vulkan, const dcg_native_queue *queue,
                                    dcg_error *error) {
    VkPhysicalDevice physical = queue->physical_device;
    Gpu borrowed = {
        .is_borrowed = true,
        .handle = queue->device,
        .queue = queue->queue,
        .queue_family = queue->queue_family,
    };
    return add_devices(vulkan, &physical, 1, borrowed, error);
}

static dcg_status start(Vulkan *vulkan, const dcg_native_queue *queue, dcg_error *error) {
    TRY(dcgrt_open_library("libvulkan.so.1\0", "Vulkan", &vulkan->library, error));
    TRY(dcgrt_find_functions(dlsym, vulkan->library, VULKAN_LOADER_FUNCTIONS(AS_FUNCTION_NAME),
                             &vulkan->loader, "Vulkan", error));
    if (queue) {
        vulkan->instance = queue->instance;
    } else {
        TRY(create_instance(vulkan, error));
    }
    TRY(dcgrt_find_functions(find_in_instance, vulkan, VULKAN_INSTANCE_FUNCTIONS(AS_FUNCTION_NAME),
                             &vulkan->call, "Vulkan", error));
    return queue ? add_queues_device(vulkan, queue, error) : add_all_devices(vulkan, error);
}

void dcgrt_vulkan_disconnect(Platform *platform) {
    Vulkan *vulkan = (Vulkan *)platform;
    for (int i = 0; i < platform->device_count; i++) {
        dcgrt_free(platform->devices[i]);
    }
    dcgrt_free((void *)platform->devices);
    if (vulkan->owns_instance) {
        vulkan->loader.vkDestroyInstance(vulkan->instance, NULL);
    }
    if (vulkan->library) {
        dlclose(vulkan->library);
    }
    dcgrt_free(vulkan);
}

dcg_status dcgrt_vulkan_connect(const dcg_options *options, const dcg_native_queue *queue,
                                Platform **platform, dcg_error *error) {
    if (queue && !(queue->instance && queue->physical_device && queue->device && queue->queue)) {
        return FAIL(error, DCG_ERROR_ARGUMENT,
                    "a Vulkan queue needs all of instance, physical_device, device and queue");
    }
    Vulkan *vulkan = dcgrt_allocate(&options->allocator, 1, sizeof *vulkan);
    if (!vulkan) {
        return FAIL_FOR_MEMORY(error);
    }
    vulkan->allocator = &options->allocator;
    dcg_status status = start(vulkan, queue, error);
    if (status != DCG_OK) {
        dcgrt_vulkan_disconnect(&vulkan->platform);
        return status;
    }
    *platform = &vulkan->platform;
    return DCG_OK;
}
