// Checks the instructions that feed and use a matrix unit.
#pragma once

#include "ir/matrix.h"

// Whether it is one: an operation on matrices, or part of a copy in the background.
bool serves_matrix_unit(const Instruction *instruction, const Target *target);

// Null, or what is wrong with one whose operands are sound and whose buffers exist.
const char *matrix_unit_fault(const Instruction *instruction, const Target *target);
