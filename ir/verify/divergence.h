// Checks that the threads which a barrier or an exchange needs all reach it.
#pragma once

#include "ir/kernel.h"
#include "ir/target.h"

// The first such instruction under control flow that differs among its threads, or null. The
// kernel is otherwise sound.
const Instruction *divergent_meeting(Arena *arena, const Kernel *kernel, const Target *target);
