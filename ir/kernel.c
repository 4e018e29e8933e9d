// Questions about kernels that several readers ask.
#include "ir/kernel.h"

const Instruction *access_mask(const Instruction *access) {
    int mask_place = access->op == OP_LOAD ? 1 : 2;
    return access->operand_count > mask_place ? access->operands[mask_place] : NULL;
}

int64_t kernel_shared_bytes(const Kernel *kernel) {
    int64_t total = 0;
    FOR_EACH (buffer, kernel->buffers) {
        if ((*buffer)->space == SPACE_SHARED) {
            int64_t bytes = (*buffer)->length * type_bytes((*buffer)->type);
            total += (bytes + MAX_ACCESS_BYTES - 1) / MAX_ACCESS_BYTES * MAX_ACCESS_BYTES;
        }
    }
    return total;
}
