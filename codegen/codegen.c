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
        Text cubin = {.arena = ir->arena};
        return compile_cuda(ir->arena, variant, text, &cubin, diagnostics);
    }
    print_gpu_source(text, variant);
    return true;
}

static CodeSpan append_span(Text *code, const char *bytes, size_t size) {
    text_repeat(code, '\0', -code->size % DCGX_CODE_ALIGNMENT);
    CodeSpan span = {code->size, size};
    text_append_bytes(code, bytes, size);
    return span;
}

bool generate_code(Ir *ir, Variant *variant, Diagnostics *diagnostics) {
    Backend backend = variant->target->backend;
    if (backend == BACKEND_CPU) {
        return generate_cpu_code(ir->arena, variant, diagnostics);
    }
    if (backend == BACKEND_VULKAN) {
        diagnose_error(diagnostics, (Origin){0}, "this build of dcg cannot make SPIR-V");
        return false;
    }
    Text text = {.arena = ir->arena};
    Text binary = {.arena = ir->arena};
    if (backend == BACKEND_METAL) {
        print_gpu_source(&text, variant);
    } else if (!compile_cuda(ir->arena, variant, &text, &binary, diagnostics)) {
        return false;
    }
    variant->code = (Text){.arena = ir->arena};
    Entry entry = {.code = append_span(&variant->code, text_string(&text), text.size + 1)};
    entry.binary = append_span(&variant->code, text_string(&binary), binary.size);
    FOR_EACH (plan, variant->plans) {
        for (int i = 0; i < (*plan)->kernels.count; i++) {
            PUSH(ir->arena, variant->entries, entry);
        }
    }
    return true;
}
