// The drivers that this runtime has. A vendor's own reaches more of its GPUs than Vulkan does.
#include "runtime/drivers/driver.h"

const Driver *const dcgrt_drivers[] = {
    &dcgrt_cuda_driver, &dcgrt_metal_driver, &dcgrt_vulkan_driver, &dcgrt_cpu_driver, NULL,
};
