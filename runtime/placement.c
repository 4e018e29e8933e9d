// Choosing a module's device and variant, and putting its code and constants there.
#include "runtime/binding.h"
#include "runtime/devices.h"
#include "runtime/error.h"
#include "runtime/memory.h"

#include <string.h>

typedef struct {
    dcg_module *module;
    const char *name; // the module's, for messages
    dcg_error *error;
    bool is_refused; // by some device; the error then has the first reason
} Search;

// ---- One variant on one device

// The kernels of a variant's plans follow one another.
static Program program_of(const Records *records, size_t variant_index) {
    const VariantRecord *variant = &records->variants.items[variant_index];
    Program program = {.variant = variant,
                       .code = records->code.items + variant->code_offset,
                       .strings = records->strings.items,
                       .kernels = records->kernels.items};
    for (size_t graph = 0; graph < records->graphs.count; graph++) {
        RecordSpan span = records->plans.items[variant->first_plan + graph].kernels;
        program.kernels += graph == 0 ? span.first : 0;
        program.kernel_count += span.count;
    }
    return program;
}

static dcg_status load_code(dcg_module *module, DeviceState *state, size_t variant_index,
                            const char *name, dcg_error *error) {
    module->program = program_of(&module->records, variant_index);
    TRY(dcgrt_check_program(state->device, &module->program, name, error));
    TRY(dcgrt_open_device(state, error));
    if (module->program.kernel_count > 0) {
        int64_t start_ns = dcgrt_now(state->context);
        TRY(state->device->driver->load(state->device, &module->program, error));
        dcgrt_count(state->context, METRIC_LOAD_NS, dcgrt_now(state->context) - start_ns);
        dcgrt_count(state->context, METRIC_KERNELS_LOADED, module->program.kernel_count);
    }
    module->device = state;
    module->info.device = &state->device->info;
    module->info.variant = &module->variant_infos[variant_index];
    return DCG_OK;
}

static dcg_status upload_constants(dcg_module *module, dcg_error *error) {
    if (module->device->device->driver->runs_on_host) {
        return DCG_OK;
    }
    uint64_t bytes = module->info.constant_bytes;
    TRY(dcgrt_reserve(module->device, dcgrt_resident_kind(module->device), bytes, "the constants",
                      &module->constants, error));
    return dcgrt_write(module->device, region_of(&module->constants, 0, bytes),
                       module->file + module->header.constants_offset, error);
}

static dcg_status prepare_graphs(dcg_module *module, dcg_error *error) {
    IdleBindings *idle = dcgrt_module_allocate(module, module->info.graph_count, sizeof *idle);
    bool has_telemetry = module->context->options.has_telemetry;
    Telemetry *telemetry =
        has_telemetry ? dcgrt_module_allocate(module, module->info.graph_count, sizeof *telemetry)
                      : NULL;
    if (!idle || (has_telemetry && !telemetry)) {
        return FAIL_FOR_MEMORY(error);
    }
    size_t variant_index = (size_t)(module->info.variant - module->variant_infos);
    for (size_t i = 0; i < module->info.graph_count; i++) {
        dcgrt_add_graph(&module->context->pools, &idle[i]);
        module->graphs[i].idle = &idle[i];
        module->graphs[i].telemetry = telemetry ? &telemetry[i] : NULL;
        module->graphs[i].plan = dcgrt_plan_records(&module->records, variant_index, i);
    }
    return DCG_OK;
}

// ---- The search. Each function gives DCG_ERROR_DEVICE to have it go on.

static dcg_status try_variant(Search *search, DeviceState *state, size_t variant_index) {
    dcg_error reason;
    dcg_status status = load_code(search->module, state, variant_index, search->name, &reason);
    if (status != DCG_OK && search->error && (!search->is_refused || status != DCG_ERROR_DEVICE)) {
        *search->error = reason;
    }
    if (status == DCG_ERROR_DEVICE) {
        dcgrt_log(&state->context->options.log, DCG_LOG_WARNING, "%s", reason.message);
    }
    search->is_refused |= status != DCG_OK;
    return status;
}

// A device lists its families best first. Variants of one family are tried in the module's order.
static dcg_status try_device(Search *search, DeviceState *state) {
    const dcg_module *module = search->module;
    const dcg_device_info *device = &state->device->info;
    dcg_status status = DCG_ERROR_DEVICE;
    for (const char *const *family = device->supported_families; *family; family++) {
        for (size_t i = 0; i < module->info.variant_count && status == DCG_ERROR_DEVICE; i++) {
            const dcg_variant_info *variant = &module->variant_infos[i];
            if (variant->is_for_checking == (module->checked != NULL) &&
                strcmp(variant->backend, device->backend) == 0 &&
                strcmp(variant->family, *family) == 0) {
                status = try_variant(search, state, i);
            }
        }
    }
    return status;
}

static bool has_code_for(const void *subject, const char *backend) {
    const dcg_module *module = subject;
    for (size_t i = 0; i < module->info.variant_count; i++) {
        if (strcmp(module->variant_infos[i].backend, backend) == 0) {
            return true;
        }
    }
    return false;
}

static dcg_status try_devices(Search *search, bool (*is_wanted)(const void *, const char *)) {
    DeviceWalk walk = {
        .context = search->module->context, .is_wanted = is_wanted, .subject = search->module};
    dcg_status status = DCG_ERROR_DEVICE;
    for (DeviceState *state; status == DCG_ERROR_DEVICE && (state = dcgrt_next_device(&walk));) {
        status = try_device(search, state);
    }
    return walk.is_out_of_memory ? FAIL_FOR_MEMORY(search->error) : status;
}

static bool is_cpu(const void *subject, const char *backend) {
    return strcmp(backend, "cpu") == 0 && has_code_for(subject, backend);
}

// For a GPU's module the CPU is the better check, as it shares no emitter or driver with it.
static dcg_status try_for_checker(Search *search) {
    dcg_status status = try_devices(search, is_cpu);
    return status == DCG_ERROR_DEVICE ? try_device(search, search->module->checked->device)
                                      : status;
}

// ---- Saying why there is no place

static void append_what_is_here(const dcg_module *module, dcg_error *error) {
    for (int i = 0; i < module->context->connection_count; i++) {
        const Connection *connection = &module->context->connections[i];
        if (!has_code_for(module, connection->driver->backend)) {
            continue;
        }
        if (connection->device_count == 0) {
            dcgrt_append(error, "; %s", connection->failure.message);
        }
        for (int j = 0; j < connection->device_count; j++) {
            const dcg_device_info *device = &connection->states[j].device->info;
            dcgrt_append(error, "; %s:%d is %s", device->backend, j, device->gpu_family);
        }
    }
}

static void explain_lack_of_code(const dcg_module *module, const char *name, dcg_error *error) {
    const dcg_device_info *chosen = dcg_context_chosen_device(module->context);
    dcgrt_set_error(error, DCG_ERROR_DEVICE, "%s has no code for ", name);
    if (chosen) {
        dcgrt_append(error, "this %s (%s), only for", chosen->backend, chosen->gpu_family);
    } else {
        dcgrt_append(error, "any device here, only for");
    }
    for (size_t i = 0; i < module->info.variant_count; i++) {
        const dcg_variant_info *variant = &module->variant_infos[i];
        if (!variant->is_for_checking) {
            dcgrt_append(error, "%s %s (%s)", i ? "," : "", variant->backend, variant->family);
        }
    }
    if (!chosen) {
        append_what_is_here(module, error);
    }
}

dcg_status dcgrt_place_module(dcg_module *module, const char *name, dcg_error *error) {
    Search search = {.module = module, .name = name, .error = error};
    DeviceState *chosen = module->context->chosen_device;
    dcg_status status = module->checked ? try_for_checker(&search)
                        : chosen        ? try_device(&search, chosen)
                                        : try_devices(&search, has_code_for);
    if (status == DCG_ERROR_DEVICE && !search.is_refused) {
        explain_lack_of_code(module, name, error);
    }
    TRY(status);
    const dcg_module_info *info = &module->info;
    dcgrt_log(&module->context->options.log, DCG_LOG_INFO,
              "%s %s on %s (%s:%d), with its code for %s", name,
              module->checked ? "is checked" : "runs", info->device->device_name,
              info->device->backend, info->device->index, info->variant->name);
    TRY(upload_constants(module, error));
    return prepare_graphs(module, error);
}

void dcgrt_remove_module(dcg_module *module) {
    dcgrt_await_submissions(&module->context->scheduler, module);
    dcgrt_await_overdue(&module->device->gate, NULL);
    for (size_t i = 0; i < module->info.graph_count && module->graphs[i].idle; i++) {
        dcgrt_remove_graph(&module->context->pools, module->graphs[i].idle);
    }
    dcgrt_release(module->device, &module->constants);
    Device *device = module->device->device;
    if (module->program.kernel_count > 0) {
        device->driver->unload(device, &module->program);
    }
}
