// What each CPU family is called in LLVM, and which of them this machine is.
#include "codegen/cpu/machine.h"
#include "codegen/codegen.h"

#include <llvm-c/Core.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    const char *family;
    const char *triple;
    const char *cpu;
    const char *features;
} Family;

static const Family FAMILIES[] = {
    {"x86-64", "x86_64-unknown-linux-gnu", "x86-64", ""},
    {"x86-64-v3", "x86_64-unknown-linux-gnu", "x86-64-v3", ""},
    {"x86-64-v4", "x86_64-unknown-linux-gnu", "x86-64-v4", ""},
    // An image is the same on every system, since no call in or out of it passes anything on the
    // stack or narrower than a register. But macOS keeps x18 for itself.
    {"arm64", "aarch64-unknown-linux-gnu", "generic", "+neon,+reserve-x18"},
    {"arm64-macos", "aarch64-unknown-linux-gnu", "apple-m1", "+reserve-x18"},
};

static void register_targets(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
}

static void release_message(void *message) {
    LLVMDisposeMessage(message);
}

static void release_machine(void *machine) {
    LLVMDisposeTargetMachine(machine);
}

const char *adopt_message(Arena *arena, char *message) {
    arena_defer(arena, release_message, message);
    return message;
}

static const Family *find_family(const char *name) {
    for (int i = 0; i < COUNT_OF(FAMILIES); i++) {
        if (strcmp(FAMILIES[i].family, name) == 0) {
            return &FAMILIES[i];
        }
    }
    return NULL;
}

LLVMTargetMachineRef create_machine(Arena *arena, const Target *target, Diagnostics *diagnostics) {
    // LLVM's registry belongs to the process, and two threads must not fill it at once.
    static pthread_once_t registration = PTHREAD_ONCE_INIT;
    pthread_once(&registration, register_targets);

    const Family *family = find_family(target->family);
    if (!family) {
        diagnose_error(diagnostics, (Origin){0}, "there is no CPU family '%s'", target->family);
        return NULL;
    }
    LLVMTargetRef architecture = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(family->triple, &architecture, &message)) {
        diagnose_bug(diagnostics, "%s", adopt_message(arena, message));
        return NULL;
    }
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(architecture, family->triple, family->cpu, family->features,
                                LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    arena_defer(arena, release_machine, machine);
    return machine;
}

// `present` is LLVM's list, such as "+avx,-avx512f,+bmi", which counts what the system has enabled.
static bool has_features(const char *present, const char *const *wanted) {
    for (; *wanted; wanted++) {
        size_t length = strlen(*wanted);
        const char *found = strstr(present, *wanted);
        while (found && found[length] != ',' && found[length] != '\0') {
            found = strstr(found + length, *wanted);
        }
        if (!found) {
            return false;
        }
    }
    return true;
}

const Target *host_cpu_target(void) {
    static const char *const LEVEL_3[] = {"+avx2", "+bmi",   "+bmi2",  "+f16c",
                                          "+fma",  "+lzcnt", "+movbe", NULL};
    static const char *const LEVEL_4[] = {"+avx512f",  "+avx512bw", "+avx512cd",
                                          "+avx512dq", "+avx512vl", NULL};
#if defined(__aarch64__) && defined(__APPLE__)
    const char *name = "arm64-macos";
#elif defined(__aarch64__)
    const char *name = "arm64";
#else
    const char *name = "x86-64";
#endif
    char *present = LLVMGetHostCPUFeatures();
    if (has_features(present, LEVEL_3)) {
        name = has_features(present, LEVEL_4) ? "x86-64-v4" : "x86-64-v3";
    }
    LLVMDisposeMessage(present);
    return target_named(name);
}
