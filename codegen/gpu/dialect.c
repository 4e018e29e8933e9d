// The tables for CUDA C and the Metal Shading Language.
#include "codegen/gpu/dialect.h"

// NVRTC has no standard headers, so this needs none.
static const char CUDA_PRELUDE[] =
    "// CUDA C from dcg. Compile it with --fmad=false: every fused multiply-add is written out.\n"
    "typedef signed char i8;\n"
    "typedef short i16;\n"
    "typedef int i32;\n"
    "typedef long long i64;\n"
    "typedef unsigned char u8;\n"
    "typedef unsigned short u16;\n"
    "typedef unsigned u32;\n"
    "typedef unsigned long long u64;\n"
    "typedef u16 f16, bf16; // as bits\n"
    "typedef float f32;\n"
    "typedef double f64;\n"
    "\n"
    "template <typename To, typename From> __device__ inline To as_type(From x) {\n"
    "    To y;\n"
    "    memcpy(&y, &x, sizeof y);\n"
    "    return y;\n"
    "}\n"
    "__device__ inline u32 popcount(u32 x) { return __popc(x); }\n"
    "__device__ inline u64 popcount(u64 x) { return __popcll(x); }\n"
    "__device__ inline f32 f16_to_f32(f16 x) {\n"
    "    f32 y;\n"
    "    asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(y) : \"h\"(x));\n"
    "    return y;\n"
    "}\n"
    "__device__ inline f16 f32_to_f16(f32 x) {\n"
    "    f16 y;\n"
    "    asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(y) : \"f\"(x));\n"
    "    return y;\n"
    "}\n";

static const Dialect CUDA = {
    .prelude = CUDA_PRELUDE,
    .long_suffix = "ll",
    .f32_function = {"", "f"},
    .entry = {"extern \"C\" __global__ void __launch_bounds__(", ") "},
    .group = "blockIdx.x",
    .group_count = "gridDim.x",
    .thread = "threadIdx.x",
    .read_pointer = {"const ", " *__restrict__ "},
    // Not __restrict__, which would let an access move across a barrier.
    .written_pointer = {"", " *"},
    .table_pointer = {"const ", " *__restrict__ "},
    .status_pointer = "u32 *",
    .shared = "__shared__",
    .barrier = "__syncthreads();",
    .failure = {"atomicExch(status, ", ");"},
    // Half of the 4 KiB of parameters that every driver allows. The rest is for sizes.
    .max_direct_buffers = 256,
};

static const char METAL_PRELUDE[] =
    "// MSL from dcg. Compile it with safe math: every fused multiply-add is written out.\n"
    "#include <metal_stdlib>\n"
    "#pragma METAL fp contract(off)\n"
    "#pragma clang fp contract(off)\n"
    "using namespace metal;\n"
    "\n"
    "typedef int8_t i8;\n"
    "typedef short i16;\n"
    "typedef int i32;\n"
    "typedef long i64;\n"
    "typedef uchar u8;\n"
    "typedef ushort u16;\n"
    "typedef uint u32;\n"
    "typedef ulong u64;\n"
    "typedef u16 f16, bf16; // as bits\n"
    "typedef float f32;\n"
    "\n"
    "inline f32 f16_to_f32(f16 x) { return f32(as_type<half>(x)); }\n"
    "inline f16 f32_to_f16(f32 x) { return as_type<f16>(half(x)); }\n";

static const Dialect METAL = {
    .prelude = METAL_PRELUDE,
    .long_suffix = "l",
    .f32_function = {"precise::", ""},
    .entry = {"[[max_total_threads_per_threadgroup(", ")]] kernel void "},
    .indices = "uint group [[threadgroup_position_in_grid]],\n"
               "    uint group_count [[threadgroups_per_grid]],\n"
               "    uint thread_in_group [[thread_position_in_threadgroup]]",
    .group = "group",
    .group_count = "group_count",
    .thread = "thread_in_group",
    .read_pointer = {"device const ", " *"},
    .written_pointer = {"device ", " *"},
    .table_pointer = {"constant ", " *"},
    .status_pointer = "device atomic_uint *",
    .shared = "threadgroup",
    .barrier = "threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup);",
    .failure = {"atomic_store_explicit(status, ", ", memory_order_relaxed);"},
    .max_direct_buffers = 29, // of Metal's 31 slots
    .has_slots = true,
};

const Dialect *dialect_of(Backend backend) {
    return backend == BACKEND_METAL ? &METAL : &CUDA;
}
