// Short ways to say what the LLVM C API says at length.
#include "codegen/cpu/emitter.h"

#include <string.h>

LLVMTypeRef llvm_with_lanes(LLVMTypeRef element, int lanes) {
    return lanes == 1 ? element : LLVMVectorType(element, (unsigned)lanes);
}

LLVMTypeRef llvm_type(const Emitter *emitter, Type type, int lanes) {
    switch (type) {
    case TYPE_BOOL:
        return llvm_with_lanes(LLVMInt1TypeInContext(emitter->context), lanes);
    case TYPE_F32:
        return llvm_with_lanes(LLVMFloatTypeInContext(emitter->context), lanes);
    case TYPE_F64:
        return llvm_with_lanes(LLVMDoubleTypeInContext(emitter->context), lanes);
    default:
        return llvm_with_lanes(LLVMIntTypeInContext(emitter->context, (unsigned)type_bits(type)),
                               lanes);
    }
}

LLVMTypeRef llvm_pointer_type(const Emitter *emitter) {
    return LLVMPointerTypeInContext(emitter->context, 0);
}

LLVMValueRef llvm_integer(const Emitter *emitter, Type type, uint64_t value) {
    return LLVMConstInt(llvm_type(emitter, type, 1), value, type_is_signed(type));
}

bool is_arm64(const Target *target) {
    return strncmp(target->family, "arm64", strlen("arm64")) == 0;
}

LLVMAttributeRef llvm_attribute(const Emitter *emitter, const char *name, uint64_t value) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMCreateEnumAttribute(emitter->context, kind, value);
}

LLVMValueRef llvm_operand(const Emitter *emitter, const Instruction *instruction, int place) {
    return emitter->values[instruction->operands[place]->id];
}

LLVMBasicBlockRef llvm_block(const Emitter *emitter, const char *name) {
    return LLVMAppendBasicBlockInContext(emitter->context, emitter->function, name);
}

LLVMValueRef emit_intrinsic(Emitter *emitter, Intrinsic intrinsic, LLVMValueRef *arguments,
                            int count) {
    unsigned id = LLVMLookupIntrinsicID(intrinsic.name, strlen(intrinsic.name));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(
        emitter->module, id, intrinsic.types, intrinsic.types[1] ? 2 : intrinsic.types[0] != NULL);
    return LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(function), function, arguments,
                          (unsigned)count, "");
}

LLVMValueRef emit_picks(Emitter *emitter, LLVMValueRef a, LLVMValueRef b, const int *picks,
                        int count) {
    LLVMValueRef *numbers = NEW_ARRAY(emitter->arena, LLVMValueRef, count);
    for (int i = 0; i < count; i++) {
        numbers[i] = llvm_integer(emitter, TYPE_I32, (uint64_t)picks[i]);
    }
    return LLVMBuildShuffleVector(emitter->builder, a, b, LLVMConstVector(numbers, (unsigned)count),
                                  "");
}

// A loop in steps of 1 runs until its index equals the end. LLVM can then test whichever counter
// the addresses use, where for `<` it keeps one more.
Loop emit_loop_start(Emitter *emitter, LLVMValueRef begin, LLVMValueRef end, LLVMValueRef step) {
    LLVMBuilderRef builder = emitter->builder;
    bool meets_end = step == llvm_integer(emitter, TYPE_I64, 1);
    if (meets_end) {
        end = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSLT, begin, end, ""), end,
                              begin, "");
    }
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef test = llvm_block(emitter, "for");
    LLVMBasicBlockRef body = llvm_block(emitter, "do");
    LLVMBasicBlockRef exit = llvm_block(emitter, "done");
    LLVMBuildBr(builder, test);

    LLVMPositionBuilderAtEnd(builder, test);
    LLVMValueRef index = LLVMBuildPhi(builder, LLVMTypeOf(begin), "");
    LLVMAddIncoming(index, &begin, &before, 1);
    LLVMBuildCondBr(builder,
                    LLVMBuildICmp(builder, meets_end ? LLVMIntNE : LLVMIntSLT, index, end, ""),
                    body, exit);
    LLVMPositionBuilderAtEnd(builder, body);
    return (Loop){.index = index, .step = step, .exit = exit};
}

void emit_loop_end(Emitter *emitter, Loop loop) {
    LLVMBasicBlockRef last = LLVMGetInsertBlock(emitter->builder);
    LLVMValueRef next = LLVMBuildNSWAdd(emitter->builder, loop.index, loop.step, "");
    LLVMAddIncoming(loop.index, &next, &last, 1);
    LLVMBuildBr(emitter->builder, LLVMGetInstructionParent(loop.index));
    LLVMMoveBasicBlockAfter(loop.exit, last);
    LLVMPositionBuilderAtEnd(emitter->builder, loop.exit);
}

static LLVMValueRef load_item(Emitter *emitter, LLVMValueRef array, LLVMTypeRef type,
                              uint64_t place) {
    LLVMValueRef index = llvm_integer(emitter, TYPE_I64, place);
    LLVMValueRef address = LLVMBuildGEP2(emitter->prologue, type, array, &index, 1, "");
    return LLVMBuildLoad2(emitter->prologue, type, address, "");
}

LLVMValueRef emit_frame_field(Emitter *emitter, size_t offset) {
    return load_item(emitter, emitter->frame, llvm_pointer_type(emitter), offset / sizeof(void *));
}

LLVMValueRef emit_frame_item(Emitter *emitter, size_t offset, LLVMTypeRef type, uint64_t place) {
    return load_item(emitter, emit_frame_field(emitter, offset), type, place);
}
