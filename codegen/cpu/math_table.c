// Calls to the C library through the frame's table, which is how kernels come to import nothing.
#include "codegen/cpu/emitter.h"
#include "runtime/format/kernel_abi.h"

#include <string.h>

enum { MAX_ARGUMENTS = 3 };

#define AS_NAME(name, operands) #name,
static const char *const TABLE_NAMES[] = {DCG_MATH_FUNCTIONS(AS_NAME)};

typedef struct {
    LLVMValueRef function;
    LLVMTypeRef type; // of its arguments and its result
    int argument_count;
} Callee;

// A remainder is exact in any format, so an f32 one can be done in doubles.
static Callee find_callee(Emitter *emitter, const Instruction *instruction) {
    bool is_fmaf = instruction->op == OP_FMA && instruction->type == TYPE_F32;
    const char *name = is_fmaf ? "fmaf" : opcode_facts(instruction->op)->spelling;
    if (instruction->op == OP_REMAINDER) {
        name = "fmod";
    }
    int place = 0;
    while (place < COUNT_OF(TABLE_NAMES) && strcmp(TABLE_NAMES[place], name) != 0) {
        place++;
    }
    return (Callee){
        .function = emit_frame_item(emitter, offsetof(KernelFrame, math),
                                    llvm_pointer_type(emitter), (uint64_t)place),
        .type = llvm_type(emitter, is_fmaf ? TYPE_F32 : TYPE_F64, 1),
        .argument_count = instruction->operand_count,
    };
}

static LLVMValueRef emit_scalar_call(Emitter *emitter, Callee callee,
                                     const LLVMValueRef *operands) {
    LLVMTypeRef types[MAX_ARGUMENTS] = {callee.type, callee.type, callee.type};
    LLVMValueRef arguments[MAX_ARGUMENTS];
    for (int i = 0; i < callee.argument_count; i++) {
        arguments[i] = LLVMBuildFPCast(emitter->builder, operands[i], callee.type, "");
    }
    unsigned count = (unsigned)callee.argument_count;
    LLVMTypeRef signature = LLVMFunctionType(callee.type, types, count, false);
    LLVMValueRef call =
        LLVMBuildCall2(emitter->builder, signature, callee.function, arguments, count, "");
    // No kernel reads errno, so to LLVM the call is pure: memory(none).
    static const char *const PURITY[] = {"memory", "nounwind", "willreturn"};
    for (int i = 0; i < COUNT_OF(PURITY); i++) {
        LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                                 llvm_attribute(emitter, PURITY[i], 0));
    }
    return LLVMBuildFPCast(emitter->builder, call, LLVMTypeOf(operands[0]), "");
}

// Stack room for one operand's lanes, shared by all of a kernel's calls on that type.
static LLVMValueRef lane_array(Emitter *emitter, LLVMTypeRef vector, int place) {
    LLVMValueRef arrays = map_get(&emitter->lane_arrays, vector);
    if (!arrays) {
        arrays = LLVMBuildAlloca(emitter->prologue, LLVMArrayType2(vector, MAX_ARGUMENTS), "lanes");
        map_put(emitter->arena, &emitter->lane_arrays, vector, arrays);
    }
    LLVMValueRef index = llvm_integer(emitter, TYPE_I64, (uint64_t)place);
    return LLVMBuildGEP2(emitter->builder, vector, arrays, &index, 1, "");
}

// A loop over the lanes, in which each result replaces its first operand.
static LLVMValueRef emit_vector_call(Emitter *emitter, Callee callee,
                                     const Instruction *instruction) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef vector = llvm_type(emitter, instruction->type, instruction->lanes);
    LLVMTypeRef element = LLVMGetElementType(vector);
    for (int i = 0; i < callee.argument_count; i++) {
        LLVMBuildStore(builder, llvm_operand(emitter, instruction, i),
                       lane_array(emitter, vector, i));
    }
    Loop loop = emit_loop_start(emitter, llvm_integer(emitter, TYPE_I64, 0),
                                llvm_integer(emitter, TYPE_I64, (uint64_t)instruction->lanes),
                                llvm_integer(emitter, TYPE_I64, 1));
    LLVMValueRef addresses[MAX_ARGUMENTS] = {0};
    LLVMValueRef operands[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < callee.argument_count; i++) {
        addresses[i] =
            LLVMBuildGEP2(builder, element, lane_array(emitter, vector, i), &loop.index, 1, "");
        operands[i] = LLVMBuildLoad2(builder, element, addresses[i], "");
    }
    LLVMBuildStore(builder, emit_scalar_call(emitter, callee, operands), addresses[0]);
    emit_loop_end(emitter, loop);
    return LLVMBuildLoad2(builder, vector, lane_array(emitter, vector, 0), "");
}

LLVMValueRef emit_math_call(Emitter *emitter, const Instruction *instruction) {
    Callee callee = find_callee(emitter, instruction);
    if (instruction->lanes > 1) {
        return emit_vector_call(emitter, callee, instruction);
    }
    LLVMValueRef operands[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < callee.argument_count; i++) {
        operands[i] = llvm_operand(emitter, instruction, i);
    }
    return emit_scalar_call(emitter, callee, operands);
}
