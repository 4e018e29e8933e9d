// An application with a Vulkan device of its own lends the runtime its queue and its buffer.
#include "tests/unit/runtime_fixture.h"

#include <vulkan/vulkan.h>

enum { COUNT = 1000, BYTES = COUNT * sizeof(int32_t) };

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkBuffer buffer; // of 2 * BYTES
    VkDeviceMemory memory;
    int32_t *mapped;
} Application;

static Application application;

#define SUCCEED(call) assert_int_equal(call, VK_SUCCESS)
#define INFO(Type, name, ...) (&(Type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})

// With the oldest version and the fewest features that the manual allows.
static void create_device(Application *a) {
    const VkApplicationInfo *version =
        INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2);
    SUCCEED(vkCreateInstance(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = version), NULL,
        &a->instance));
    SUCCEED(vkEnumeratePhysicalDevices(a->instance, &(uint32_t){1}, &a->physical));
    void *features = INFO(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                          .storageBuffer16BitAccess = true);
    features = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                    .pNext = features, .bufferDeviceAddress = true, .shaderInt8 = true,
                    .storageBuffer8BitAccess = true);
    features = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = features,
                    .features = {.shaderInt64 = true, .shaderInt16 = true});
    const VkDeviceQueueCreateInfo *queue = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1, .pQueuePriorities = &(float){1});
    SUCCEED(vkCreateDevice(a->physical,
                           INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features,
                                .queueCreateInfoCount = 1, .pQueueCreateInfos = queue),
                           NULL, &a->device));
    vkGetDeviceQueue(a->device, 0, 0, &a->queue);
    SUCCEED(vkCreateCommandPool(a->device,
                                INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .flags = 0),
                                NULL, &a->pool));
}

// Lavapipe has one type of memory, which the host can map.
static void create_buffer(Application *a) {
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    SUCCEED(vkCreateBuffer(
        a->device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 2 * BYTES, .usage = usage),
        NULL, &a->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(a->device, a->buffer, &needs);
    const void *addressable = INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO,
                                   .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
    SUCCEED(vkAllocateMemory(a->device,
                             INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .pNext = addressable,
                                  .allocationSize = needs.size),
                             NULL, &a->memory));
    SUCCEED(vkBindBufferMemory(a->device, a->buffer, a->memory, 0));
    SUCCEED(vkMapMemory(a->device, a->memory, 0, VK_WHOLE_SIZE, 0, (void **)&a->mapped));
}

static int start_application(void **state) {
    (void)state;
    create_device(&application);
    create_buffer(&application);
    return 0;
}

// The validation layer objects here if the runtime has left anything, or destroyed what is ours.
static int end_application(void **state) {
    (void)state;
    const Application *a = &application;
    SUCCEED(vkDeviceWaitIdle(a->device));
    vkDestroyBuffer(a->device, a->buffer, NULL);
    vkFreeMemory(a->device, a->memory, NULL);
    vkDestroyCommandPool(a->device, a->pool, NULL);
    vkDestroyDevice(a->device, NULL);
    vkDestroyInstance(a->instance, NULL);
    return 0;
}

// Neither waits nor records a barrier.
static void submit_fill(const Application *a, uint32_t value) {
    VkCommandBuffer commands = NULL;
    SUCCEED(vkAllocateCommandBuffers(a->device,
                                     INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = a->pool, .commandBufferCount = 1),
                                     &commands));
    SUCCEED(vkBeginCommandBuffer(
        commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    vkCmdFillBuffer(commands, a->buffer, 0, BYTES, value);
    SUCCEED(vkEndCommandBuffer(commands));
    SUCCEED(vkQueueSubmit(
        a->queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
        NULL));
}

static dcg_native_queue lent_queue(void) {
    return (dcg_native_queue){
        .backend = "vulkan",
        .queue = application.queue,
        .instance = application.instance,
        .physical_device = application.physical,
        .device = application.device,
    };
}

static dcg_status move_to(Fixture *f, dcg_native_queue queue) {
    dcg_context_destroy(f->context);
    f->context = NULL;
    return dcg_context_create_on(NULL, &queue, &f->context, &f->error);
}

static dcg_status wrap(Fixture *f, uint64_t bytes, dcg_buffer **buffer) {
    return dcg_buffer_wrap(f->context, dcg_context_chosen_device(f->context), application.buffer,
                           bytes, buffer, &f->error);
}

static void a_run_follows_the_applications_work_in_its_buffer(void **state) {
    Fixture *f = *state;
    assert_succeeds(f, move_to(f, lent_queue()));
    assert_succeeds(f, dcg_compiler_add_backend(f->options, "vulkan", &f->error));
    assert_succeeds(
        f, dcg_compiler_add_backend(f->options, "cpu", &f->error)); // the fixture names one
    load_source(f, "graph f(x: i32[N]) -> (y: i32[N]) { y[i] = x[i] * i32(i) }");
    dcg_buffer *buffer = NULL;
    assert_succeeds(f, wrap(f, 2 * BYTES, &buffer));
    assert_ptr_equal(dcg_buffer_handle(buffer), application.buffer);
    for (int32_t value = 2; value < 5; value++) {
        submit_fill(&application, (uint32_t)value);
        dcg_tensor shape = dcg_tensor_i32(NULL, COUNT);
        assert_succeeds(
            f, RUN(f, dcg_tensor_in(buffer, 0, shape), dcg_tensor_in(buffer, BYTES, shape)));
        for (int i = 0; i < COUNT; i++) {
            assert_int_equal(application.mapped[COUNT + i], value * i);
        }
    }
    submit_fill(&application, 77);
    int32_t first = 0;
    assert_succeeds(f, dcg_buffer_read(buffer, 0, &first, sizeof first, &f->error));
    assert_int_equal(first, 77);
    dcg_buffer_destroy(buffer);
}

static void a_wrong_queue_or_buffer_is_named(void **state) {
    Fixture *f = *state;
    dcg_native_queue queue = lent_queue();
    queue.queue_family = 9;
    assert_fails(f, move_to(f, queue), DCG_ERROR_ARGUMENT, "no queue family 9");
    queue.device = NULL;
    assert_fails(f, move_to(f, queue), DCG_ERROR_ARGUMENT, "needs all of");
    assert_succeeds(f, move_to(f, lent_queue()));
    dcg_buffer *buffer = NULL;
    assert_fails(f, wrap(f, 100 * BYTES, &buffer), DCG_ERROR_ARGUMENT, "the VkBuffer has at most");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_run_follows_the_applications_work_in_its_buffer),
        FIXTURE_TEST(a_wrong_queue_or_buffer_is_named),
    };
    return cmocka_run_group_tests(tests, start_application, end_application);
}
