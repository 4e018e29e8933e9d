// Questions about kernel instructions that several readers ask.
#include "ir/kernel.h"

const Instruction *access_mask(const Instruction *access) {
    int mask_place = access->op == OP_LOAD ? 1 : 2;
    return access->operand_count > mask_place ? access->operands[mask_place] : NULL;
}
