// The two 16-bit float formats, held as bits.
#pragma once

#include <stdint.h>

// Each rounds once, to nearest even. A long double holds every 64-bit integer exactly on x86-64 and
// on arm64 Linux, so integers round once too.
uint16_t f16_from_real(long double value);
uint16_t bf16_from_real(long double value);

float f16_to_float(uint16_t bits);
float bf16_to_float(uint16_t bits);
