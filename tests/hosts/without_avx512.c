// Preloaded into dcg, this has LLVM use AVX2 where it is asked for AVX-512. The kernels keep the
// schedules, vectors and masks of the AVX-512 record, and LLVM does each vector in halves.
#include <dlfcn.h>
#include <string.h>

typedef void *Creator(void *target, const char *triple, const char *cpu, const char *features,
                      int level, int relocation, int model);

Creator LLVMCreateTargetMachine;

void *LLVMCreateTargetMachine(void *target, const char *triple, const char *cpu,
                              const char *features, int level, int relocation, int model) {
    Creator *create = (Creator *)dlsym(RTLD_NEXT, "LLVMCreateTargetMachine");
    cpu = strcmp(cpu, "x86-64-v4") == 0 ? "x86-64-v3" : cpu;
    return create(target, triple, cpu, features, level, relocation, model);
}
