// The GPU back ends, as the rest of codegen/ sees them.
//
// How a driver starts a kernel, whose entry has the kernel's name: `task_count` groups of
// `group_threads` threads along one axis, with no dynamic shared memory, and with these arguments.
//
//   what                     CUDA parameters, in order    Metal slots
//   the dispatch's buffers   a pointer for each           0, 1, 2 ...
//   or a table of them       one pointer                  0
//   the kernel's sizes       an i64 for each              29, an array of i64, if there are any
//   the status word          a pointer, if `can_fail`     30, if `can_fail`
//
// A kernel takes the table if it has more than 256 buffers on CUDA, or more than 29 on Metal.
// The table is an array of 64-bit device addresses, in device memory. To Metal it is an argument
// buffer (of `gpuAddress` values), so the driver must also make the buffers in it resident.
//
// MSL must be compiled with safe math and precise functions, as version 3.0 or later.
#pragma once

#include "codegen/codegen.h"

// Appends CUDA C or MSL, whichever is the language of the variant's target.
void print_gpu_source(Text *text, const Variant *variant);

// Appends the PTX that NVRTC makes of the variant's CUDA C.
bool generate_ptx(Arena *arena, const Variant *variant, Text *ptx, Diagnostics *diagnostics);
