// The VALUE of `--in NAME=VALUE`: a number or an array file, in the parameter's element type.
#pragma once

#include "tools/cli/command.h"

// If the value is a file, its path is added to `files`.
dcg_tensor read_value(Arena *arena, const dcg_parameter_info *parameter, const char *value,
                      Words *files);
