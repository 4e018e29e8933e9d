// Builds kernels and plans directly, for the tests of the verifiers and the emitters.
#pragma once

#include "codegen/codegen.h"
#include "ir/verify.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Each test's state. Instructions go to the end of `block`.
typedef struct {
    Arena arena;
    Ir ir;
    Diagnostics diagnostics;
    const Target *target;
    Plan *plan;
    Kernel *kernel;
    InstructionList *block;
} Builder;

static inline int create_builder(void **state) {
    Builder *b = calloc(1, sizeof *b);
    if (!b) {
        return -1;
    }
    b->ir.arena = &b->arena;
    b->diagnostics.text.arena = &b->arena;
    *state = b;
    return 0;
}

static inline int destroy_builder(void **state) {
    Builder *b = *state;
    arena_release(&b->arena);
    free(b);
    return 0;
}

#define BUILDER_TEST(test) cmocka_unit_test_setup_teardown(test, create_builder, destroy_builder)

static inline void start_kernel(Builder *b) {
    b->kernel = NEW(&b->arena, Kernel);
    b->kernel->name = arena_format(&b->arena, "test_%d", b->plan->kernels.count);
    b->kernel->group_threads = b->target->group_threads;
    b->block = &b->kernel->body;
    PUSH(&b->arena, b->plan->kernels, b->kernel);
}

// Starts a plan with one empty kernel.
static inline void start_plan(Builder *b, const char *target) {
    b->target = target_named(target);
    b->plan = NEW(&b->arena, Plan);
    b->plan->target = b->target;
    start_kernel(b);
}

static inline KernelBuffer *add_buffer(Builder *b, const char *name, Type type, bool is_written) {
    KernelBuffer *buffer = NEW(&b->arena, KernelBuffer);
    *buffer = (KernelBuffer){
        .name = name, .type = type, .is_written = is_written, .binding = b->kernel->buffers.count};
    PUSH(&b->arena, b->kernel->buffers, buffer);
    return buffer;
}

// The operands end at the first null.
static inline Instruction *add(Builder *b, Opcode op, Type type, int lanes,
                               const Instruction *first, const Instruction *second,
                               const Instruction *third) {
    Instruction *instruction = NEW(&b->arena, Instruction);
    *instruction = (Instruction){.id = b->kernel->instruction_count++,
                                 .op = op,
                                 .type = type,
                                 .lanes = lanes,
                                 .operands = {first, second, third}};
    while (instruction->operand_count < 3 && instruction->operands[instruction->operand_count]) {
        instruction->operand_count++;
    }
    PUSH(&b->arena, *b->block, instruction);
    return instruction;
}

static inline Instruction *leaf(Builder *b, Opcode op, Type type, int lanes, Bits bits) {
    Instruction *instruction = add(b, op, type, lanes, NULL, NULL, NULL);
    instruction->bits = bits;
    return instruction;
}

static inline Instruction *number(Builder *b, Type type, double value) {
    Bits bits = type_is_float(type) ? bits_from_real(type, value)
                                    : bits_from_integer(type, (uint64_t)(int64_t)value);
    return leaf(b, OP_CONSTANT, type, 1, bits);
}

static inline Instruction *unary(Builder *b, Opcode op, Type type, const Instruction *x) {
    return add(b, op, type, x->lanes, x, NULL, NULL);
}

static inline Instruction *binary(Builder *b, Opcode op, const Instruction *x,
                                  const Instruction *y) {
    return add(b, op, opcode_is(op, GIVES_BOOL) ? TYPE_BOOL : x->type, x->lanes, x, y, NULL);
}

static inline Instruction *load(Builder *b, const KernelBuffer *buffer, int lanes,
                                const Instruction *offset, const Instruction *mask) {
    Instruction *access = add(b, OP_LOAD, buffer->type, lanes, offset, mask, NULL);
    access->buffer = buffer;
    return access;
}

static inline Instruction *store(Builder *b, const KernelBuffer *buffer, const Instruction *offset,
                                 const Instruction *value, const Instruction *mask) {
    Instruction *access = add(b, OP_STORE, value->type, value->lanes, offset, value, mask);
    access->buffer = buffer;
    return access;
}

// These two leave the builder in the new body.
static inline Instruction *open_for(Builder *b, const Instruction *begin, const Instruction *end) {
    Instruction *loop = add(b, OP_FOR, TYPE_I64, 1, begin, end, number(b, TYPE_I64, 1));
    b->block = &loop->body;
    return loop;
}

static inline void open_if(Builder *b, const Instruction *condition) {
    b->block = &unary(b, OP_IF, TYPE_BOOL, condition)->body;
}

// A value that no compiler can know, from a new buffer.
static inline Instruction *unknown(Builder *b, Type type, int lanes) {
    KernelBuffer *buffer = add_buffer(b, "x", type == TYPE_BOOL ? TYPE_U8 : type, false);
    Instruction *value = load(b, buffer, lanes, number(b, TYPE_I64, 0), NULL);
    if (type != TYPE_BOOL) {
        return value;
    }
    return binary(b, OP_EQUAL, unary(b, OP_CONVERT, TYPE_I32, value),
                  leaf(b, OP_CONSTANT, TYPE_I32, lanes, 1));
}

// Stores a value to a new buffer.
static inline void keep(Builder *b, const Instruction *value) {
    if (value->type == TYPE_BOOL) {
        value = unary(b, OP_CONVERT, TYPE_U8, value);
    }
    store(b, add_buffer(b, "y", value->type, true), number(b, TYPE_I64, 0), value, NULL);
}

// Combines an unknown value into a buffer's first element.
static inline void atomic(Builder *b, const KernelBuffer *buffer, Opcode op) {
    const Instruction *value = unknown(b, buffer->type, 1);
    Instruction *access = store(b, buffer, number(b, TYPE_I64, 0), value, NULL);
    access->op = OP_ATOMIC;
    access->bits = op;
}

static inline const char *kernel_fault(Builder *b) {
    return verify_kernel(&b->ir, b->kernel, b->target);
}

static inline void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) {
        fail_msg("no \"%s\" in:\n%s", part, text ? text : "(nothing)");
    }
}

static inline Variant variant_of(Builder *b) {
    Variant variant = {.target = b->target};
    PUSH(&b->arena, variant.plans, b->plan);
    return variant;
}

static inline bool generate(Builder *b, Variant *variant, int threads) {
    return generate_code(&b->ir, &(VariantList){variant, 1, 1}, threads, NULL, &b->diagnostics);
}

static inline const char *listing_of(Builder *b, Listing listing) {
    Variant variant = variant_of(b);
    Text text = {.arena = &b->arena};
    assert_null(kernel_fault(b));
    assert_true(generate_listing(&b->ir, &variant, listing, &text, &b->diagnostics));
    return text_string(&text);
}

// Leaves a kernel that does one operation in the plan, if the verifier allows it.
static inline void try_operation(Builder *b, Opcode op, Type from, Type to, int lanes) {
    start_kernel(b);
    const Instruction *operands[3] = {0};
    for (int i = 0; i < opcode_facts(op)->operand_count; i++) {
        operands[i] = unknown(b, op == OP_SELECT && i == 0 ? TYPE_BOOL : from, lanes);
    }
    keep(b, add(b, op, to, lanes, operands[0], operands[1], operands[2]));
    b->plan->kernels.count -= kernel_fault(b) != NULL;
}

// Adds a kernel for every operation on every type that the target may be given.
static inline void add_every_operation(Builder *b, int lanes) {
    for (Type from = 0; from < TYPE_COUNT; from++) {
        for (Opcode op = 0; op < OPCODE_COUNT; op++) {
            if (opcode_is(op, ON_ANY) || op == OP_SELECT) {
                try_operation(b, op, from, opcode_is(op, GIVES_BOOL) ? TYPE_BOOL : from, lanes);
            }
        }
        for (Type to = 0; to < TYPE_COUNT; to++) {
            try_operation(b, OP_CONVERT, from, to, lanes);
            try_operation(b, OP_BITCAST, from, to, lanes);
            try_operation(b, OP_TO_INTEGER, from, to, lanes);
        }
    }
}
