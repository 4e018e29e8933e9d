// Hands a variant to the emitter of its back end.
#include "codegen/codegen.h"
#include "codegen/cpu/cpu.h"
#include "codegen/gpu/gpu.h"

bool generate_listing(Ir *ir, const Variant *variant, Listing listing, Text *text,
                      Diagnostics *diagnostics) {
    if (listing == LISTING_LLVM || listing == LISTING_ASSEMBLY) {
        return generate_cpu_listing(ir->arena, variant, listing, text, diagnostics);
    }
    if (listing == LISTING_PTX) {
        return generate_ptx(ir->arena, variant, text, diagnostics);
    }
    print_gpu_source(text, variant);
    return true;
}

bool generate_code(Ir *ir, Variant *variant, Diagnostics *diagnostics) {
    Backend backend = variant->target->backend;
    if (backend == BACKEND_CPU) {
        return generate_cpu_code(ir->arena, variant, diagnostics);
    }
    variant->code = (Text){.arena = ir->arena};
    return generate_listing(ir, variant, backend == BACKEND_CUDA ? LISTING_PTX : LISTING_MSL,
                            &variant->code, diagnostics);
}
