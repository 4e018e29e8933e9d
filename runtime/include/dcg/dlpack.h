// Takes arguments from NumPy, PyTorch and others that speak DLPack, with no copy.
//
// This header neither needs nor clashes with DLPack's own. Where a function takes `dlpack`, that
// points at a DLTensor, or at the same layout under the name below. A DLManagedTensor begins with
// one. The tensor stays its owner's, and must last until the run is over.
#ifndef DCG_DLPACK_H
#define DCG_DLPACK_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { // of `device_type`
    DCG_DLPACK_CPU = 1,
    DCG_DLPACK_CUDA = 2,
    DCG_DLPACK_CUDA_HOST = 3,
    DCG_DLPACK_METAL = 8,
    DCG_DLPACK_CUDA_MANAGED = 13,
};

enum { // of `code`
    DCG_DLPACK_INT = 0,
    DCG_DLPACK_UINT = 1,
    DCG_DLPACK_FLOAT = 2,
    DCG_DLPACK_BFLOAT = 4,
    DCG_DLPACK_BOOL = 6,
};

enum { DCG_DLPACK_READ_ONLY = 1 }; // of `flags`

// A DLTensor.
typedef struct dcg_dlpack_tensor {
    void *data;
    int32_t device_type;
    int32_t device_id;
    int32_t ndim;
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; // in elements; null means row-major
    uint64_t byte_offset;
} dcg_dlpack_tensor;

// A DLManagedTensorVersioned, which is what Python's "dltensor_versioned" capsule holds. Read past
// `deleter` only if `major` is 1, and make no result or inout of one that is read-only.
typedef struct dcg_dlpack_managed {
    uint32_t major;
    uint32_t minor;
    void *manager_ctx;
    void (*deleter)(struct dcg_dlpack_managed *self);
    uint64_t flags;
    dcg_dlpack_tensor dl_tensor;
} dcg_dlpack_managed;

// Describes a tensor that is in the host's memory. It refuses one whose elements are not row-major
// with no gaps, such as a transposed view.
DCG_API dcg_status dcg_tensor_from_dlpack(const void *dlpack, dcg_tensor *tensor, dcg_error *error);

// The same for one on the CUDA or Metal device where the module runs. It wraps the memory as
// dcg_buffer_wrap does, and the caller must destroy `tensor->buffer`.
DCG_API dcg_status dcg_tensor_wrap_dlpack(const dcg_module *module, const void *dlpack,
                                          dcg_tensor *tensor, dcg_error *error);

#ifdef __cplusplus
}
#endif

#endif
