// The CPU back end, as the rest of codegen/ sees it.
#pragma once

#include "codegen/codegen.h"
#include "codegen/unit.h"

unsigned llvm_version(void);

// Leaves an ELF object in the unit's `code`.
bool compile_cpu_unit(Unit *unit);

// Leaves LLVM's IR or assembly there.
bool list_cpu_unit(Unit *unit, Listing listing);
