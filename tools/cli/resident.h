// Putting a graph's arguments on its device.
#pragma once

#include "tools/cli/arguments.h"

// The same arguments, with each tensor in a buffer of the module's device that the arena destroys.
// A scalar that is only read stays where it is, as an application would have it.
dcg_tensor *make_resident(Arena *arena, dcg_context *context, const dcg_module *module,
                          const Arguments *arguments);
