// MTLDevice. SIMULATION_DEVICES lists the models that the machine has.
#include "metal.h"

#include <stdlib.h>
#include <string.h>

#define GIB (UINT64_C(1) << 30)

enum { MOST_DEVICES = 8, EXTERNAL = 2 };

static const struct {
    const char *key;
    Device device;
} MODELS[] = {
    {"m1", {.name = "Simulated Apple M1", .apple_family = 7, .memory_bytes = 5 * GIB}},
    {"m2", {.name = "Simulated Apple M2", .apple_family = 8, .memory_bytes = 10 * GIB}},
    {"m4", {.name = "Simulated Apple M4", .apple_family = 9, .memory_bytes = 12 * GIB}},
    {"intel",
     {.name = "Simulated integrated GPU",
      .memory_bytes = 2 * GIB,
      .has_unified_memory = true,
      .is_low_power = true}},
    {"amd",
     {.name = "Simulated external GPU",
      .memory_bytes = 8 * GIB,
      .is_removable = true,
      .location = EXTERNAL,
      .location_number = 3}},
};

static Device devices[MOST_DEVICES];
static size_t device_count;

static Word setting(const char *name, Word otherwise) {
    return (Word)simulation_setting(name, (int64_t)otherwise);
}

static void add_device(const char *key) {
    size_t model = 0;
    while (strcmp(MODELS[model].key, key) != 0) {
        model++;
        REQUIRE(model < sizeof MODELS / sizeof *MODELS, "there is no model of device '%s'", key);
    }
    REQUIRE(device_count < MOST_DEVICES, "too many devices");
    Device *device = &devices[device_count++];
    *device = MODELS[model].device;
    device->object = (Object){.class = &DEVICE_CLASS, .is_permanent = true};
    device->registry_id = (UINT64_C(1) << 32) + (1000 * device_count);
    device->has_unified_memory |= device->apple_family > 0;
    device->max_buffer_bytes = setting("SIMULATION_BUFFER_BYTES", device->memory_bytes / 2);
    device->memory_bytes = setting("SIMULATION_MEMORY_BYTES", device->memory_bytes);
    device->max_shared_bytes = setting("SIMULATION_SHARED_BYTES", 32768);
    Word threads = setting("SIMULATION_GROUP_THREADS", SIMULATION_MAX_THREADS);
    device->max_threads = (Size){threads, threads, device->apple_family ? threads : 64};
}

static void find_devices(void) {
    if (device_count > 0) {
        return;
    }
    const char *chosen = getenv("SIMULATION_DEVICES");
    char *keys = simulation_format("%s", chosen ? chosen : "m4");
    char *rest = NULL;
    for (char *key = strtok_r(keys, ",", &rest); key; key = strtok_r(NULL, ",", &rest)) {
        add_device(key);
    }
    free(keys);
}

// SIMULATION_HEADLESS gives the empty list of a virtual machine.
Object *MTLCopyAllDevices(void) {
    lock_objects();
    find_devices();
    void *items[MOST_DEVICES];
    for (size_t i = 0; i < device_count; i++) {
        items[i] = &devices[i];
    }
    Object *array = new_array(items, setting("SIMULATION_HEADLESS", 0) ? 0 : device_count);
    unlock_objects();
    return array;
}

Object *MTLCreateSystemDefaultDevice(void) {
    lock_objects();
    find_devices();
    Object *device = device_count ? retain(&devices[0]) : NULL;
    unlock_objects();
    return device;
}

METHOD(device_name, Device) {
    return (Word)autorelease(new_string(self->name));
}

// The thousands are Apple's own GPUs, those of Macs, the common sets, and versions of Metal.
METHOD(supports_family, Device) {
    int64_t family = NEXT(int64_t);
    int64_t newest[] = {
        [1] = self->apple_family,
        [2] = 2,
        [3] = 3,
        [5] = (macos_version() >= 13) + (macos_version() >= 26 && self->apple_family),
    };
    return family > 1000 && family < 6000 && family % 1000 > 0 &&
           family % 1000 <= newest[family / 1000];
}

METHOD(buffer_with_length, Device) {
    uint64_t length = NEXT(uint64_t);
    return (Word)new_buffer(self, length, NEXT(uint64_t));
}

METHOD(command_queue, Device) {
    return (Word)new_queue(self);
}

static const Method DEVICE_METHODS[] = {
    {"name", .implementation = device_name},
    {"supportsFamily:", .implementation = supports_family},
    {"registryID", .field = offsetof(Device, registry_id)},
    {"hasUnifiedMemory", .field = offsetof(Device, has_unified_memory)},
    {"isLowPower", .field = offsetof(Device, is_low_power)},
    {"isRemovable", .field = offsetof(Device, is_removable)},
    {"location", .field = offsetof(Device, location)},
    {"locationNumber", .field = offsetof(Device, location_number)},
    {"maxBufferLength", .field = offsetof(Device, max_buffer_bytes)},
    {"maxThreadgroupMemoryLength", .field = offsetof(Device, max_shared_bytes)},
    {"recommendedMaxWorkingSetSize", .field = offsetof(Device, memory_bytes)},
    {"newBufferWithLength:options:", .implementation = buffer_with_length},
    {"newCommandQueue", .implementation = command_queue},
    {"newLibraryWithSource:options:error:", .implementation = new_library},
    {"newComputePipelineStateWithFunction:error:", .implementation = new_pipeline},
    {0},
};

const Class DEVICE_CLASS = {.name = "MTLDevice", .methods = DEVICE_METHODS};
