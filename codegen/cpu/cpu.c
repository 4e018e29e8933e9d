// Takes a variant's kernels through LLVM: build, verify, tidy, emit, link.
#include "codegen/cpu/cpu.h"
#include "codegen/cpu/emitter.h"
#include "codegen/cpu/link.h"
#include "codegen/cpu/machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

// Kernels arrive vectorised and scheduled, so LLVM only tidies: variables into registers, and what
// is invariant out of loops. Rotation lets a load leave a loop that may not run. Nothing here can
// make a loop into a library call.
#define COMBINE "instcombine<no-verify-fixpoint>"
static const char PIPELINE[] = "function(sroa,early-cse<memssa>," COMBINE ",simplifycfg,"
                               "loop-mssa(licm,loop-rotate,licm),"
                               "early-cse<memssa>," COMBINE ",simplifycfg)";

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    LLVMTargetMachineRef machine;
    LLVMModuleRef module;
} Compilation;

static void release_context(void *context) {
    LLVMContextDispose(context); // and the modules in it
}

static void release_builder(void *builder) {
    LLVMDisposeBuilder(builder);
}

static void release_memory_buffer(void *buffer) {
    LLVMDisposeMemoryBuffer(buffer);
}

static void release_error_message(void *message) {
    LLVMDisposeErrorMessage(message);
}

static LLVMBuilderRef create_builder(Arena *arena, LLVMContextRef context) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    arena_defer(arena, release_builder, builder);
    return builder;
}

static LLVMModuleRef build_module(Arena *arena, LLVMTargetMachineRef machine,
                                  const Variant *variant) {
    LLVMContextRef context = LLVMContextCreate();
    arena_defer(arena, release_context, context);
    Emitter emitter = {
        .arena = arena,
        .target = variant->target,
        .context = context,
        .module = LLVMModuleCreateWithNameInContext(variant->target->name, context),
        .builder = create_builder(arena, context),
        .prologue = create_builder(arena, context),
    };
    LLVMSetTarget(emitter.module, adopt_message(arena, LLVMGetTargetMachineTriple(machine)));
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(emitter.module, layout);
    LLVMDisposeTargetData(layout);
    FOR_EACH (plan, variant->plans) {
        FOR_EACH (kernel, (*plan)->kernels) {
            emit_kernel(&emitter, *kernel);
        }
    }
    return emitter.module;
}

static bool verify_module(const Compilation *compilation) {
    char *message = NULL;
    bool is_broken = LLVMVerifyModule(compilation->module, LLVMReturnStatusAction, &message);
    adopt_message(compilation->arena, message);
    if (is_broken) {
        diagnose_bug(compilation->diagnostics, "LLVM refuses the CPU code: %s", message);
    }
    return !is_broken;
}

static bool optimize_module(const Compilation *compilation) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error =
        LLVMRunPasses(compilation->module, PIPELINE, compilation->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        arena_defer(compilation->arena, release_error_message, message);
        diagnose_bug(compilation->diagnostics, "LLVM refuses the list of passes: %s", message);
    }
    return !error;
}

// Gives the compilation its machine and its finished module.
static bool translate(Compilation *compilation, const Variant *variant) {
    compilation->machine =
        create_machine(compilation->arena, variant->target, compilation->diagnostics);
    if (!compilation->machine) {
        return false;
    }
    compilation->module = build_module(compilation->arena, compilation->machine, variant);
    return verify_module(compilation) && optimize_module(compilation);
}

static bool emit_file(const Compilation *compilation, LLVMCodeGenFileType type, Text *file) {
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(compilation->machine, compilation->module, type,
                                            &message, &buffer)) {
        diagnose_bug(compilation->diagnostics, "LLVM cannot emit the CPU code: %s",
                     adopt_message(compilation->arena, message));
        return false;
    }
    arena_defer(compilation->arena, release_memory_buffer, buffer);
    text_append_bytes(file, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    return true;
}

bool generate_cpu_code(Arena *arena, Variant *variant, Diagnostics *diagnostics) {
    Compilation compilation = {.arena = arena, .diagnostics = diagnostics};
    Text object = {.arena = arena};
    Image image = {.bytes = {.arena = arena}};
    if (!translate(&compilation, variant) || !emit_file(&compilation, LLVMObjectFile, &object) ||
        !link_image(arena, object.bytes, &image, diagnostics)) {
        return false;
    }
    variant->code = image.bytes;
    FOR_EACH (plan, variant->plans) {
        FOR_EACH (kernel, (*plan)->kernels) {
            const char *name = (*kernel)->name;
            const uint64_t *offset = table_get(&image.entries, name, strlen(name));
            PUSH(arena, variant->entries, (Entry){.offset = *offset});
        }
    }
    return true;
}

bool generate_cpu_listing(Arena *arena, const Variant *variant, Listing listing, Text *text,
                          Diagnostics *diagnostics) {
    Compilation compilation = {.arena = arena, .diagnostics = diagnostics};
    if (!translate(&compilation, variant)) {
        return false;
    }
    if (listing == LISTING_ASSEMBLY) {
        return emit_file(&compilation, LLVMAssemblyFile, text);
    }
    text_append(text, adopt_message(arena, LLVMPrintModuleToString(compilation.module)));
    return true;
}
