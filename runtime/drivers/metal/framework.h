// As much of Metal and of the Objective-C runtime as the driver uses, declared for C.
//
// An object from a message that begins with `new` or `alloc`, or from a function with Copy or
// Create in its name, is the caller's to release. Any other lasts until its autorelease pool ends,
// and the application's threads may have no pool. So every hook sends its messages inside its own.
#pragma once

#include "runtime/drivers/library.h"

typedef struct Object Object;
typedef struct Selector Selector;
typedef signed char Boolean; // one byte on both architectures

typedef struct {
    uint64_t width;
    uint64_t height;
    uint64_t depth;
} Extents;

enum {
    UTF8_ENCODING = 4,

    GPU_FAMILY_APPLE_7 = 1007,
    GPU_FAMILY_MAC_2 = 2002,
    GPU_FAMILY_METAL_3 = 5001,

    LANGUAGE_VERSION_3_0 = 3 << 16,
    MATH_MODE_SAFE = 0,
    MATH_FUNCTIONS_PRECISE = 1,

    RESOURCE_SHARED = 0,
    RESOURCE_PRIVATE = 2 << 4,
    HAZARDS_UNTRACKED = 1,
    USAGE_READ_AND_WRITE = 1 | 2,

    DISPATCH_CONCURRENT = 1,
    BARRIER_SCOPE_BUFFERS = 1,
    COMMANDS_COMPLETED = 4,
    COMMANDS_OUT_OF_MEMORY = 8,
};

// clang-format off
#define OBJECTIVE_C_FUNCTIONS(X) \
    X(Object *, objc_getClass, (const char *)) \
    X(Selector *, sel_registerName, (const char *)) \
    X(void *, objc_autoreleasePoolPush, (void)) \
    X(void, objc_autoreleasePoolPop, (void *))

#define METAL_FUNCTIONS(X) \
    X(Object *, MTLCopyAllDevices, (void)) \
    X(Object *, MTLCreateSystemDefaultDevice, (void))

// Columns: result, name here, selector, and the types of the arguments.
#define MESSAGES(X) \
    X(Object *, alloc, "alloc") \
    X(Object *, init, "init") \
    X(Object *, retain, "retain") \
    X(void, release, "release") \
    X(Boolean, responds_to, "respondsToSelector:", Selector *) \
    X(Object *, string, "stringWithCString:encoding:", const char *, uint64_t) \
    X(const char *, text, "UTF8String") \
    X(uint64_t, count, "count") \
    X(Object *, item, "objectAtIndex:", uint64_t) \
    X(int64_t, code, "code") \
    X(Object *, description, "localizedDescription") \
    /* To a device. */ \
    X(Object *, name, "name") \
    X(uint64_t, registry_id, "registryID") \
    X(Boolean, supports_family, "supportsFamily:", int64_t) \
    X(Boolean, has_unified_memory, "hasUnifiedMemory") \
    X(Boolean, is_low_power, "isLowPower") \
    X(Boolean, is_removable, "isRemovable") \
    X(uint64_t, location, "location") \
    X(uint64_t, location_number, "locationNumber") \
    X(uint64_t, max_buffer_length, "maxBufferLength") \
    X(uint64_t, max_shared_bytes, "maxThreadgroupMemoryLength") \
    X(Extents, max_group_extents, "maxThreadsPerThreadgroup") \
    X(uint64_t, working_set_bytes, "recommendedMaxWorkingSetSize") \
    X(Object *, new_queue, "newCommandQueue") \
    X(Object *, new_buffer, "newBufferWithLength:options:", uint64_t, uint64_t) \
    X(Object *, new_library, "newLibraryWithSource:options:error:", Object *, Object *, Object **) \
    X(Object *, new_pipeline, "newComputePipelineStateWithFunction:error:", Object *, Object **) \
    /* To options for the compiler, a library and a pipeline. */ \
    X(void, set_language_version, "setLanguageVersion:", uint64_t) \
    X(void, set_fast_math, "setFastMathEnabled:", Boolean) \
    X(void, set_math_mode, "setMathMode:", int64_t) \
    X(void, set_math_functions, "setMathFloatingPointFunctions:", int64_t) \
    X(Object *, new_function, "newFunctionWithName:", Object *) \
    X(uint64_t, max_group_threads, "maxTotalThreadsPerThreadgroup") \
    X(uint64_t, subgroup_threads, "threadExecutionWidth") \
    /* To a buffer. A queue has a device too. */ \
    X(Object *, device, "device") \
    X(uint64_t, length, "length") \
    X(void *, contents, "contents") \
    X(uint64_t, address, "gpuAddress") \
    X(uint64_t, hazard_tracking, "hazardTrackingMode") \
    /* To a queue and a command buffer. */ \
    X(Object *, command_buffer, "commandBuffer") \
    X(Object *, encoder, "computeCommandEncoderWithDispatchType:", uint64_t) \
    X(void, commit, "commit") \
    X(void, wait, "waitUntilCompleted") \
    X(uint64_t, status, "status") \
    X(Object *, error, "error") \
    /* To an encoder. */ \
    X(void, set_pipeline, "setComputePipelineState:", Object *) \
    X(void, set_buffer, "setBuffer:offset:atIndex:", Object *, uint64_t, uint64_t) \
    X(void, set_bytes, "setBytes:length:atIndex:", const void *, uint64_t, uint64_t) \
    X(void, use_resource, "useResource:usage:", Object *, uint64_t) \
    X(void, dispatch, "dispatchThreadgroups:threadsPerThreadgroup:", Extents, Extents) \
    X(void, barrier, "memoryBarrierWithScope:", uint64_t) \
    X(void, end_encoding, "endEncoding")
// clang-format on

// objc_msgSend jumps to the method, so it must be called with exactly the method's type.
#define AS_MESSAGE(Result, name, text, ...)                                                        \
    struct {                                                                                       \
        Result (*send)(Object *, Selector *, ##__VA_ARGS__);                                       \
        Selector *selector;                                                                        \
    } name;

typedef struct {
    void *objective_c_library;
    void *metal_library;
    struct {
        OBJECTIVE_C_FUNCTIONS(AS_FUNCTION_POINTER)
    } objective_c;
    struct {
        METAL_FUNCTIONS(AS_FUNCTION_POINTER)
    } functions;
    MESSAGES(AS_MESSAGE)
} Framework;

// A message to null does nothing, and gives zero.
#define SEND(metal, receiver, message, ...)                                                        \
    (metal)->message.send(receiver, (metal)->message.selector, ##__VA_ARGS__)
#define RESPONDS(metal, receiver, message)                                                         \
    SEND(metal, receiver, responds_to, (metal)->message.selector)

// Starts from zeros. What it has opened must be closed, even if it fails.
dcg_status dcgrt_metal_open_framework(Framework *metal, dcg_error *error);
void dcgrt_metal_close_framework(Framework *metal);

// What an NSError, which may be null, says. The text lasts as long as the pool.
const char *dcgrt_metal_cause(const Framework *metal, Object *failure);

static inline void *begin_pool(const Framework *metal) {
    return metal->objective_c.objc_autoreleasePoolPush();
}

static inline void end_pool(const Framework *metal, void *pool) {
    metal->objective_c.objc_autoreleasePoolPop(pool);
}

// For use outside a pool: an object may autorelease others as it goes.
static inline void release_object(const Framework *metal, Object *object) {
    void *pool = begin_pool(metal);
    SEND(metal, object, release);
    end_pool(metal, pool);
}
