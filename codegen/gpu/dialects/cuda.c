// CUDA C, as NVRTC takes it.
#include "codegen/gpu/dialect.h"
#include "runtime/format/gpu_abi.h"

// NVRTC has no standard headers, so this needs none.
static const char PRELUDE[] =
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
    "}\n";

static const char POPCOUNT[] = "__device__ inline u32 popcount(u32 x) { return __popc(x); }\n"
                               "__device__ inline u64 popcount(u64 x) { return __popcll(x); }\n";

// The only inline PTX is here, between two marks.
static const char HALVES[] = "// Inline PTX begins.\n"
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

static const char VECTORS[] =
    "template <typename T> struct alignas(2 * sizeof(T)) vec2 { T x, y; };\n"
    "template <typename T> struct alignas(4 * sizeof(T)) vec4 { T x, y, z, w; };\n" CPP_VECTOR_TYPES
    "VECTORS(f64)\n";

static const char EXCHANGE[] =
    "template <typename T> __device__ inline T exchange(T x, int distance) {\n"
    "    return T(__shfl_xor_sync(0xffffffffu, x, distance));\n"
    "}\n";

static const char ATOMICS[] =
    "template <typename T> __device__ inline void add_atomically(T *p, T x) { atomicAdd(p, x); }\n"
    "template <typename T> __device__ inline void min_atomically(T *p, T x) { atomicMin(p, x); }\n"
    "template <typename T> __device__ inline void max_atomically(T *p, T x) { atomicMax(p, x); }\n";

const Dialect CUDA_C = {
    CPP_SYNTAX,
    .prelude = PRELUDE,
    .helpers = {HALVES, VECTORS, EXCHANGE, ATOMICS, POPCOUNT},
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
    .failure = {"if (!*(volatile u32 *)status) atomicCAS(status, 0u, ", ");"},
    .max_direct_buffers = DCGX_CUDA_DIRECT_BUFFERS,
};
