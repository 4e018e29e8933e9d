// What the parts of the translation from kernel IR to LLVM IR share.
#pragma once

#include "ir/kernel.h"
#include "ir/target.h"

#include <llvm-c/Core.h>

typedef struct {
    Arena *arena;
    const Target *target;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMBuilderRef prologue; // adds to the first block of the function, which has no other code

    // Of the kernel in hand.
    LLVMValueRef function;
    LLVMValueRef frame;
    LLVMValueRef *values;        // by instruction id; for a VARIABLE, its address
    Map buffers;                 // from a KernelBuffer to its address
    Map lane_arrays;             // from a vector type to room for a call's operands
    LLVMBasicBlockRef loop_exit; // where a BREAK goes
    bool has_streamed;
} Emitter;

// emitter.c. An f16 or a bf16 is an i16, and a bool is an i1.
LLVMTypeRef llvm_type(const Emitter *emitter, Type type, int lanes);
LLVMTypeRef llvm_pointer_type(const Emitter *emitter);
LLVMTypeRef llvm_with_lanes(LLVMTypeRef element, int lanes);
LLVMValueRef llvm_integer(const Emitter *emitter, Type type, uint64_t value);
bool is_arm64(const Target *target);
LLVMAttributeRef llvm_attribute(const Emitter *emitter, const char *name, uint64_t value);
LLVMValueRef llvm_operand(const Emitter *emitter, const Instruction *instruction, int place);
LLVMBasicBlockRef llvm_block(const Emitter *emitter, const char *name);

// One of LLVM's intrinsics, with the types that choose among its forms.
typedef struct {
    const char *name;
    LLVMTypeRef types[2];
} Intrinsic;
LLVMValueRef emit_intrinsic(Emitter *emitter, Intrinsic intrinsic, LLVMValueRef *arguments,
                            int count);

// Lane n is lane `picks[n]` of `a` followed by `b`.
LLVMValueRef emit_picks(Emitter *emitter, LLVMValueRef a, LLVMValueRef b, const int *picks,
                        int count);

// The body of a loop is what is emitted between these two calls.
typedef struct {
    LLVMValueRef index;
    LLVMValueRef step;
    LLVMBasicBlockRef exit;
} Loop;
Loop emit_loop_start(Emitter *emitter, LLVMValueRef begin, LLVMValueRef end, LLVMValueRef step);
void emit_loop_end(Emitter *emitter, Loop loop);

// Loads, in the prologue, the pointer at a byte offset in the KernelFrame, or an item of the array
// that it points to.
LLVMValueRef emit_frame_field(Emitter *emitter, size_t offset);
LLVMValueRef emit_frame_item(Emitter *emitter, size_t offset, LLVMTypeRef type, uint64_t place);

// access.c: LOAD, STORE and STREAM; and PREFETCH.
LLVMValueRef emit_access(Emitter *emitter, const Instruction *instruction);
LLVMValueRef emit_prefetch(Emitter *emitter, const Instruction *prefetch);

// arithmetic.c: the operations with an ON_ flag, and casts.
LLVMValueRef emit_arithmetic(Emitter *emitter, const Instruction *instruction);
LLVMValueRef emit_cast(Emitter *emitter, const Instruction *cast);

// math_table.c: an operation that the C library does.
LLVMValueRef emit_math_call(Emitter *emitter, const Instruction *instruction);

// kernel.c: adds a KernelEntry with the kernel's name to the module.
void emit_kernel(Emitter *emitter, const Kernel *kernel);
