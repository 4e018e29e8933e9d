// LLVM's description of each CPU target.
#pragma once

#include "ir/target.h"
#include "support/diagnostics.h"

#include <llvm-c/TargetMachine.h>

// Lasts as long as the arena. Null after a diagnostic.
LLVMTargetMachineRef create_machine(Arena *arena, const Target *target, Diagnostics *diagnostics);

// Gives a message from LLVM, which may be null, to the arena to dispose of.
const char *adopt_message(Arena *arena, char *message);
