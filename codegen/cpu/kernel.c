// A kernel as two LLVM functions: the entry that the runtime calls, and a body that takes each
// buffer as a `noalias` parameter. That tells LLVM what overlaps at no cost however many buffers
// there are, where inlining the body would give every access a list of all the others.
#include "codegen/cpu/emitter.h"
#include "runtime/format/kernel_abi.h"

#include <string.h>

// The entry has the first three. The body has the kernel's device buffers after these.
enum { FRAME, FIRST_TASK, END_TASK, SCRATCH, FIRST_BUFFER };

static void give_name(LLVMValueRef value, const char *name) {
    if (name && !LLVMIsConstant(value)) {
        LLVMSetValueName2(value, name, strlen(name));
    }
}

// Lane n holds n ^ pattern.
static LLVMValueRef lane_numbers(Emitter *emitter, Type type, int lanes, Bits pattern) {
    LLVMValueRef *numbers = NEW_ARRAY(emitter->arena, LLVMValueRef, lanes);
    for (int lane = 0; lane < lanes; lane++) {
        numbers[lane] = llvm_integer(emitter, type, bits_from_integer(type, (Bits)lane ^ pattern));
    }
    return LLVMConstVector(numbers, (unsigned)lanes);
}

static LLVMValueRef emit_shuffle(Emitter *emitter, LLVMValueRef vector, LLVMValueRef sources) {
    return LLVMBuildShuffleVector(emitter->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  sources, "");
}

static LLVMValueRef emit_splat(Emitter *emitter, LLVMValueRef scalar, int lanes) {
    LLVMValueRef empty = LLVMGetPoison(llvm_with_lanes(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first = LLVMBuildInsertElement(emitter->builder, empty, scalar,
                                                llvm_integer(emitter, TYPE_I64, 0), "");
    return emit_shuffle(emitter, first, LLVMConstNull(llvm_type(emitter, TYPE_I32, lanes)));
}

static LLVMValueRef emit_constant(Emitter *emitter, const Instruction *constant) {
    Type held_as = type_is_float(constant->type) ? type_unsigned(constant->type) : constant->type;
    LLVMValueRef scalar = LLVMConstBitCast(llvm_integer(emitter, held_as, constant->bits),
                                           llvm_type(emitter, constant->type, 1));
    return constant->lanes == 1 ? scalar : emit_splat(emitter, scalar, constant->lanes);
}

static LLVMValueRef emit_lane_operation(Emitter *emitter, const Instruction *instruction) {
    LLVMValueRef source = llvm_operand(emitter, instruction, 0);
    switch (instruction->op) {
    case OP_SPLAT:
        return emit_splat(emitter, source, instruction->lanes);
    case OP_EXCHANGE:
        return emit_shuffle(emitter, source,
                            lane_numbers(emitter, TYPE_I32, instruction->lanes, instruction->bits));
    case OP_SHUFFLE:
        return emit_picks(emitter, source, llvm_operand(emitter, instruction, 1),
                          instruction->picks, instruction->lanes);
    case OP_FIRST_LANE:
        return LLVMBuildExtractElement(emitter->builder, source, llvm_integer(emitter, TYPE_I64, 0),
                                       "");
    default:
        return emit_intrinsic(emitter, (Intrinsic){"llvm.vector.reduce.or", {LLVMTypeOf(source)}},
                              &source, 1);
    }
}

static LLVMValueRef emit_variable(Emitter *emitter, const Instruction *variable) {
    LLVMValueRef initial = llvm_operand(emitter, variable, 0);
    LLVMValueRef address = LLVMBuildAlloca(emitter->prologue, LLVMTypeOf(initial), "");
    LLVMBuildStore(emitter->builder, initial, address);
    return address;
}

// Threads may fail at once, and any one of their sites will do.
static LLVMValueRef emit_failure(Emitter *emitter, const Instruction *failure) {
    LLVMValueRef store =
        LLVMBuildStore(emitter->builder, llvm_integer(emitter, TYPE_U32, failure->bits),
                       emit_frame_field(emitter, offsetof(KernelFrame, status)));
    LLVMSetOrdering(store, LLVMAtomicOrderingMonotonic);
    return store;
}

// Marked as cold, so that what it clobbers is saved around it and not throughout the loop.
static LLVMValueRef emit_must_stop(Emitter *emitter) {
    LLVMTypeRef pointer = llvm_pointer_type(emitter);
    LLVMTypeRef signature = LLVMFunctionType(llvm_type(emitter, TYPE_I32, 1), &pointer, 1, false);
    LLVMValueRef function = emit_frame_field(emitter, offsetof(KernelFrame, must_stop));
    LLVMValueRef run = emit_frame_field(emitter, offsetof(KernelFrame, run));
    LLVMValueRef call = LLVMBuildCall2(emitter->builder, signature, function, &run, 1, "");
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, llvm_attribute(emitter, "cold", 0));
    return LLVMBuildIsNotNull(emitter->builder, call, "");
}

static void emit_block(Emitter *emitter, const InstructionList *block);

static LLVMValueRef emit_for(Emitter *emitter, const Instruction *instruction) {
    Loop loop = emit_loop_start(emitter, llvm_operand(emitter, instruction, 0),
                                llvm_operand(emitter, instruction, 1),
                                llvm_operand(emitter, instruction, 2));
    LLVMBasicBlockRef outer_exit = emitter->loop_exit;
    emitter->values[instruction->id] = loop.index;
    emitter->loop_exit = loop.exit;
    emit_block(emitter, &instruction->body);
    emitter->loop_exit = outer_exit;
    emit_loop_end(emitter, loop);
    return loop.index;
}

static LLVMValueRef emit_if(Emitter *emitter, const Instruction *instruction) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMBasicBlockRef taken = llvm_block(emitter, "then");
    LLVMBasicBlockRef after = llvm_block(emitter, "after");
    LLVMValueRef branch =
        LLVMBuildCondBr(builder, llvm_operand(emitter, instruction, 0), taken, after);
    LLVMPositionBuilderAtEnd(builder, taken);
    emit_block(emitter, &instruction->body);
    LLVMBasicBlockRef last = LLVMGetInsertBlock(builder);
    if (!LLVMGetBasicBlockTerminator(last)) {
        LLVMBuildBr(builder, after);
    }
    LLVMMoveBasicBlockAfter(after, last);
    LLVMPositionBuilderAtEnd(builder, after);
    return branch;
}

static LLVMValueRef emit_instruction(Emitter *emitter, const Instruction *instruction) {
    LLVMBuilderRef builder = emitter->builder;
    switch (instruction->op) {
    case OP_CONSTANT:
        return emit_constant(emitter, instruction);
    case OP_SYMBOL:
        return emit_frame_item(emitter, offsetof(KernelFrame, sizes),
                               llvm_type(emitter, TYPE_I64, 1), instruction->bits);
    case OP_FIRST_TASK:
        return LLVMGetParam(emitter->function, FIRST_TASK);
    case OP_END_TASK:
        return LLVMGetParam(emitter->function, END_TASK);
    case OP_MUST_STOP:
        return emit_must_stop(emitter);
    case OP_SELECT:
        return LLVMBuildSelect(builder, llvm_operand(emitter, instruction, 0),
                               llvm_operand(emitter, instruction, 1),
                               llvm_operand(emitter, instruction, 2), "");
    case OP_CONVERT:
    case OP_BITCAST:
    case OP_TO_INTEGER:
        return emit_cast(emitter, instruction);
    case OP_LANE_NUMBER:
        return lane_numbers(emitter, instruction->type, instruction->lanes, 0);
    case OP_SPLAT:
    case OP_EXCHANGE:
    case OP_SHUFFLE:
    case OP_FIRST_LANE:
    case OP_ANY_LANE:
        return emit_lane_operation(emitter, instruction);
    case OP_LOAD:
    case OP_STORE:
    case OP_STREAM:
        return emit_access(emitter, instruction);
    case OP_PREFETCH:
        return emit_prefetch(emitter, instruction);
    case OP_VARIABLE:
        return emit_variable(emitter, instruction);
    case OP_GET:
        return LLVMBuildLoad2(builder, llvm_type(emitter, instruction->type, instruction->lanes),
                              llvm_operand(emitter, instruction, 0), "");
    case OP_SET:
        return LLVMBuildStore(builder, llvm_operand(emitter, instruction, 1),
                              llvm_operand(emitter, instruction, 0));
    case OP_FOR:
        return emit_for(emitter, instruction);
    case OP_IF:
        return emit_if(emitter, instruction);
    case OP_BREAK:
        return LLVMBuildBr(builder, emitter->loop_exit);
    case OP_RETURN:
        return LLVMBuildRetVoid(builder);
    case OP_FAIL:
        return emit_failure(emitter, instruction);
    default:
        return emit_arithmetic(emitter, instruction);
    }
}

static void emit_block(Emitter *emitter, const InstructionList *block) {
    FOR_EACH (item, *block) {
        const Instruction *instruction = *item;
        LLVMValueRef value = emit_instruction(emitter, instruction);
        emitter->values[instruction->id] = value;
        give_name(value, opcode_is(instruction->op, GIVES_NOTHING) ? NULL : instruction->name);
    }
}

static void add_setting(Emitter *emitter, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(emitter->function, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(emitter->context, key, (unsigned)strlen(key),
                                                      value, (unsigned)strlen(value)));
}

static void describe_parameter(Emitter *emitter, int parameter, const char *name, uint64_t value) {
    LLVMAddAttributeAtIndex(emitter->function, (LLVMAttributeIndex)parameter + 1,
                            llvm_attribute(emitter, name, value));
}

// Makes it the function in hand, with both builders in its first block.
static void start_function(Emitter *emitter, const char *name, int parameter_count) {
    LLVMTypeRef *types = NEW_ARRAY(emitter->arena, LLVMTypeRef, parameter_count);
    for (int i = 0; i < parameter_count; i++) {
        bool is_task = i == FIRST_TASK || i == END_TASK;
        types[i] = is_task ? llvm_type(emitter, TYPE_I64, 1) : llvm_pointer_type(emitter);
    }
    LLVMTypeRef signature = LLVMFunctionType(LLVMVoidTypeInContext(emitter->context), types,
                                             (unsigned)parameter_count, false);
    emitter->function = LLVMAddFunction(emitter->module, name, signature);
    emitter->frame = LLVMGetParam(emitter->function, FRAME);
    give_name(emitter->frame, "frame");
    give_name(LLVMGetParam(emitter->function, FIRST_TASK), "first_task");
    give_name(LLVMGetParam(emitter->function, END_TASK), "end_task");

    LLVMAddAttributeAtIndex(emitter->function, LLVMAttributeFunctionIndex,
                            llvm_attribute(emitter, "nounwind", 0));
    add_setting(emitter, "no-builtins", "");
    // Apple's ABI has x29 point to a frame at all times, so it may never hold data.
    if (is_arm64(emitter->target)) {
        add_setting(emitter, "frame-pointer", "all");
    }
    // Left to itself, LLVM does AVX-512 work in halves.
    const char *vector_bits = arena_format(emitter->arena, "%d", emitter->target->vector_bytes * 8);
    add_setting(emitter, "prefer-vector-width", vector_bits);
    add_setting(emitter, "min-legal-vector-width", vector_bits);

    LLVMBasicBlockRef first = llvm_block(emitter, "prologue");
    LLVMPositionBuilderAtEnd(emitter->prologue, first);
    LLVMPositionBuilderAtEnd(emitter->builder, first);
}

static LLVMValueRef emit_body(Emitter *emitter, const Kernel *kernel, int parameter_count) {
    start_function(emitter, arena_format(emitter->arena, "%s.body", kernel->name), parameter_count);
    LLVMSetLinkage(emitter->function, LLVMInternalLinkage);
    for (int i = SCRATCH; i < parameter_count; i++) {
        describe_parameter(emitter, i, "noalias", 0);
    }
    describe_parameter(emitter, SCRATCH, "align", CACHE_LINE_BYTES);
    give_name(LLVMGetParam(emitter->function, SCRATCH), "scratch");
    FOR_EACH (item, kernel->buffers) {
        bool is_bound = (*item)->space == SPACE_DEVICE;
        int place = is_bound ? FIRST_BUFFER + (*item)->binding : SCRATCH;
        LLVMValueRef address = LLVMGetParam(emitter->function, (unsigned)place);
        give_name(address, is_bound ? (*item)->name : NULL);
        map_put(emitter->arena, &emitter->buffers, *item, address);
    }

    LLVMBasicBlockRef start = llvm_block(emitter, "start");
    LLVMPositionBuilderAtEnd(emitter->builder, start);
    emit_block(emitter, &kernel->body);
    LLVMBuildRetVoid(emitter->builder);
    LLVMBuildBr(emitter->prologue, start);
    return emitter->function;
}

static void emit_entry(Emitter *emitter, const Kernel *kernel, LLVMValueRef body) {
    start_function(emitter, kernel->name, SCRATCH);
    unsigned count = LLVMCountParams(body);
    LLVMValueRef *arguments = NEW_ARRAY(emitter->arena, LLVMValueRef, count);
    LLVMGetParams(emitter->function, arguments);
    arguments[SCRATCH] = emit_frame_field(emitter, offsetof(KernelFrame, scratch));
    for (unsigned i = FIRST_BUFFER; i < count; i++) {
        arguments[i] = emit_frame_item(emitter, offsetof(KernelFrame, buffers),
                                       llvm_pointer_type(emitter), i - FIRST_BUFFER);
    }
    LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(body), body, arguments, count, "");
    // Streaming stores are not ordered with the atomics by which a thread reports that it is done.
    if (emitter->has_streamed) {
        LLVMBuildFence(emitter->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    }
    LLVMBuildRetVoid(emitter->builder);
}

void emit_kernel(Emitter *emitter, const Kernel *kernel) {
    emitter->values = NEW_ARRAY(emitter->arena, LLVMValueRef, kernel->instruction_count);
    emitter->buffers = (Map){0};
    emitter->has_streamed = false;
    emitter->lane_arrays = (Map){0};
    int parameter_count = FIRST_BUFFER;
    FOR_EACH (buffer, kernel->buffers) {
        parameter_count += (*buffer)->space == SPACE_DEVICE;
    }
    emit_entry(emitter, kernel, emit_body(emitter, kernel, parameter_count));
}
