// Holding a variant's kernels and their launches to a GPU's limits, before any driver sees them.
#include "runtime/error.h"
#include "runtime/module.h"

#include <inttypes.h>

typedef struct {
    const char *unit;
    int64_t needed;
    int64_t most;
} Limit;

static dcg_status check_limit(const Device *device, const char *owner, const char *kernel_name,
                              Limit limit, dcg_error *error) {
    if (limit.needed <= limit.most) {
        return DCG_OK;
    }
    return FAIL(error, DCG_ERROR_DEVICE,
                "kernel '%s' of %s needs %" PRId64 " %s, past the limit of %" PRId64
                " on %s (%s:%d)",
                kernel_name, owner, limit.needed, limit.unit, limit.most, device->info.device_name,
                device->info.backend, device->info.index);
}

// Gives null, or the first thing that the variant needs and the device lacks.
static const char *missing_feature(const Device *device, const VariantRecord *variant) {
    uint32_t missing = variant->needs & ~device->features;
    if (missing & DCGX_NEEDS_F64) {
        return "f64 arithmetic";
    }
    if (missing & DCGX_NEEDS_F32_ATOMICS) {
        return "atomic additions of f32";
    }
    if (missing & DCGX_NEEDS_SHUFFLES) {
        return "subgroup shuffles";
    }
    return missing ? "a feature that this runtime does not know" : NULL;
}

static dcg_status check_features(const Device *device, const VariantRecord *variant,
                                 const char *name, dcg_error *error) {
    const dcg_device_info *info = &device->info;
    const char *missing = missing_feature(device, variant);
    if (missing) {
        return FAIL(error, DCG_ERROR_DEVICE, "%s needs %s, which %s (%s:%d) lacks", name, missing,
                    info->device_name, info->backend, info->index);
    }
    if ((variant->needs & DCGX_NEEDS_SHUFFLES) &&
        variant->subgroup_threads > (uint32_t)device->subgroup_threads) {
        return FAIL(error, DCG_ERROR_DEVICE,
                    "%s needs subgroups of %" PRIu32 " threads, but %s (%s:%d) may have %d", name,
                    variant->subgroup_threads, info->device_name, info->backend, info->index,
                    device->subgroup_threads);
    }
    return DCG_OK;
}

dcg_status dcgrt_check_program(const Device *device, const Program *program, const char *name,
                               dcg_error *error) {
    TRY(check_features(device, program->variant, name, error));
    if (device->driver->runs_on_host) {
        return DCG_OK;
    }
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        const KernelRecord *kernel = &program->kernels[i];
        const Limit limits[] = {
            {"threads in a group", kernel->group_threads, device->info.max_threads_per_threadgroup},
            {"threads along one axis", kernel->group_threads, device->info.max_threadgroup_size},
            {"bytes of shared memory", kernel->shared_bytes, device->max_shared_bytes},
        };
        for (size_t j = 0; j < sizeof limits / sizeof limits[0]; j++) {
            TRY(check_limit(device, name, program->strings + kernel->name, limits[j], error));
        }
    }
    return DCG_OK;
}

dcg_status dcgrt_check_launch(const dcg_module *module, const Launch *launch, dcg_error *error) {
    const Device *device = module->device->device;
    if (device->driver->runs_on_host) {
        return DCG_OK;
    }
    return check_limit(device, "the module", module->program.strings + launch->kernel->name,
                       (Limit){"groups", launch->task_count, device->max_groups}, error);
}
