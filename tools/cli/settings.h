// The runtime's options, from --config, --set and --device, and the context that they make.
#pragma once

#include "tools/cli/command.h"

// Like all that the tools create, these are destroyed with the invocation's arena.
void read_settings(Invocation *invocation);
dcg_context *open_context(const Invocation *invocation);
