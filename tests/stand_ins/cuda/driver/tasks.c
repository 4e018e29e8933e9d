// Launches and copies: what makes one valid, and doing it.
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

// Later drivers and GPUs allow more, but not all of them.
enum { MAX_PARAMETER_BYTES = 4096 };

static size_t parameter_bytes(char letter) {
    return letter == 'p' ? sizeof(CUdeviceptr) : (size_t)(letter - '0');
}

// Where a parameter lies in a buffer of them, given where the one before ended.
static size_t parameter_offset(size_t end, char letter) {
    size_t bytes = parameter_bytes(letter);
    return (end + bytes - 1) / bytes * bytes;
}

static size_t all_parameter_bytes(CUfunction function) {
    size_t end = 0;
    for (const char *letter = function->parameters; *letter; letter++) {
        end = parameter_offset(end, *letter) + parameter_bytes(*letter);
    }
    return end;
}

static const char *find_argument_buffer(CUfunction function, void **extra) {
    const char *buffer = NULL;
    const size_t *bytes = NULL;
    for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) {
            buffer = extra[1];
        } else {
            CHECK(*extra == CU_LAUNCH_PARAM_BUFFER_SIZE, "%p is not an extra option", *extra);
            bytes = extra[1];
        }
    }
    CHECK(buffer && bytes, "a buffer of arguments needs both a pointer and a size");
    CHECK(*bytes == all_parameter_bytes(function), "%s takes %zu bytes of arguments, not %zu",
          function->name, all_parameter_bytes(function), *bytes);
    return buffer;
}

static uint64_t *gather_arguments(const CUDA_KERNEL_NODE_PARAMS *launch) {
    const char *letters = launch->func->parameters;
    CHECK(!launch->kernelParams != !launch->extra || !*letters,
          "the arguments must be given in exactly one way");
    const char *buffer = launch->extra ? find_argument_buffer(launch->func, launch->extra) : NULL;
    uint64_t *words = simulation_allocate(strlen(letters) * sizeof *words);
    size_t end = 0;
    for (size_t i = 0; letters[i]; i++) {
        size_t offset = parameter_offset(end, letters[i]);
        end = offset + parameter_bytes(letters[i]);
        memcpy(&words[i], buffer ? buffer + offset : launch->kernelParams[i], end - offset);
    }
    return words;
}

static void check_limit(CUfunction function, const char *what, size_t amount, size_t limit) {
    CHECK(amount <= limit, "%s has %zu %s, past the limit of %zu", function->name, amount, what,
          limit);
}

static void check_limits(const CUDA_KERNEL_NODE_PARAMS *launch) {
    CUfunction function = launch->func;
    CUdevice device = function->object.context->device;
    CHECK(launch->gridDimX > 0 && launch->blockDimX > 0, "an empty launch of %s", function->name);
    CHECK(launch->gridDimY == 1 && launch->gridDimZ == 1 && launch->blockDimY == 1 &&
              launch->blockDimZ == 1,
          "more axes than one are not simulated");
    check_limit(function, "blocks", launch->gridDimX,
                (size_t)device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
    check_limit(function, "threads in a block", launch->blockDimX,
                (size_t)device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    check_limit(function, "threads along an axis", launch->blockDimX,
                (size_t)device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
    check_limit(function, "threads for its launch bounds", launch->blockDimX,
                function->max_threads);
    check_limit(function, "bytes of shared memory", simulation_shared_bytes(function->kernel),
                (size_t)device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK));
    check_limit(function, "bytes of dynamic shared memory", launch->sharedMemBytes,
                function->max_dynamic_bytes);
    check_limit(function, "bytes of parameters", all_parameter_bytes(function),
                MAX_PARAMETER_BYTES);
}

Task launch_task(const CUDA_KERNEL_NODE_PARAMS *launch) {
    CUfunction function = use_object(launch->func, "function");
    CHECK(function->object.context == current_context(), "%s is another context's", function->name);
    check_limits(launch);
    return (Task){
        .context = function->object.context,
        .function = function,
        .groups = {launch->gridDimX, 1, 1},
        .threads = launch->blockDimX,
        .dynamic_bytes = launch->sharedMemBytes,
        .arguments = gather_arguments(launch),
    };
}

static void check_copy(const Task *task) {
    check_range(task->context, task->destination, task->bytes);
    check_range(task->context, task->source, task->bytes);
    CHECK(task->destination + task->bytes <= task->source ||
              task->source + task->bytes <= task->destination,
          "the two ends of a copy overlap");
}

Task copy_task(CUcontext context, CUdeviceptr destination, CUdeviceptr source, size_t bytes) {
    Task task = {context, .destination = destination, .source = source, .bytes = bytes};
    CHECK(bytes > 0, "a copy of no bytes");
    check_copy(&task);
    return task;
}

Task duplicate_task(const Task *task) {
    Task duplicate = *task;
    if (task->function) {
        use_object(task->function, "function");
        size_t bytes = strlen(task->function->parameters) * sizeof *task->arguments;
        duplicate.arguments = memcpy(simulation_allocate(bytes), task->arguments, bytes);
    }
    return duplicate;
}

// The host's memory would not fault here, as it does on a GPU.
static void check_pointers(const Task *task) {
    const char *letters = task->function->parameters;
    for (size_t i = 0; letters[i]; i++) {
        if (letters[i] == 'p') {
            check_range(task->context, task->arguments[i], 0);
        }
    }
}

void run_task(const Task *task) {
    if (task->function) {
        use_object(task->function, "function");
        check_pointers(task);
        simulation_launch(task->function->kernel, task->groups, task->threads, task->dynamic_bytes,
                          task->arguments);
    } else if (task->bytes > 0) {
        if (!task->may_be_pageable) {
            check_copy(task);
        }
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a device's address is the host's here
        memcpy((void *)task->destination, (const void *)task->source, task->bytes);
    }
}
