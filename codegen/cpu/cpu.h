// The CPU back end, as the rest of codegen/ sees it.
#pragma once

#include "codegen/codegen.h"

// Fills in the variant's image and entry offsets.
bool generate_cpu_code(Arena *arena, Variant *variant, Diagnostics *diagnostics);

// Appends LISTING_LLVM or LISTING_ASSEMBLY.
bool generate_cpu_listing(Arena *arena, const Variant *variant, Listing listing, Text *text,
                          Diagnostics *diagnostics);
