// dcg config: the options as --config and --set leave them.
#pragma once

#include "tools/cli/command.h"

void config_command(const Invocation *invocation);
