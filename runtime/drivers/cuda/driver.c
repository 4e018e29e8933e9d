// The driver for NVIDIA's GPUs, through libcuda alone: its hooks, and its errors.
#include "runtime/drivers/cuda/gpu.h"

dcg_status dcgrt_cuda_fail(const Cuda *cuda, CUresult result, const char *action,
                           dcg_error *error) {
    const char *cause = NULL;
    if (cuda->cuGetErrorString(result, &cause) != CUDA_SUCCESS) {
        cause = "an unknown error";
    }
    dcg_status status = result == CUDA_ERROR_OUT_OF_MEMORY ? DCG_ERROR_MEMORY : DCG_ERROR_DEVICE;
    return FAIL(error, status, "cannot %s: %s (CUDA error %u)", action, cause, result);
}

const Driver dcgrt_cuda_driver = {
    .backend = "cuda",
    .has_managed_memory = true,
    .connect = dcgrt_cuda_connect,
    .disconnect = dcgrt_cuda_disconnect,
    .open = dcgrt_cuda_open,
    .close = dcgrt_cuda_close,
    .load = dcgrt_cuda_load,
    .unload = dcgrt_cuda_unload,
    .allocate = dcgrt_cuda_allocate,
    .wrap = dcgrt_cuda_wrap,
    .release = dcgrt_cuda_release,
    .prefetch = dcgrt_cuda_prefetch,
    .finish_prefetches = dcgrt_cuda_finish_prefetches,
    .create_stream = dcgrt_cuda_create_stream,
    .destroy_stream = dcgrt_cuda_destroy_stream,
    .record = dcgrt_cuda_record,
    .discard = dcgrt_cuda_discard,
    .submit = dcgrt_cuda_submit,
    .wait = dcgrt_cuda_wait,
    .has_ended = dcgrt_cuda_has_ended,
    .takes_table = dcgrt_cuda_takes_table,
};
