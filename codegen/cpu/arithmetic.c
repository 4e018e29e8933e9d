// Arithmetic, comparisons and casts. No instruction carries a flag, so integers wrap, and LLVM may
// neither contract nor regroup floats.
#include "codegen/cpu/emitter.h"

#include <string.h>

typedef enum { SIGNED, UNSIGNED, FLOAT, KIND_COUNT } Kind;

// Each operation is in one of these three tables, unless it is unary or the C library does it.
static const LLVMOpcode INSTRUCTIONS[OPCODE_COUNT][KIND_COUNT] = {
    [OP_ADD] = {LLVMAdd, LLVMAdd, LLVMFAdd},
    [OP_SUBTRACT] = {LLVMSub, LLVMSub, LLVMFSub},
    [OP_MULTIPLY] = {LLVMMul, LLVMMul, LLVMFMul},
    [OP_DIVIDE] = {[FLOAT] = LLVMFDiv},
    [OP_QUOTIENT] = {LLVMSDiv, LLVMUDiv},
    [OP_REMAINDER] = {LLVMSRem, LLVMURem},
    [OP_SHIFT_LEFT] = {LLVMShl, LLVMShl},
    [OP_SHIFT_RIGHT] = {LLVMAShr, LLVMLShr},
    [OP_AND] = {LLVMAnd, LLVMAnd},
    [OP_OR] = {LLVMOr, LLVMOr},
    [OP_XOR] = {LLVMXor, LLVMXor},
};

static const char *const INTRINSICS[OPCODE_COUNT][KIND_COUNT] = {
    [OP_MIN] = {"llvm.smin", "llvm.umin"},        [OP_MAX] = {"llvm.smax", "llvm.umax"},
    [OP_POPCOUNT] = {"llvm.ctpop", "llvm.ctpop"}, [OP_ABS] = {[FLOAT] = "llvm.fabs"},
    [OP_FLOOR] = {[FLOAT] = "llvm.floor"},        [OP_CEIL] = {[FLOAT] = "llvm.ceil"},
    [OP_TRUNC] = {[FLOAT] = "llvm.trunc"},        [OP_ROUND] = {[FLOAT] = "llvm.roundeven"},
    [OP_SQRT] = {[FLOAT] = "llvm.sqrt"},          [OP_FMA] = {[FLOAT] = "llvm.fma"},
};

static const struct {
    LLVMIntPredicate of_signed;
    LLVMIntPredicate of_unsigned;
    LLVMRealPredicate of_floats;
} PREDICATES[OPCODE_COUNT] = {
    [OP_LESS] = {LLVMIntSLT, LLVMIntULT, LLVMRealOLT},
    [OP_LESS_EQUAL] = {LLVMIntSLE, LLVMIntULE, LLVMRealOLE},
    [OP_EQUAL] = {LLVMIntEQ, LLVMIntEQ, LLVMRealOEQ},
    [OP_NOT_EQUAL] = {LLVMIntNE, LLVMIntNE, LLVMRealUNE},
};

static Kind kind_of(Type type) {
    if (type_is_float(type)) {
        return FLOAT;
    }
    return type_is_signed(type) ? SIGNED : UNSIGNED;
}

static LLVMValueRef emit_comparison(Emitter *emitter, Opcode op, Kind kind,
                                    LLVMValueRef *operands) {
    if (kind == FLOAT) {
        return LLVMBuildFCmp(emitter->builder, PREDICATES[op].of_floats, operands[0], operands[1],
                             "");
    }
    LLVMIntPredicate predicate =
        kind == SIGNED ? PREDICATES[op].of_signed : PREDICATES[op].of_unsigned;
    return LLVMBuildICmp(emitter->builder, predicate, operands[0], operands[1], "");
}

// `count` lanes from number `first`, of one vector followed by another.
static LLVMValueRef emit_run(Emitter *emitter, LLVMValueRef a, LLVMValueRef b, int first,
                             int count) {
    int *picks = NEW_ARRAY(emitter->arena, int, count);
    for (int i = 0; i < count; i++) {
        picks[i] = first + i;
    }
    return emit_picks(emitter, a, b, picks, count);
}

enum { SSE_BYTES = 16, AVX2_BYTES = 32 };

// An instruction that exists only for whole registers of 32-bit lanes. It may ignore `b`.
typedef LLVMValueRef RegisterOperation(Emitter *emitter, LLVMValueRef a, LLVMValueRef b);

static LLVMValueRef emit_estimate(Emitter *emitter, LLVMValueRef a, LLVMValueRef b) {
    if (emitter->target->vector_bytes == AVX2_BYTES) {
        return emit_intrinsic(emitter, (Intrinsic){.name = "llvm.x86.avx.rsqrt.ps.256"}, &a, 1);
    }
    LLVMValueRef arguments[] = {a, b, llvm_integer(emitter, TYPE_U16, UINT16_MAX)};
    return emit_intrinsic(emitter, (Intrinsic){.name = "llvm.x86.avx512.rsqrt14.ps.512"}, arguments,
                          COUNT_OF(arguments));
}

static LLVMValueRef emit_pair_product(Emitter *emitter, LLVMValueRef a, LLVMValueRef b) {
    int bytes = emitter->target->vector_bytes;
    const char *name = bytes == SSE_BYTES    ? "llvm.x86.sse2.pmadd.wd"
                       : bytes == AVX2_BYTES ? "llvm.x86.avx2.pmadd.wd"
                                             : "llvm.x86.avx512.pmaddw.d.512";
    LLVMTypeRef halves = llvm_type(emitter, TYPE_I16, bytes / type_bytes(TYPE_I16));
    LLVMValueRef arguments[] = {LLVMBuildBitCast(emitter->builder, a, halves, ""),
                                LLVMBuildBitCast(emitter->builder, b, halves, "")};
    return emit_intrinsic(emitter, (Intrinsic){.name = name}, arguments, COUNT_OF(arguments));
}

static LLVMValueRef emit_by_registers(Emitter *emitter, RegisterOperation *operation, Type type,
                                      int lanes, LLVMValueRef a, LLVMValueRef b) {
    int width = emitter->target->vector_bytes / type_bytes(type);
    if (lanes == width) {
        return operation(emitter, a, b);
    }
    if (lanes > width) {
        int half = lanes / 2;
        LLVMValueRef parts[2];
        for (int i = 0; i < 2; i++) {
            LLVMValueRef part_of_a = emit_run(emitter, a, a, i * half, half);
            parts[i] = emit_by_registers(emitter, operation, type, half, part_of_a,
                                         emit_run(emitter, b, b, i * half, half));
        }
        return emit_run(emitter, parts[0], parts[1], 0, lanes);
    }
    LLVMTypeRef vector = LLVMVectorType(llvm_type(emitter, type, 1), (unsigned)lanes);
    a = LLVMBuildBitCast(emitter->builder, a, vector, "");
    b = LLVMBuildBitCast(emitter->builder, b, vector, "");
    a = emit_run(emitter, a, a, 0, 2 * lanes);
    b = emit_run(emitter, b, b, 0, 2 * lanes);
    LLVMValueRef doubled = emit_by_registers(emitter, operation, type, 2 * lanes, a, b);
    return LLVMBuildBitCast(emitter->builder, emit_run(emitter, doubled, doubled, 0, lanes),
                            llvm_type(emitter, type, lanes), "");
}

LLVMValueRef emit_arithmetic(Emitter *emitter, const Instruction *instruction) {
    Opcode op = instruction->op;
    Kind kind = kind_of(instruction->operands[0]->type);
    LLVMValueRef operands[3] = {0};
    for (int i = 0; i < instruction->operand_count; i++) {
        operands[i] = llvm_operand(emitter, instruction, i);
    }
    if (op == OP_NEGATE) {
        return (kind == FLOAT ? LLVMBuildFNeg : LLVMBuildNeg)(emitter->builder, operands[0], "");
    }
    if (op == OP_NOT) {
        return LLVMBuildNot(emitter->builder, operands[0], "");
    }
    if (op == OP_RSQRT_ESTIMATE || op == OP_PAIR_PRODUCT) {
        return emit_by_registers(emitter, op == OP_PAIR_PRODUCT ? emit_pair_product : emit_estimate,
                                 instruction->type, instruction->lanes, operands[0],
                                 operands[instruction->operand_count - 1]);
    }
    if (opcode_is(op, GIVES_BOOL)) {
        return emit_comparison(emitter, op, kind, operands);
    }
    if (INSTRUCTIONS[op][kind]) {
        return LLVMBuildBinOp(emitter->builder, INSTRUCTIONS[op][kind], operands[0], operands[1],
                              "");
    }
    if (INTRINSICS[op][kind] && (op != OP_FMA || emitter->target->has_fma)) {
        Intrinsic intrinsic = {INTRINSICS[op][kind], {LLVMTypeOf(operands[0])}};
        return emit_intrinsic(emitter, intrinsic, operands, instruction->operand_count);
    }
    return emit_math_call(emitter, instruction);
}

// An f16 is held as an integer, and is LLVM's `half` only while it is converted.
static LLVMValueRef emit_float_conversion(Emitter *emitter, const Instruction *cast) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef value = llvm_operand(emitter, cast, 0);
    LLVMTypeRef type = llvm_type(emitter, cast->type, cast->lanes);
    LLVMTypeRef half = llvm_with_lanes(LLVMHalfTypeInContext(emitter->context), cast->lanes);
    if (cast->type == TYPE_F16) {
        return LLVMBuildBitCast(builder, LLVMBuildFPTrunc(builder, value, half, ""), type, "");
    }
    if (cast->operands[0]->type == TYPE_F16) {
        value = LLVMBuildBitCast(builder, value, half, "");
    }
    return LLVMBuildFPCast(builder, value, type, "");
}

// NEON has no conversion from 64-bit integers to f32. LLVM 19 goes by way of f64, which rounds
// twice, so there each lane is converted by itself.
static LLVMValueRef emit_to_float(Emitter *emitter, const Instruction *cast) {
    LLVMBuilderRef builder = emitter->builder;
    Type from = cast->operands[0]->type;
    LLVMOpcode op = type_is_signed(from) ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef value = llvm_operand(emitter, cast, 0);
    LLVMTypeRef type = llvm_type(emitter, cast->type, cast->lanes);
    if (cast->lanes == 1 || type_bytes(from) <= type_bytes(cast->type) ||
        !is_arm64(emitter->target)) {
        return LLVMBuildCast(builder, op, value, type, "");
    }
    LLVMValueRef result = LLVMGetPoison(type);
    for (int i = 0; i < cast->lanes; i++) {
        LLVMValueRef lane = llvm_integer(emitter, TYPE_I32, (uint64_t)i);
        LLVMValueRef integer = LLVMBuildExtractElement(builder, value, lane, "");
        LLVMValueRef real = LLVMBuildCast(builder, op, integer, LLVMGetElementType(type), "");
        result = LLVMBuildInsertElement(builder, result, real, lane, "");
    }
    return result;
}

LLVMValueRef emit_cast(Emitter *emitter, const Instruction *cast) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef value = llvm_operand(emitter, cast, 0);
    LLVMTypeRef type = llvm_type(emitter, cast->type, cast->lanes);
    Kind from = kind_of(cast->operands[0]->type);
    Kind to = kind_of(cast->type);
    if (cast->op == OP_BITCAST) {
        return LLVMBuildBitCast(builder, value, type, "");
    }
    if (cast->op == OP_TO_INTEGER) {
        return LLVMBuildCast(builder, to == SIGNED ? LLVMFPToSI : LLVMFPToUI, value, type, "");
    }
    if (from == FLOAT) {
        return emit_float_conversion(emitter, cast);
    }
    if (to == FLOAT) {
        return emit_to_float(emitter, cast);
    }
    return LLVMBuildIntCast2(builder, value, type, from == SIGNED, "");
}
