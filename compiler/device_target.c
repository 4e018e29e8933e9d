// From a device's capabilities to a target record.
#include "compiler/device_target.h"

#include "compiler/targets.h"

#include <string.h>

// The most of each that code uses, whatever a device has: as in the built-in records of NVIDIA's.
enum { MOST_GROUP_THREADS = 256, MOST_SUBGROUP_THREADS = 32, MOST_SHARED_BYTES = 48 * 1024 };

// One widest subgroup, and the shared memory that every GPU has.
enum { LEAST_GROUP_THREADS = MOST_SUBGROUP_THREADS, LEAST_SHARED_BYTES = 16 * 1024 };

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

// A device says -1 of a limit that it does not know.
static int64_t fitted(int64_t built_in, int64_t limit, int64_t most_used) {
    if (limit < 0) {
        return built_in;
    }
    return limit < most_used ? limit : most_used;
}

static int power_of_two_within(int64_t limit) {
    int power = 1;
    while (power <= limit / 2) {
        power *= 2;
    }
    return power;
}

static void fit_limits(Target *target, const dcg_device_info *device) {
    int64_t threads =
        fitted(target->group_threads, device->max_threads_per_threadgroup, MOST_GROUP_THREADS);
    target->group_threads =
        power_of_two_within(fitted(threads, device->max_threadgroup_size, threads));
    target->subgroup_threads = power_of_two_within(
        fitted(target->subgroup_threads, device->min_subgroup_size, MOST_SUBGROUP_THREADS));
    if (target->subgroup_threads < MOST_SUBGROUP_THREADS) {
        target->matrix_unit = (MatrixUnit){0};
    }
    target->max_groups = fitted(target->max_groups, device->max_threadgroups, INT32_MAX);
    target->shared_bytes =
        fitted(target->shared_bytes, device->max_threadgroup_memory_length, MOST_SHARED_BYTES);
    target->large_shared_bytes =
        fitted(target->large_shared_bytes, device->max_threadgroup_memory_length,
               target->large_shared_bytes);
    target->max_buffer_bytes = fitted(0, device->max_buffer_length, INT64_MAX);
    target->max_loop_passes = device->is_software ? target->max_loop_passes : 0;
    target->has_f64 &= device->has_f64 != 0;
    target->has_f64_functions &= target->has_f64;
    target->has_f32_atomics |= device->has_f32_atomics == 1;
}

const Target *target_for_device(Arena *arena, const dcg_device_info *device, const char **problem) {
    const Target *nearest = nearest_target(device);
    if (!nearest) {
        *problem = arena_format(arena, "there is no %s target that %s (%s) can run",
                                device->backend, device->device_name, device->gpu_family);
        return NULL;
    }
    if (!target_has_groups(nearest)) {
        return nearest;
    }
    Target *target = arena_copy(arena, nearest, sizeof *nearest);
    fit_limits(target, device);
    if (target->group_threads < LEAST_GROUP_THREADS || target->shared_bytes < LEAST_SHARED_BYTES) {
        *problem = arena_format(arena,
                                "%s is below the least that dcg compiles for: groups of %d "
                                "threads, with %d bytes of shared memory",
                                device->device_name, LEAST_GROUP_THREADS, LEAST_SHARED_BYTES);
        return NULL;
    }
    return target;
}
