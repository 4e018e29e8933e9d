// The GPU back ends, as the rest of codegen/ sees them. runtime/format/gpu_abi.h says how their
// kernels are started.
#pragma once

#include "codegen/codegen.h"

// Appends CUDA C or MSL, whichever is the language of the variant's target.
void print_gpu_source(Text *text, const Variant *variant);

// Appends the PTX and the cubin that NVRTC makes of the variant's CUDA C.
bool compile_cuda(Arena *arena, const Variant *variant, Text *ptx, Text *cubin,
                  Diagnostics *diagnostics);
