// Running a command buffer's dispatches, in as bad an order as Metal may.
#include "metal.h"

#include <stdlib.h>
#include <string.h>

enum { USAGE_READ = 1, USAGE_WRITE = 2 };

// Apple's GPUs take subnormal f32 values for 0 in arithmetic. Gives the mode that was replaced.
#ifdef __x86_64__
enum { FLUSHING_MODE = 0x9fc0 };

static uint64_t swap_float_mode(uint64_t mode) {
    uint64_t earlier = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr((unsigned)mode);
    return earlier;
}
#else
enum { FLUSHING_MODE = 1 << 24 };

static uint64_t swap_float_mode(uint64_t mode) {
    uint64_t earlier = 0;
    __asm__ volatile("mrs %0, fpcr; msr fpcr, %1" : "=&r"(earlier) : "r"(mode));
    return earlier;
}
#endif

// Where the host has what a kernel would find at a GPU's address.
static char *resolve_address(const Dispatch *dispatch, uint64_t address, uint64_t usage) {
    for (const Resident *each = dispatch->residents; each; each = each->next) {
        uint64_t offset = address - each->buffer->address;
        if (offset < each->buffer->length && (each->usage & usage)) {
            return each->buffer->bytes + offset;
        }
    }
    simulation_reject("kernel %s has the address of a buffer that is not resident for %s",
                      dispatch->pipeline->signature->name,
                      usage == USAGE_READ ? "reading" : "writing");
}

// For `free`.
static char **resolve_table(const Dispatch *dispatch, const Binding *table, const char *pointers) {
    size_t count = strlen(pointers);
    REQUIRE(table->length >= count * sizeof(uint64_t), "an argument buffer that is too short");
    char **resolved = (char **)simulation_allocate(count * sizeof *resolved);
    for (size_t i = 0; i < count; i++) {
        uint64_t address = 0;
        memcpy(&address, table->bytes + (i * sizeof address), sizeof address);
        resolved[i] =
            resolve_address(dispatch, address, pointers[i] == 'r' ? USAGE_READ : USAGE_WRITE);
    }
    return resolved;
}

static void run_dispatch(const Dispatch *dispatch) {
    const SlotUse *uses = dispatch->pipeline->signature->slots;
    void *arguments[SLOT_COUNT];
    for (int i = 0; i < SLOT_COUNT; i++) {
        const Binding *slot = &dispatch->slots[i];
        arguments[i] = uses[i].pointers ? (void *)resolve_table(dispatch, slot, uses[i].pointers)
                                        : slot->bytes;
    }
    uint64_t mode = swap_float_mode(FLUSHING_MODE);
    simulation_launch(dispatch->pipeline->kernel, dispatch->groups, dispatch->threads, 0,
                      (const void *)arguments);
    swap_float_mode(mode);
    for (int i = 0; i < SLOT_COUNT; i++) {
        free(uses[i].pointers ? arguments[i] : NULL);
    }
}

// Each step takes any of those left but the last, so the order is never the one that was encoded.
static void run_unordered(Dispatch *dispatches, size_t count) {
    for (size_t left = count; left > 1; left--) {
        size_t chosen = simulation_random(left - 1);
        Dispatch last = dispatches[left - 1];
        dispatches[left - 1] = dispatches[chosen];
        dispatches[chosen] = last;
    }
    for (size_t i = 0; i < count; i++) {
        run_dispatch(&dispatches[i]);
    }
}

void run_dispatches(Dispatch *dispatches, size_t count) {
    device_enter();
    size_t first = 0;
    for (size_t end = 1; end <= count; end++) {
        if (end == count || dispatches[end].is_ordered) {
            run_unordered(&dispatches[first], end - first);
            first = end;
        }
    }
    device_leave();
}
