// The commands that describe a module and this machine's devices.
#pragma once

#include "tools/cli/command.h"

void inspect_command(const Invocation *invocation);
void devices_command(const Invocation *invocation);
