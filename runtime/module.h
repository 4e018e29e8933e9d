// A loaded module, as the rest of the runtime sees it.
#pragma once

#include "runtime/context.h"

#define AS_RECORD_ARRAY(name, kind, Record)                                                        \
    struct {                                                                                       \
        const Record *items;                                                                       \
        size_t count;                                                                              \
    } name;

// The records of a whole file, or the same narrowed to what one signature or one plan can refer to.
typedef struct {
    DCGX_SECTIONS(AS_RECORD_ARRAY)
} Records;

#undef AS_RECORD_ARRAY

// Runs its body with `record` pointing at each item of one of those arrays.
#define FOR_EACH_RECORD(record, array)                                                             \
    for (__typeof__(*(array).items) *record = (array).items;                                       \
         (record) < (array).items + (array).count; (record)++)

// As in dcg_telemetry.
typedef struct {
    _Atomic(uint64_t) failed_runs;
    _Atomic(uint64_t) total_ns;
    _Atomic(uint64_t) latencies[DCG_LATENCY_BUCKETS];
} Telemetry;

struct dcg_graph {
    const dcg_module *module;
    dcg_graph_info info;
    dcg_parameter_info *parameter_infos;
    dcg_dimension_info *dimension_infos;
    dcg_plan_info *plan_infos; // by variant

    Records signature;
    Records plan;         // of the variant that runs, or without a context of the first
    IdleBindings *idle;   // null if it is only to be inspected
    Telemetry *telemetry; // null unless the option is on
};

struct dcg_module {
    const char *file;
    size_t file_bytes;
    bool is_mapped;
    bool is_copy;                   // with neither, the bytes are the application's
    struct Allocation *allocations; // all that dcgrt_module_allocate gave

    HeaderRecord header;
    Records records;

    dcg_module_info info;
    dcg_variant_info *variant_infos;
    dcg_graph *graphs;

    dcg_context *context; // null, like the device, if it is only to be inspected
    DeviceState *device;
    Program program;
    Memory constants; // on a GPU

    // With cross-checking a file is placed twice, and each of the two modules points to the other.
    dcg_module *checker;
    const dcg_module *checked;
};

static inline const Allocator *allocator_of(const dcg_module *module) {
    return module->context ? &module->context->options.allocator : NULL;
}

// Zeroed memory that lasts as long as the module, or null.
void *dcgrt_module_allocate(dcg_module *module, size_t count, size_t size);

// The stages of loading, in order. `name` is the module's, for messages.
dcg_status dcgrt_read_sections(dcg_module *module, const char *name, dcg_error *error);
dcg_status dcgrt_validate(const dcg_module *module, const char *name, dcg_error *error);
bool dcgrt_describe_module(dcg_module *module); // gives false if memory runs out
dcg_status dcgrt_place_module(dcg_module *module, const char *name, dcg_error *error);

// Undoes that last stage, or as much as was done, for a module that has a device.
void dcgrt_remove_module(dcg_module *module);

// These refuse what is past a device's limits.
dcg_status dcgrt_check_program(const Device *device, const Program *program, const char *name,
                               dcg_error *error);
dcg_status dcgrt_check_launch(const dcg_module *module, const Launch *launch, dcg_error *error);

// The spans that these narrow by must be valid.
Records dcgrt_signature_records(const Records *whole, size_t graph);
Records dcgrt_plan_records(const Records *whole, size_t variant_index, size_t graph);

static inline bool parameter_is_written(const ParameterRecord *parameter) {
    return parameter->kind == DCG_PARAMETER_INOUT || parameter->kind == DCG_PARAMETER_RESULT;
}

static inline const char *string_at(const Records *records, StringOffset offset) {
    return records->strings.items + offset;
}
