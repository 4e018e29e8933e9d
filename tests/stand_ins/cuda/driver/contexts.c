// Contexts, and each thread's stack of them.
#include "stand_in.h"

#include <string.h>

// No correct program comes near it, so it catches a push without its pop.
enum { MAX_DEPTH = 8 };

static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int depth;

CUcontext current_context(void) {
    CHECK(depth > 0, "no context is current");
    return use_object(stack[depth - 1], "context");
}

static void push(CUcontext context) {
    CHECK(depth < MAX_DEPTH, "contexts are pushed and never popped");
    stack[depth++] = use_object(context, "context");
}

static CUcontext create_context(CUdevice device) {
    device_attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE); // rejects a device that is not there
    CUcontext context = create_object(sizeof *context, "context", NULL);
    context->device = device;
    context->default_stream.object = (Object){"stream", context, .is_live = true};
    return context;
}

static void destroy_context(CUcontext context) {
    for (const Object *object = first_object(); object; object = object->next) {
        CHECK(!object->is_live || object->context != context,
              "the context is released before its %s", object->kind);
    }
    destroy_object(context);
}

static CUcontext find_primary_context(CUdevice device) {
    for (Object *object = first_object(); object; object = object->next) {
        CUcontext context = (CUcontext)object;
        if (strcmp(object->kind, "context") == 0 && context->device == device &&
            context->references > 0) {
            return context;
        }
    }
    return NULL;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER_API;
    CUcontext primary = find_primary_context(device);
    *context = primary ? primary : create_context(device);
    (*context)->references++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    ENTER_API;
    CUcontext context = find_primary_context(device);
    CHECK(context, "the primary context is not retained");
    if (--context->references == 0) {
        destroy_context(context);
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
                     CUdevice device) {
    ENTER_API;
    CHECK(!parameters && !flags, "parameters and flags are not simulated");
    *context = create_context(device);
    push(*context);
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context) {
    ENTER_API;
    use_object(context, "context");
    CHECK(context->references == 0, "a primary context is released, not destroyed");
    destroy_context(context);
    depth -= depth > 0 && stack[depth - 1] == context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    ENTER_API;
    push(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    ENTER_API;
    CHECK(depth > 0, "no context is current");
    depth--;
    if (context) {
        *context = stack[depth];
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER_API;
    depth -= depth > 0;
    if (context) {
        push(context);
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER_API;
    *context = depth > 0 ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    ENTER_API;
    *device = current_context()->device;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    ENTER_API;
    bool is_default = !stream || stream == CU_STREAM_LEGACY;
    if (is_default && depth == 0) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    *context = is_default ? current_context() : ((Object *)use_object(stream, "stream"))->context;
    return CUDA_SUCCESS;
}
