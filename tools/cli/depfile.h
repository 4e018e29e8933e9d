// The rule that `dcg compile --depfile` writes, which tells Make or Ninja what an output came from.
#pragma once

#include "tools/cli/command.h"

#include <dcg/compiler.h>

// Exits if a path is one that a rule cannot hold.
const char *depfile_text(const Invocation *invocation, const dcg_output *compiled);
