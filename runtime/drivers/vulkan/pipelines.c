// A loaded program is a pipeline for each distinct piece of SPIR-V, in the order of their offsets.
#include "runtime/drivers/vulkan/vulkan.h"

#include <stdlib.h>

enum {
    SPIRV_MAGIC = 0x07230203,
    SPIRV_HEADER_BYTES = 20,
};

typedef struct {
    const KernelRecord *kernel; // any one of those that share it
    VkPipeline handle;
} Pipeline;

typedef struct {
    uint32_t count;
    Pipeline items[];
} Pipelines;

static int compare_offsets(const void *a, const void *b) {
    uint64_t left = ((const Pipeline *)a)->kernel->code.offset;
    uint64_t right = ((const Pipeline *)b)->kernel->code.offset;
    return (left > right) - (left < right);
}

static Pipelines *list_distinct(const Device *device, const Program *program) {
    Pipelines *list = dcgrt_allocate(device->allocator, 1,
                                     sizeof *list + (program->kernel_count * sizeof(Pipeline)));
    if (!list) {
        return NULL;
    }
    Pipeline *items = list->items;
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        items[i].kernel = &program->kernels[i];
    }
    qsort(items, program->kernel_count, sizeof *items, compare_offsets);
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        if (i == 0 || compare_offsets(&items[list->count - 1], &items[i]) != 0) {
            items[list->count++] = items[i];
        }
    }
    return list;
}

static VkResult compile(const Gpu *gpu, const uint32_t *words, size_t bytes, VkPipeline *pipeline) {
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = bytes,
        .pCode = words,
    };
    VkComputePipelineCreateInfo recipe = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = "main",
        .layout = gpu->layout,
    };
    VkResult result =
        gpu->call.vkCreateShaderModule(gpu->handle, &code, NULL, &recipe.stage.module);
    if (result == VK_SUCCESS) {
        result = gpu->call.vkCreateComputePipelines(gpu->handle, gpu->pipeline_cache, 1, &recipe,
                                                    NULL, pipeline);
        gpu->call.vkDestroyShaderModule(gpu->handle, recipe.stage.module, NULL);
    }
    return result;
}

static dcg_status create_pipeline(const Gpu *gpu, const Program *program, Pipeline *pipeline,
                                  dcg_error *error) {
    CodeSpan span = pipeline->kernel->code;
    const char *name = program->strings + pipeline->kernel->name;
    const uint32_t *words = (const uint32_t *)(program->code + span.offset);
    if (span.bytes < SPIRV_HEADER_BYTES || span.bytes % sizeof *words || words[0] != SPIRV_MAGIC) {
        return FAIL(error, DCG_ERROR_DEVICE, "the code of kernel '%s' is not SPIR-V", name);
    }
    dcg_status status = check(compile(gpu, words, span.bytes, &pipeline->handle), "compile", error);
    if (status != DCG_OK) {
        dcgrt_append(error, ", for kernel '%s'", name);
    }
    return status;
}

void dcgrt_vulkan_unload(Device *device, Program *program) {
    const Gpu *gpu = (Gpu *)device;
    Pipelines *list = program->loaded;
    for (uint32_t i = 0; i < list->count; i++) {
        gpu->call.vkDestroyPipeline(gpu->handle, list->items[i].handle, NULL);
    }
    dcgrt_free(list);
    program->loaded = NULL;
}

dcg_status dcgrt_vulkan_load(Device *device, Program *program, dcg_error *error) {
    Pipelines *list = list_distinct(device, program);
    if (!list) {
        return FAIL_FOR_MEMORY(error);
    }
    program->loaded = list;
    for (uint32_t i = 0; i < list->count; i++) {
        dcg_status status = create_pipeline((Gpu *)device, program, &list->items[i], error);
        if (status != DCG_OK) {
            dcgrt_vulkan_unload(device, program);
            return status;
        }
    }
    return DCG_OK;
}

VkPipeline dcgrt_vulkan_pipeline(const Program *program, const KernelRecord *kernel) {
    const Pipelines *list = program->loaded;
    const Pipeline *found = bsearch(&(Pipeline){.kernel = kernel}, list->items, list->count,
                                    sizeof(Pipeline), compare_offsets);
    return found->handle;
}
