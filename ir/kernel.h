// The kernel IR: structured code with every decision made, for an emitter to spell out.
//
// An instruction is its own value, visible in the rest of its block and in the blocks inside that.
// Operands of arithmetic have the same lanes. Values of f16 and bf16 are only bits to be moved.
// Vectors, but not scalars, also have arithmetic on 8- and 16-bit integers.
//
// Arithmetic is that of the language, and appears only in these cases:
//   NEGATE ADD SUBTRACT MULTIPLY  Integers wrap, unless `bits` promises NEVER_WRAPS. Floats are
//                                 never contracted or regrouped.
//   DIVIDE ABS                    Floats.
//   MIN MAX                       Integers.
//   SHIFT_LEFT SHIFT_RIGHT        The count is from 0 to below the width.
//   QUOTIENT REMAINDER            As C's /, % and fmod. Integers never divide by 0 or overflow.
//   FLOOR CEIL TRUNC ROUND        Where the target has_rounding.
//   FMA                           Where the target record has it, and always fused. Without
//                                 has_fma it is rare, and may be a call.
//   RSQRT_ESTIMATE                Of f32, where the target has it. Lanes do not affect its bits.
//   PAIR_PRODUCT                  Of i32, where the target has it: the product of the operands' low
//                                 halves plus that of their high halves, each taken as an i16.
//   APPROXIMATE operations        Where the target record has them.
//   CONVERT                       Between integers; from a bool to an integer; from an integer of
//                                 32 or 64 bits to f32 or f64; between f32 and f64; and between
//                                 f16 and f32 where the target has_f16_conversion.
//   TO_INTEGER                    From f32 or f64 to an integer of 32 or 64 bits that holds it.
//   BITCAST                       Between types of one width, other than bool.
//
// The other instructions, with their operands:
//   CONSTANT                      `bits`, in every lane.
//   SYMBOL                        The kernel's size parameter number `bits`, an i64.
//   FIRST_TASK END_TASK           Without groups: the tasks that this call does, as i64.
//   MUST_STOP                     Without groups: a slow call that asks the runtime whether the run
//                                 has timed out or been cancelled. Gives a bool.
//   GROUP GROUP_COUNT THREAD      With groups: this group, their number, and this thread in it, as
//                                 i32.
//   LANE_NUMBER                   0, 1, 2 ... in an integer type.
//   SPLAT scalar                  In every lane.
//   EXCHANGE vector               Lane n takes the value of lane n ^ `bits`.
//   EXCHANGE scalar               With groups: thread n takes the value of thread n ^ `bits`, which
//                                 is below the target's subgroup_threads and the kernel's
//                                 group_threads. All of that many threads reach it together.
//   SHUFFLE vector vector         Without groups: lane n is lane `picks[n]` of the two in a row.
//   LANE vector                   With groups: lane `bits`, a scalar.
//   WITH_LANE vector scalar       With groups: the vector with lane `bits` replaced.
//   FIRST_LANE vector             A scalar.
//   ANY_LANE vector               Whether any lane of bools is true.
//   LOAD offset [mask]            From `buffer`; the offset is an index and counts elements. With
//   STORE offset value [mask]     a scalar offset the lanes are consecutive, and with a vector each
//                                 has its own. A lane that is off touches no memory and loads 0.
//   ATOMIC offset value [mask]    With groups: combines a scalar into an element, in one step and
//                                 in no particular order. `bits` is OP_ADD, OP_MIN or OP_MAX for
//                                 i32 and u32, and OP_ADD for f32.
//   STREAM offset value may       Without groups: a STORE of consecutive lanes that will not be
//                                 read soon. If it starts on a cache line and the scalar bool is
//                                 true, it bypasses the caches.
//   PREFETCH offset               Without groups: starts to fetch an element, which may not exist.
//   VARIABLE initial              Declares a variable, whose only uses are:
//   GET variable
//   SET variable value
//   FOR begin end step            Runs `body` with itself at begin, begin + step ... while below
//                                 end. All are scalar indices, and the step is positive. With
//                                 groups, `bits` may ask that it STAYS_ROLLED, to spare registers.
//   IF condition                  Runs `body` if a scalar bool is true.
//   BREAK RETURN                  Leave the innermost FOR, or the kernel, as the last thing in an
//                                 IF.
//   BARRIER                       Waits for the whole group, and makes its stores, to any space,
//                                 visible within it.
//   FAIL                          Writes `bits`, the number of a check site, to the status word.
//                                 With groups, it leaves what an earlier dispatch wrote there.
//
// An index is an i64. With groups, it may be an i32.
//
// With groups, a vector only serves to move 2 or 4 elements at once, of at most MAX_ACCESS_BYTES
// together. It is given by LOAD, SPLAT, WITH_LANE, VARIABLE or GET, and its LOAD or STORE has no
// mask and a scalar offset that is a multiple of the lanes.
//
// Where the target has_background_copies, a thread can fill shared memory without waiting:
//   COPY to from condition        Starts to move MAX_ACCESS_BYTES from the device's buffer `source`
//                                 to the shared `buffer`, at offsets that are aligned to that. If
//                                 the condition is false it reads nothing, and writes zeros.
//   END_BATCH                     Makes a batch of this thread's copies since the last, if any.
//   AWAIT                         Waits for all of this thread's batches but the last `bits`. Until
//                                 then, what they write is undefined.
//
// Where the target has a matrix unit, a *matrix* is a square of the unit's side, which a subgroup's
// threads hold between them. Its lanes are its elements. It is given by SPLAT, VARIABLE, GET or the
// following, which all of a subgroup reach together, and whose buffers are shared ones:
//   MATRIX_LOAD offset            A factor, as ir/matrix.h describes.
//   TRANSPOSED_LOAD offset
//   MATRIX_PRODUCT left right sum The f32 matrix sum + left * right. Its terms are exact unless
//                                 the unit uses_tf32, but it adds and rounds them in its own way.
//   MATRIX_STORE offset sum       Row by row, `bits` elements apart. That and the offset are
//                                 multiples of MAX_ACCESS_BYTES, and the same for all the threads.
#pragma once

#include "ir/expr.h"
#include "support/text.h"

// What one PREFETCH fetches, and what a thread's scratch is aligned to.
enum { CACHE_LINE_BYTES = 64 };

// With groups: the widest LOAD or STORE, and what every buffer is aligned to.
enum { MAX_ACCESS_BYTES = 16 };

enum { NEVER_WRAPS = 1, STAYS_ROLLED = 1 };

// With groups: the longest vector. A value with more lanes is a matrix.
enum { MAX_GPU_LANES = 4 };

typedef enum {
    SPACE_DEVICE,  // bound by the dispatch. One that is written overlaps no other.
    SPACE_SCRATCH, // without groups: each is a view of the whole of the thread's one block
    SPACE_SHARED,  // with groups: `length` elements for each group
} AddressSpace;

typedef struct {
    const char *name; // the user's: not unique, and possibly a keyword of the target
    Type type;        // never bool, which is stored as a u8
    AddressSpace space;
    bool is_written;
    int binding;    // in SPACE_DEVICE: its place among the dispatch's buffers
    int64_t length; // in SPACE_SHARED
    // In SPACE_SHARED: buffers of different layers may overlap, so a BARRIER must part their uses.
    int layer;
} KernelBuffer;

typedef struct Instruction Instruction;
typedef ARRAY(Instruction *) InstructionList;

struct Instruction {
    int id; // from 0, within its kernel
    Opcode op;
    Type type;
    int lanes; // a power of two; 1 for a scalar
    int operand_count;
    const Instruction *operands[3];
    Bits bits;
    const KernelBuffer *buffer;
    const KernelBuffer *source;
    const int *picks;
    const char *name; // the user's name for this value, like a buffer's; usually null
    InstructionList body;
};

typedef struct {
    const char *name; // an identifier that is unique in the module, and no target's keyword
    ARRAY(Origin) origins;
    ARRAY(KernelBuffer *) buffers; // those in SPACE_DEVICE are in order of binding
    ARRAY(const Symbol *) sizes;   // the dimensions and counters that it is given
    int group_threads;             // a power of two
    bool can_fail;
    int instruction_count;
    InstructionList body;
} Kernel;

typedef ARRAY(const Kernel *) KernelList;

// The mask of a LOAD, a STORE or an ATOMIC, or null.
const Instruction *access_mask(const Instruction *access);

// How many of its buffers a dispatch binds.
int kernel_bound_buffers(const Kernel *kernel);

// In bytes. The arrays of a layer lie in order, each rounded up to a multiple of MAX_ACCESS_BYTES.
int64_t shared_buffer_start(const Kernel *kernel, const KernelBuffer *buffer);
int64_t kernel_shared_bytes(const Kernel *kernel); // for each group

// Appends bytes that are equal for two kernels exactly if they differ only in names and origins. It
// must cover every other field above.
void append_kernel_key(Text *key, const Kernel *kernel);
