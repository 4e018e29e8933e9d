// A fiber at rest has the registers that a call must preserve on top of its stack.
#include "switch.h"

#include <stdint.h>

#if defined(__x86_64__)

// Six registers, the return address, and the space of a call's own.
enum { FRAME_WORDS = 8, RETURN_WORD = 6 };

__asm__(".text; .globl switch_fiber; .hidden switch_fiber; switch_fiber:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "ret");

#elif defined(__aarch64__)

enum { FRAME_WORDS = 20, RETURN_WORD = 11 };

#define EACH_PAIR(op)                                                                              \
    op " x19, x20, [sp, 0];" op " x21, x22, [sp, 16];" op " x23, x24, [sp, 32];" op                \
       " x25, x26, [sp, 48];" op " x27, x28, [sp, 64];" op " x29, x30, [sp, 80];" op               \
       " d8, d9, [sp, 96];" op " d10, d11, [sp, 112];" op " d12, d13, [sp, 128];" op               \
       " d14, d15, [sp, 144];"

__asm__(".text; .balign 4; .globl switch_fiber; .hidden switch_fiber; switch_fiber:\n"
        "sub sp, sp, 160;" EACH_PAIR("stp") "mov x2, sp; str x2, [x0]; mov sp, x1;" //
        EACH_PAIR("ldp") "add sp, sp, 160; ret");

#else
#error "The stand-ins run on x86-64 and arm64."
#endif

void *prepare_fiber(char *stack, size_t bytes, void (*start)(void)) {
    uintptr_t *frame = (uintptr_t *)(stack + bytes) - FRAME_WORDS;
    frame[RETURN_WORD] = (uintptr_t)start;
    return frame;
}
