// Loads and stores: plain, masked, gathered, scattered and streamed. None assumes more than an
// element's alignment.
#include "codegen/cpu/emitter.h"

#include <llvm/Config/llvm-config.h>

typedef struct {
    LLVMTypeRef type;     // of what is moved
    LLVMValueRef address; // a pointer, or one for each lane
    LLVMValueRef stored;  // null for a load
    LLVMValueRef mask;    // may be null
    unsigned alignment;
} Access;

static LLVMValueRef emit_plain(Emitter *emitter, const Access *access) {
    LLVMValueRef done = access->stored
                            ? LLVMBuildStore(emitter->builder, access->stored, access->address)
                            : LLVMBuildLoad2(emitter->builder, access->type, access->address, "");
    LLVMSetAlignment(done, access->alignment);
    return done;
}

static LLVMValueRef emit_guarded(Emitter *emitter, const Access *access) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef taken = llvm_block(emitter, "access");
    LLVMBasicBlockRef after = llvm_block(emitter, "accessed");
    LLVMBuildCondBr(builder, access->mask, taken, after);
    LLVMPositionBuilderAtEnd(builder, taken);
    LLVMValueRef done = emit_plain(emitter, access);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, after);
    if (access->stored) {
        return done;
    }
    LLVMValueRef loaded = LLVMBuildPhi(builder, access->type, "");
    LLVMAddIncoming(loaded, (LLVMValueRef[]){done, LLVMConstNull(access->type)},
                    (LLVMBasicBlockRef[]){taken, before}, 2);
    return loaded;
}

// For AVX2, where LLVM 19 can tell that all the lanes of one register of an access are off, it may
// load that register with no mask at all. Passing the mask through an empty piece of assembly keeps
// it from telling. More lanes than a register has bytes are narrow ones, which go one by one
// anyway.
static LLVMValueRef hide_mask(Emitter *emitter, LLVMValueRef mask, Type type, int lanes) {
    enum { AVX2_BYTES = 32 };
    if (emitter->target->vector_bytes != AVX2_BYTES || lanes * type_bytes(type) < AVX2_BYTES ||
        lanes > AVX2_BYTES) {
        return mask;
    }
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef lane = LLVMIntTypeInContext(emitter->context, (unsigned)(8 * AVX2_BYTES / lanes));
    LLVMTypeRef filled = llvm_with_lanes(lane, lanes);
    LLVMTypeRef signature = LLVMFunctionType(filled, &filled, 1, false);
    const char constraints[] = "=x,0";
    LLVMValueRef identity = LLVMGetInlineAsm(signature, "", 0, constraints, sizeof constraints - 1,
                                             false, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef hidden = LLVMBuildSExt(builder, mask, filled, "");
    hidden = LLVMBuildCall2(builder, signature, identity, &hidden, 1, "");
    LLVMAddCallSiteAttribute(hidden, LLVMAttributeFunctionIndex,
                             llvm_attribute(emitter, "memory", 0));
    return LLVMBuildICmp(builder, LLVMIntSLT, hidden, LLVMConstNull(filled), "");
}

// All four intrinsics take: [value] address alignment mask [value of the lanes that are off]. From
// LLVM 22, the alignment is an attribute of the address instead.
static LLVMValueRef emit_masked(Emitter *emitter, const char *name, const Access *access) {
    const bool takes_alignment = LLVM_VERSION_MAJOR < 22;
    LLVMValueRef arguments[4];
    int count = 0;
    if (access->stored) {
        arguments[count++] = access->stored;
    }
    arguments[count++] = access->address;
    if (takes_alignment) {
        arguments[count++] = llvm_integer(emitter, TYPE_I32, access->alignment);
    }
    arguments[count++] = access->mask;
    if (!access->stored) {
        arguments[count++] = LLVMConstNull(access->type);
    }
    Intrinsic intrinsic = {name, {access->type, LLVMTypeOf(access->address)}};
    LLVMValueRef call = emit_intrinsic(emitter, intrinsic, arguments, count);
    if (!takes_alignment) {
        LLVMAttributeIndex address_index = access->stored ? 2 : 1; // these count from 1
        LLVMAddCallSiteAttribute(call, address_index,
                                 llvm_attribute(emitter, "align", access->alignment));
    }
    return call;
}

// The address is not `inbounds`, because a lane that is off, or a prefetch, may lie anywhere.
static LLVMValueRef emit_address(Emitter *emitter, const Instruction *access) {
    LLVMValueRef offset = llvm_operand(emitter, access, 0);
    return LLVMBuildGEP2(emitter->builder, llvm_type(emitter, access->buffer->type, 1),
                         map_get(&emitter->buffers, access->buffer), &offset, 1, "");
}

static LLVMValueRef emit_stream(Emitter *emitter, Access access, LLVMValueRef may_bypass) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMBasicBlockRef aligned = llvm_block(emitter, "stream");
    LLVMBasicBlockRef unaligned = llvm_block(emitter, "store");
    LLVMBasicBlockRef after = llvm_block(emitter, "stored");
    LLVMValueRef address =
        LLVMBuildPtrToInt(builder, access.address, llvm_type(emitter, TYPE_I64, 1), "");
    LLVMValueRef excess =
        LLVMBuildAnd(builder, address, llvm_integer(emitter, TYPE_I64, CACHE_LINE_BYTES - 1), "");
    LLVMValueRef bypasses =
        LLVMBuildAnd(builder, LLVMBuildIsNull(builder, excess, ""), may_bypass, "");
    LLVMBuildCondBr(builder, bypasses, aligned, unaligned);

    LLVMPositionBuilderAtEnd(builder, unaligned);
    emit_plain(emitter, &access);
    LLVMBuildBr(builder, after);

    LLVMPositionBuilderAtEnd(builder, aligned);
    access.alignment = CACHE_LINE_BYTES;
    LLVMValueRef store = emit_plain(emitter, &access);
    const char kind[] = "nontemporal";
    LLVMMetadataRef one = LLVMValueAsMetadata(llvm_integer(emitter, TYPE_I32, 1));
    LLVMSetMetadata(
        store, LLVMGetMDKindIDInContext(emitter->context, kind, sizeof kind - 1),
        LLVMMetadataAsValue(emitter->context, LLVMMDNodeInContext2(emitter->context, &one, 1)));
    LLVMBuildBr(builder, after);

    LLVMPositionBuilderAtEnd(builder, after);
    emitter->has_streamed = true;
    return store;
}

LLVMValueRef emit_prefetch(Emitter *emitter, const Instruction *prefetch) {
    enum { FOR_READING = 0, INTO_SECOND_LEVEL = 2, OF_DATA = 1 };
    LLVMValueRef arguments[] = {emit_address(emitter, prefetch),
                                llvm_integer(emitter, TYPE_I32, FOR_READING),
                                llvm_integer(emitter, TYPE_I32, INTO_SECOND_LEVEL),
                                llvm_integer(emitter, TYPE_I32, OF_DATA)};
    return emit_intrinsic(emitter, (Intrinsic){"llvm.prefetch", {llvm_pointer_type(emitter)}},
                          arguments, COUNT_OF(arguments));
}

LLVMValueRef emit_access(Emitter *emitter, const Instruction *instruction) {
    bool is_store = instruction->op != OP_LOAD;
    const Instruction *mask = access_mask(instruction);
    Type type = instruction->buffer->type;
    int lanes = is_store ? instruction->operands[1]->lanes : instruction->lanes;
    Access access = {
        .type = llvm_type(emitter, type, lanes),
        .address = emit_address(emitter, instruction),
        .stored = is_store ? llvm_operand(emitter, instruction, 1) : NULL,
        .mask = mask ? emitter->values[mask->id] : NULL,
        .alignment = (unsigned)type_bytes(type),
    };
    if (instruction->op == OP_STREAM) {
        return emit_stream(emitter, access, llvm_operand(emitter, instruction, 2));
    }
    if (instruction->operands[0]->lanes > 1) {
        access.mask = mask ? access.mask : LLVMConstAllOnes(llvm_type(emitter, TYPE_BOOL, lanes));
        return emit_masked(emitter, is_store ? "llvm.masked.scatter" : "llvm.masked.gather",
                           &access);
    }
    if (!mask) {
        return emit_plain(emitter, &access);
    }
    if (lanes == 1 || mask->op == OP_SPLAT) {
        access.mask = lanes == 1 ? access.mask : llvm_operand(emitter, mask, 0);
        return emit_guarded(emitter, &access);
    }
    access.mask = hide_mask(emitter, access.mask, type, lanes);
    return emit_masked(emitter, is_store ? "llvm.masked.store" : "llvm.masked.load", &access);
}
