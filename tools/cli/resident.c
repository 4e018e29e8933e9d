// Putting a graph's arguments on its device.
#include "tools/cli/resident.h"

#include "tools/cli/console.h"
#include "tools/cli/tensors.h"

#include <string.h>

static void release_buffer(void *buffer) {
    dcg_buffer_destroy(buffer);
}

static dcg_tensor upload(Arena *arena, dcg_context *context, const dcg_device_info *device,
                         const dcg_tensor *tensor) {
    StoredArray array = as_stored_array(tensor);
    size_t bytes = stored_array_bytes(&array);
    dcg_buffer *buffer = NULL;
    dcg_error error;
    require_success(dcg_buffer_create(context, device, bytes, &buffer, &error), &error);
    arena_defer(arena, release_buffer, buffer);
    require_success(dcg_buffer_write(buffer, 0, tensor->data, bytes, &error), &error);
    return dcg_tensor_in(buffer, 0, *tensor);
}

static bool is_read_scalar(const dcg_parameter_info *parameter) {
    return parameter->kind == DCG_PARAMETER_DIM ||
           (parameter->kind == DCG_PARAMETER_IN && parameter->rank == 0);
}

dcg_tensor *make_resident(Arena *arena, dcg_context *context, const dcg_module *module,
                          const Arguments *arguments) {
    const dcg_device_info *device = dcg_module_describe(module)->device;
    bool is_cpu = strcmp(device->backend, "cpu") == 0;
    size_t count = arguments->signature->parameter_count;
    dcg_tensor *tensors = NEW_ARRAY(arena, dcg_tensor, count);
    for (size_t i = 0; i < count; i++) {
        const dcg_parameter_info *parameter = arguments->signature->parameters[i];
        tensors[i] = arguments->tensors[i];
        if (!is_cpu && !is_read_scalar(parameter)) {
            tensors[i] = upload(arena, context, device, &arguments->tensors[i]);
        } else if (arguments->inputs[i].array.is_mapped) {
            // The times are not to depend on how the system holds the file.
            allocate_tensor(arena, parameter->name, &tensors[i]);
            copy_elements(arena, &arguments->inputs[i], 0, &tensors[i]);
        }
    }
    return tensors;
}
