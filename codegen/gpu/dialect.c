// The tables for CUDA C and the Metal Shading Language.
#include "codegen/gpu/dialect.h"

#include "runtime/format/gpu_abi.h"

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
    "__device__ inline u64 popcount(u64 x) { return __popcll(x); }\n";

// The only inline PTX is here, between two marks.
static const char CUDA_HALVES[] = "// Inline PTX begins.\n"
                                  "__device__ inline f32 f16_to_f32(f16 x) {\n"
                                  "    f32 y;\n"
                                  "    asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(y) : \"h\"(x));\n"
                                  "    return y;\n"
                                  "}\n"
                                  "__device__ inline f16 f32_to_f16(f32 x) {\n"
                                  "    f16 y;\n"
                                  "    asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(y) : \"f\"(x));\n"
                                  "    return y;\n"
                                  "}\n"
                                  "// Inline PTX ends.\n";

#define VECTOR_TYPES                                                                               \
    "#define VECTORS(T) typedef vec2<T> T##x2; typedef vec4<T> T##x4;\n"                           \
    "VECTORS(i8) VECTORS(i16) VECTORS(i32) VECTORS(i64) VECTORS(f16) VECTORS(bf16)\n"              \
    "VECTORS(u8) VECTORS(u16) VECTORS(u32) VECTORS(u64) VECTORS(f32)\n"

static const char CUDA_VECTORS[] =
    "template <typename T> struct alignas(2 * sizeof(T)) vec2 { T x, y; };\n"
    "template <typename T> struct alignas(4 * sizeof(T)) vec4 { T x, y, z, w; };\n" VECTOR_TYPES
    "VECTORS(f64)\n";

static const char CUDA_EXCHANGE[] =
    "template <typename T> __device__ inline T exchange(T x, int distance) {\n"
    "    return T(__shfl_xor_sync(0xffffffffu, x, distance));\n"
    "}\n";

static const char CUDA_ATOMICS[] =
    "template <typename T> __device__ inline void add_atomically(T *p, T x) { atomicAdd(p, x); }\n"
    "template <typename T> __device__ inline void min_atomically(T *p, T x) { atomicMin(p, x); }\n"
    "template <typename T> __device__ inline void max_atomically(T *p, T x) { atomicMax(p, x); }\n";

static const Dialect CUDA = {
    .prelude = CUDA_PRELUDE,
    .helpers = {CUDA_HALVES, CUDA_VECTORS, CUDA_EXCHANGE, CUDA_ATOMICS},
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
    .device = "",
    .shared_pointer = "",
    .shared = "__shared__",
    .barrier = "__syncthreads();",
    .failure = {"atomicExch(status, ", ");"},
    .max_direct_buffers = DCGX_CUDA_DIRECT_BUFFERS,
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
    "typedef float f32;\n";

static const char METAL_HALVES[] =
    "inline f32 f16_to_f32(f16 x) { return f32(as_type<half>(x)); }\n"
    "inline f16 f32_to_f16(f32 x) { return as_type<f16>(half(x)); }\n";

static const char METAL_VECTORS[] = "template <typename T> using vec2 = vec<T, 2>;\n"
                                    "template <typename T> using vec4 = vec<T, 4>;\n" VECTOR_TYPES;

// Metal shuffles neither bools nor 64-bit integers.
static const char METAL_EXCHANGE[] =
    "template <typename T> T exchange(T x, ushort distance) {\n"
    "    return simd_shuffle_xor(x, distance);\n"
    "}\n"
    "inline bool exchange(bool x, ushort distance) { return exchange(u32(x), distance) != 0; }\n"
    "inline u64 exchange(u64 x, ushort distance) {\n"
    "    return u64(exchange(u32(x >> 32), distance)) << 32 | exchange(u32(x), distance);\n"
    "}\n"
    "inline i64 exchange(i64 x, ushort distance) { return i64(exchange(u64(x), distance)); }\n";

// Metal has no atomic float in a group's memory.
static const char METAL_ATOMICS[] =
    "#define ATOMIC(op, space, T, Atomic) inline void op##_atomically(space T *p, T x) { \\\n"
    "    atomic_fetch_##op##_explicit((space Atomic *)p, x, memory_order_relaxed); \\\n"
    "}\n"
    "#define ATOMICS(op) \\\n"
    "    ATOMIC(op, device, i32, atomic_int) ATOMIC(op, threadgroup, i32, atomic_int) \\\n"
    "    ATOMIC(op, device, u32, atomic_uint) ATOMIC(op, threadgroup, u32, atomic_uint)\n"
    "ATOMICS(add) ATOMICS(min) ATOMICS(max) ATOMIC(add, device, f32, atomic_float)\n"
    "inline void add_atomically(threadgroup f32 *p, f32 x) {\n"
    "    threadgroup atomic_uint *word = (threadgroup atomic_uint *)p;\n"
    "    u32 seen = atomic_load_explicit(word, memory_order_relaxed);\n"
    "    while (!atomic_compare_exchange_weak_explicit(word, &seen,\n"
    "        as_type<u32>(as_type<f32>(seen) + x), memory_order_relaxed, memory_order_relaxed)) "
    "{}\n"
    "}\n";

static const Dialect METAL = {
    .prelude = METAL_PRELUDE,
    .helpers = {METAL_HALVES, METAL_VECTORS, METAL_EXCHANGE, METAL_ATOMICS},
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
    .device = "device ",
    .shared_pointer = "threadgroup ",
    .shared = "threadgroup",
    .barrier = "threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup);",
    .failure = {"atomic_store_explicit(status, ", ", memory_order_relaxed);"},
    .max_direct_buffers = DCGX_METAL_DIRECT_BUFFERS,
    .has_slots = true,
};

const Dialect *dialect_of(Backend backend) {
    return backend == BACKEND_METAL ? &METAL : &CUDA;
}
