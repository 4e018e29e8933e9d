// Writing a batch into a command buffer. Launches overlap unless a barrier stands between them.
#include "runtime/drivers/vulkan/vulkan.h"

// One side of a barrier.
typedef struct {
    uint32_t stages;
    uint32_t accesses;
} Side;

enum {
    OUR_STAGES = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
    OUR_WRITES = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
    OUR_READS = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT,
};

static const Side EARLIER_LAUNCHES = {OUR_STAGES, OUR_WRITES};
static const Side LATER_LAUNCHES = {OUR_STAGES, OUR_READS | OUR_WRITES};
static const Side EARLIER_ON_THE_QUEUE = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                          VK_ACCESS_MEMORY_WRITE_BIT};
// The host, and whatever the application puts on the queue next.
static const Side AFTER_THE_BATCH = {
    VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
    VK_ACCESS_HOST_READ_BIT | VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
};

static void encode_barrier(const Gpu *gpu, VkCommandBuffer commands, Side before, Side after) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = before.accesses,
        .dstAccessMask = after.accesses,
    };
    gpu->call.vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &barrier, 0, NULL,
                                   0, NULL);
}

static void encode_copy(const Gpu *gpu, VkCommandBuffer commands, const Launch *launch) {
    const Region *to = &launch->buffers[0];
    const Region *from = &launch->buffers[1];
    VkBufferCopy copy = {region_offset(from), region_offset(to), to->bytes};
    gpu->call.vkCmdCopyBuffer(commands, from->memory->handle, to->memory->handle, 1, &copy);
}

bool dcgrt_vulkan_takes_table(const KernelRecord *kernel) {
    uint64_t words = (uint64_t)kernel->buffer_count + kernel->size_count + (kernel->can_fail != 0);
    return words > DCGX_VULKAN_DIRECT_WORDS;
}

static void encode_dispatch(const Gpu *gpu, VkCommandBuffer commands, const Program *program,
                            const Launch *launch) {
    const uint64_t *words = launch->table.memory ? &launch->table.address : launch->words;
    uint32_t word_count = launch->table.memory ? 1 : launch->word_count;
    gpu->call.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                dcgrt_vulkan_pipeline(program, launch->kernel));
    if (word_count > 0) {
        gpu->call.vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                     word_count * sizeof *words, words);
    }
    gpu->call.vkCmdDispatch(commands, (uint32_t)launch->task_count, 1, 1);
}

VkResult dcgrt_vulkan_encode(const Gpu *gpu, VkCommandBuffer commands, const Batch *batch) {
    VkCommandBufferBeginInfo reusable = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkResult result = gpu->call.vkBeginCommandBuffer(commands, &reusable);
    if (result != VK_SUCCESS) {
        return result;
    }
    encode_barrier(gpu, commands, EARLIER_ON_THE_QUEUE, LATER_LAUNCHES);
    for (uint32_t i = 0; i < batch->launch_count; i++) {
        const Launch *launch = &batch->launches[i];
        if (launch->follows_barrier) {
            encode_barrier(gpu, commands, EARLIER_LAUNCHES, LATER_LAUNCHES);
        }
        if (launch->kernel) {
            encode_dispatch(gpu, commands, batch->program, launch);
        } else {
            encode_copy(gpu, commands, launch);
        }
    }
    encode_barrier(gpu, commands, EARLIER_LAUNCHES, AFTER_THE_BATCH);
    return gpu->call.vkEndCommandBuffer(commands);
}
