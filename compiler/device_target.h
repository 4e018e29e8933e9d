// The target for a device that the runtime has found.
#pragma once

#include "ir/target.h"
#include "support/arena.h"

#include <dcg/runtime.h>

// The nearest built-in target that the device runs, fitted to the limits that it states. Null, with
// the reason, if there is none.
const Target *target_for_device(Arena *arena, const dcg_device_info *device, const char **problem);
