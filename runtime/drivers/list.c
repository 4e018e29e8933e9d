// The drivers that this runtime has.
#include "runtime/drivers/driver.h"

const Driver *const dcgrt_drivers[] = {
    // A vendor's own interface reaches more of its GPUs than Vulkan does. NVIDIA's:
    &dcgrt_cuda_driver,

    // Apple's:
    &dcgrt_metal_driver,

    // Anyone's:
    &dcgrt_vulkan_driver,

    // Every machine has this one.
    &dcgrt_cpu_driver,
    NULL,
};
