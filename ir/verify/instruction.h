// The rules that one instruction of a kernel must keep, wherever it stands.
#pragma once

#include "ir/kernel.h"
#include "ir/target.h"

// Judges its types and lanes, and whether the target has it. It has the operands that its operation
// takes, and an access has a buffer. Gives the fault as the rest of a sentence, or null.
const char *instruction_fault(const Instruction *instruction, const Target *target);
