// The target for a device that the runtime has found.
#pragma once

#include "ir/target.h"
#include "support/arena.h"

#include <dcg/runtime.h>

// The newest built-in target that the device runs, with the device's own limits and features. Null
// if it runs none.
const Target *target_for_device(Arena *arena, const dcg_device_info *device);
