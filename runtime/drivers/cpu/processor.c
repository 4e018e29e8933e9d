// All that differs between instruction sets: their levels, and their floating-point modes.
#include "runtime/drivers/cpu/machine.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#if defined(__x86_64__)

#include <cpuid.h>

typedef struct {
    unsigned eax;
    unsigned ebx;
    unsigned ecx;
    unsigned edx;
} Registers;

// A leaf that the processor lacks is all zeros.
static Registers query(unsigned leaf) {
    Registers result = {0};
    __get_cpuid_count(leaf, 0, &result.eax, &result.ebx, &result.ecx, &result.edx);
    return result;
}

static bool has_all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

// The registers that the operating system saves at a switch of threads. Others cannot be used.
enum { SAVES_AVX = 0x06, SAVES_AVX512 = 0xE6 };

static unsigned saved_registers(void) {
    unsigned low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}

// From 1 to 4, as the x86-64 psABI defines them.
static int level(void) {
    unsigned basic = query(1).ecx;
    unsigned structured = query(7).ebx;
    unsigned extended = query(0x80000001).ecx;
    if (!has_all(basic,
                 bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) ||
        !has_all(extended, bit_LAHF_LM)) {
        return 1;
    }
    if (!has_all(basic, bit_AVX | bit_F16C | bit_FMA | bit_MOVBE | bit_OSXSAVE) ||
        !has_all(structured, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(extended, bit_LZCNT) ||
        !has_all(saved_registers(), SAVES_AVX)) {
        return 2;
    }
    unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    return has_all(structured, avx512) && has_all(saved_registers(), SAVES_AVX512) ? 4 : 3;
}

Processor dcgrt_identify_processor(void) {
    static const char *const families[] = {"x86-64-v4", "x86-64-v3", "x86-64-v2", "x86-64", NULL};
    Processor processor = {.families = &families[4 - level()]};
    Registers brand[] = {query(0x80000002), query(0x80000003), query(0x80000004), {0}};
    const char *name = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(name);
    while (length > 0 && name[length - 1] == ' ') {
        length--;
    }
    snprintf(processor.name, sizeof processor.name, "%.*s", length ? length : -1,
             length ? name : "x86-64 processor");
    return processor;
}

// MXCSR. Its low bits only record past exceptions.
enum { DEFAULT_MODE = 0x1F80, MODE_BITS = 0xFFC0 };

static FloatMode read_mode(void) {
    return __builtin_ia32_stmxcsr();
}

static void write_mode(FloatMode mode) {
    __builtin_ia32_ldmxcsr((unsigned)mode);
}

#elif defined(__aarch64__)

#ifdef __APPLE__

#include <sys/sysctl.h>

// Every Mac with such a processor has at least the instructions of the M1.
Processor dcgrt_identify_processor(void) {
    static const char *const families[] = {"arm64-macos", "arm64", NULL};
    Processor processor = {"Apple processor", families};
    size_t room = sizeof processor.name - 1;
    sysctlbyname("machdep.cpu.brand_string", processor.name, &room, NULL, 0);
    return processor;
}

#else

Processor dcgrt_identify_processor(void) {
    static const char *const families[] = {"arm64", NULL};
    return (Processor){"arm64 processor", families};
}

#endif

// FPCR.
enum { DEFAULT_MODE = 0, MODE_BITS = 0x07FFFFFF };

static FloatMode read_mode(void) {
    FloatMode mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void write_mode(FloatMode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#else
#error "the runtime needs an x86-64 or arm64 processor"
#endif

// Writing the mode can stall the core, so it is done only where it differs.
FloatMode dcgrt_enter_default_float_mode(void) {
    FloatMode mode = read_mode();
    if ((mode & MODE_BITS) != DEFAULT_MODE) {
        write_mode(DEFAULT_MODE);
    }
    return mode;
}

void dcgrt_restore_float_mode(FloatMode mode) {
    if ((mode & MODE_BITS) != DEFAULT_MODE) {
        write_mode(mode);
    }
}
