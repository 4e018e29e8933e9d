// cuda.h renames these functions to their later versions. The real library still has the plain
// names, with their first signatures, so dlsym finds them and a call goes silently wrong.
#include "tests/stand_ins/fibers/engine.h"

#define OLD_VERSION(name)                                                                          \
    void name(void);                                                                               \
    void name(void) {                                                                              \
        simulation_reject(#name " is an old version of that function, with another signature");    \
    }

OLD_VERSION(cuCtxCreate)
OLD_VERSION(cuCtxDestroy)
OLD_VERSION(cuCtxPopCurrent)
OLD_VERSION(cuCtxPushCurrent)
OLD_VERSION(cuDevicePrimaryCtxRelease)
OLD_VERSION(cuDeviceTotalMem)
OLD_VERSION(cuEventDestroy)
OLD_VERSION(cuGraphAddKernelNode)
OLD_VERSION(cuGraphExecKernelNodeSetParams)
OLD_VERSION(cuGraphInstantiate)
OLD_VERSION(cuMemAlloc)
OLD_VERSION(cuMemFree)
OLD_VERSION(cuMemHostGetDevicePointer)
OLD_VERSION(cuMemPrefetchAsync)
OLD_VERSION(cuMemcpyDtoH)
OLD_VERSION(cuMemcpyHtoD)
OLD_VERSION(cuStreamDestroy)
