// The two 16-bit float formats, held as bits.
#pragma once

#include <stdint.h>

// Each rounds once, to nearest even.
uint16_t f16_from_real(long double value);
uint16_t bf16_from_real(long double value);

float f16_to_float(uint16_t bits);
float bf16_to_float(uint16_t bits);
