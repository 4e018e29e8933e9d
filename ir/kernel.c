// Questions about kernels that several readers ask.
#include "ir/kernel.h"

const Instruction *access_mask(const Instruction *access) {
    int mask_place = access->op == OP_LOAD ? 1 : 2;
    return access->op != OP_STREAM && access->operand_count > mask_place
               ? access->operands[mask_place]
               : NULL;
}

int kernel_bound_buffers(const Kernel *kernel) {
    int count = 0;
    FOR_EACH (buffer, kernel->buffers) {
        count += (*buffer)->space == SPACE_DEVICE;
    }
    return count;
}

static int64_t shared_buffer_bytes(const KernelBuffer *buffer) {
    int64_t bytes = buffer->length * type_bytes(buffer->type);
    return (bytes + MAX_ACCESS_BYTES - 1) / MAX_ACCESS_BYTES * MAX_ACCESS_BYTES;
}

int64_t shared_buffer_start(const Kernel *kernel, const KernelBuffer *buffer) {
    int64_t start = 0;
    for (KernelBuffer *const *earlier = kernel->buffers.items; *earlier != buffer; earlier++) {
        if ((*earlier)->space == SPACE_SHARED && (*earlier)->layer == buffer->layer) {
            start += shared_buffer_bytes(*earlier);
        }
    }
    return start;
}

int64_t kernel_shared_bytes(const Kernel *kernel) {
    int64_t total = 0;
    FOR_EACH (buffer, kernel->buffers) {
        if ((*buffer)->space == SPACE_SHARED) {
            int64_t end = shared_buffer_start(kernel, *buffer) + shared_buffer_bytes(*buffer);
            total = end > total ? end : total;
        }
    }
    return total;
}

static int place_of(const Kernel *kernel, const KernelBuffer *buffer) {
    if (!buffer) {
        return -1;
    }
    // Those in SPACE_DEVICE are in order, so a kernel with thousands needs no long search.
    int place = buffer->space == SPACE_DEVICE ? buffer->binding : 0;
    while (kernel->buffers.items[place] != buffer) {
        place++;
    }
    return place;
}

// A field that the key missed would give two different kernels one code. These lists are without
// designators, so that the compiler warns of a new field until it is here, and in the key too.
__attribute__((unused)) static const struct {
    KernelBuffer buffer;
    Instruction instruction;
    Kernel kernel;
} KNOWN_FIELDS = {
    {NULL, 0, 0, false, 0, 0, 0},
    {0, 0, 0, 0, 0, {NULL}, 0, NULL, NULL, NULL, NULL, {0}},
    {NULL, {0}, {0}, {0}, 0, false, 0, {0}},
};

static void append_block_key(Text *key, const Kernel *kernel, const InstructionList *block) {
    FOR_EACH (item, *block) {
        const Instruction *instruction = *item;
        int fields[] = {instruction->id,
                        (int)instruction->op,
                        (int)instruction->type,
                        instruction->lanes,
                        instruction->operand_count,
                        instruction->body.count,
                        place_of(kernel, instruction->buffer),
                        place_of(kernel, instruction->source)};
        text_append_bytes(key, fields, sizeof fields);
        text_append_bytes(key, &instruction->bits, sizeof instruction->bits);
        if (instruction->picks) {
            text_append_bytes(key, instruction->picks, (size_t)instruction->lanes * sizeof(int));
        }
        for (int i = 0; i < instruction->operand_count; i++) {
            text_append_bytes(key, &instruction->operands[i]->id, sizeof(int));
        }
        append_block_key(key, kernel, &instruction->body);
    }
}

void append_kernel_key(Text *key, const Kernel *kernel) {
    int fields[] = {kernel->buffers.count, kernel->sizes.count, kernel->group_threads,
                    kernel->can_fail};
    text_append_bytes(key, fields, sizeof fields);
    FOR_EACH (item, kernel->buffers) {
        const KernelBuffer *buffer = *item;
        int64_t facts[] = {buffer->type, buffer->space, buffer->is_written, buffer->length,
                           buffer->layer};
        text_append_bytes(key, facts, sizeof facts);
    }
    append_block_key(key, kernel, &kernel->body);
}
