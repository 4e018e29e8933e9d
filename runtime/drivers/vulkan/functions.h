// The Vulkan functions that the driver calls, by where it finds them. Their types are in api.h, or
// for the test of that file in the real header.
#pragma once

// clang-format off
#define VULKAN_MAKER(X, name, Owner, Recipe, Made) \
    X(VkResult, name, (Owner, const Recipe *, const VkAllocationCallbacks *, Made *))
#define VULKAN_DESTROYER(X, name, Made) \
    X(void, name, (VkDevice, Made, const VkAllocationCallbacks *))

// A function, of whatever type.
typedef void (*VulkanFunction)(void);

#define VULKAN_LOADER_FUNCTIONS(X) \
    X(VulkanFunction, vkGetInstanceProcAddr, (VkInstance, const char *)) \
    X(VkResult, vkCreateInstance, \
      (const VkInstanceCreateInfo *, const VkAllocationCallbacks *, VkInstance *)) \
    X(void, vkDestroyInstance, (VkInstance, const VkAllocationCallbacks *))

#define VULKAN_INSTANCE_FUNCTIONS(X) \
    X(VulkanFunction, vkGetDeviceProcAddr, (VkDevice, const char *)) \
    X(VkResult, vkEnumeratePhysicalDevices, (VkInstance, uint32_t *, VkPhysicalDevice *)) \
    X(VkResult, vkEnumerateDeviceExtensionProperties, \
      (VkPhysicalDevice, const char *, uint32_t *, VkExtensionProperties *)) \
    X(void, vkGetPhysicalDeviceProperties, (VkPhysicalDevice, VkPhysicalDeviceProperties *)) \
    X(void, vkGetPhysicalDeviceProperties2, (VkPhysicalDevice, VkPhysicalDeviceProperties2 *)) \
    X(void, vkGetPhysicalDeviceFeatures2, (VkPhysicalDevice, VkPhysicalDeviceFeatures2 *)) \
    X(void, vkGetPhysicalDeviceMemoryProperties, \
      (VkPhysicalDevice, VkPhysicalDeviceMemoryProperties *)) \
    X(void, vkGetPhysicalDeviceQueueFamilyProperties, \
      (VkPhysicalDevice, uint32_t *, VkQueueFamilyProperties *)) \
    VULKAN_MAKER(X, vkCreateDevice, VkPhysicalDevice, VkDeviceCreateInfo, VkDevice) \
    X(void, vkDestroyDevice, (VkDevice, const VkAllocationCallbacks *))

#define VULKAN_DEVICE_FUNCTIONS(X) \
    X(void, vkGetDeviceQueue, (VkDevice, uint32_t, uint32_t, VkQueue *)) \
    \
    VULKAN_MAKER(X, vkCreateBuffer, VkDevice, VkBufferCreateInfo, VkBuffer) \
    VULKAN_DESTROYER(X, vkDestroyBuffer, VkBuffer) \
    VULKAN_MAKER(X, vkAllocateMemory, VkDevice, VkMemoryAllocateInfo, VkDeviceMemory) \
    VULKAN_DESTROYER(X, vkFreeMemory, VkDeviceMemory) \
    X(void, vkGetBufferMemoryRequirements, (VkDevice, VkBuffer, VkMemoryRequirements *)) \
    X(VkResult, vkBindBufferMemory, (VkDevice, VkBuffer, VkDeviceMemory, uint64_t)) \
    X(VkResult, vkMapMemory, (VkDevice, VkDeviceMemory, uint64_t, uint64_t, uint32_t, void **)) \
    X(uint64_t, vkGetBufferDeviceAddress, (VkDevice, const VkBufferDeviceAddressInfo *)) \
    \
    VULKAN_MAKER(X, vkCreateShaderModule, VkDevice, VkShaderModuleCreateInfo, VkShaderModule) \
    VULKAN_DESTROYER(X, vkDestroyShaderModule, VkShaderModule) \
    VULKAN_MAKER(X, vkCreatePipelineLayout, VkDevice, VkPipelineLayoutCreateInfo, VkPipelineLayout) \
    VULKAN_DESTROYER(X, vkDestroyPipelineLayout, VkPipelineLayout) \
    VULKAN_MAKER(X, vkCreatePipelineCache, VkDevice, VkPipelineCacheCreateInfo, VkPipelineCache) \
    VULKAN_DESTROYER(X, vkDestroyPipelineCache, VkPipelineCache) \
    X(VkResult, vkCreateComputePipelines, (VkDevice, VkPipelineCache, uint32_t, \
      const VkComputePipelineCreateInfo *, const VkAllocationCallbacks *, VkPipeline *)) \
    VULKAN_DESTROYER(X, vkDestroyPipeline, VkPipeline) \
    \
    VULKAN_MAKER(X, vkCreateCommandPool, VkDevice, VkCommandPoolCreateInfo, VkCommandPool) \
    VULKAN_DESTROYER(X, vkDestroyCommandPool, VkCommandPool) \
    X(VkResult, vkAllocateCommandBuffers, \
      (VkDevice, const VkCommandBufferAllocateInfo *, VkCommandBuffer *)) \
    X(void, vkFreeCommandBuffers, (VkDevice, VkCommandPool, uint32_t, const VkCommandBuffer *)) \
    X(VkResult, vkBeginCommandBuffer, (VkCommandBuffer, const VkCommandBufferBeginInfo *)) \
    X(VkResult, vkEndCommandBuffer, (VkCommandBuffer)) \
    X(void, vkCmdBindPipeline, (VkCommandBuffer, VkPipelineBindPoint, VkPipeline)) \
    X(void, vkCmdPushConstants, \
      (VkCommandBuffer, VkPipelineLayout, uint32_t, uint32_t, uint32_t, const void *)) \
    X(void, vkCmdDispatch, (VkCommandBuffer, uint32_t, uint32_t, uint32_t)) \
    X(void, vkCmdCopyBuffer, (VkCommandBuffer, VkBuffer, VkBuffer, uint32_t, const VkBufferCopy *)) \
    X(void, vkCmdPipelineBarrier, (VkCommandBuffer, uint32_t, uint32_t, uint32_t, \
      uint32_t, const VkMemoryBarrier *, uint32_t, const VkBufferMemoryBarrier *, \
      uint32_t, const VkImageMemoryBarrier *)) \
    \
    VULKAN_MAKER(X, vkCreateFence, VkDevice, VkFenceCreateInfo, VkFence) \
    VULKAN_DESTROYER(X, vkDestroyFence, VkFence) \
    X(VkResult, vkResetFences, (VkDevice, uint32_t, const VkFence *)) \
    X(VkResult, vkWaitForFences, (VkDevice, uint32_t, const VkFence *, uint32_t, uint64_t)) \
    X(VkResult, vkQueueSubmit, (VkQueue, uint32_t, const VkSubmitInfo *, VkFence)) \
    X(VkResult, vkQueueWaitIdle, (VkQueue))
// clang-format on
