// From a device's capabilities to a target record.
#include "compiler/device_target.h"

#include "compiler/targets.h"

#include <string.h>

static const Target *nearest_target(const dcg_device_info *device) {
    for (const char *const *family = device->supported_families; *family; family++) {
        for (const Target *const *target = target_all(); *target; target++) {
            if (strcmp(backend_name((*target)->backend), device->backend) == 0 &&
                strcmp((*target)->family, *family) == 0) {
                return *target;
            }
        }
    }
    return NULL;
}

static int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

const Target *target_for_device(Arena *arena, const dcg_device_info *device) {
    const Target *nearest = nearest_target(device);
    if (!nearest || !target_has_groups(nearest)) {
        return nearest;
    }
    Target target = *nearest;
    int64_t threads = at_most(device->max_threads_per_threadgroup, device->max_threadgroup_size);
    while (target.group_threads > threads && target.group_threads > 2) {
        target.group_threads /= 2;
    }
    target.subgroup_threads = (int)at_most(device->min_subgroup_size, target.group_threads);
    target.max_groups = at_most(target.max_groups, device->max_threadgroups);
    target.shared_bytes = at_most(target.shared_bytes, device->max_threadgroup_memory_length);
    target.has_f64 &= device->has_f64 == 1;
    target.has_f32_atomics = device->has_f32_atomics == 1;
    return arena_copy(arena, &target, sizeof target);
}
