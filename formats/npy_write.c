// Writes NumPy's .npy, in version 1.0.
#include "formats/stored_array.h"

#include "support/half.h"

#include <inttypes.h>

enum {
    PREAMBLE_BYTES = 10, // the magic string, the version and the header's length
    // Where the elements start. It holds the header of any rank up to the limit, and is a multiple
    // of 64, as the format asks.
    ELEMENTS_OFFSET = 256,
    HEADER_BYTES = ELEMENTS_OFFSET - PREAMBLE_BYTES,
};

bool write_npy_header(FILE *file, const StoredArray *whole) {
    static const unsigned char PREAMBLE[PREAMBLE_BYTES] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES, 0,
    };
    Element element = whole->element == ELEMENT_BF16 ? ELEMENT_F32 : whole->element;
    size_t width = element_bytes(element);
    (void)fwrite(PREAMBLE, 1, sizeof PREAMBLE, file);
    int length = fprintf(file, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                         width == 1 ? '|' : '<', element_kind(element), width);
    for (int axis = 0; axis < whole->rank; axis++) {
        length += fprintf(file, "%" PRId64 ", ", whole->shape[axis]);
    }
    (void)fprintf(file, "%-*s\n", HEADER_BYTES - length - 1, "), }");
    return !ferror(file);
}

static bool write_bf16_as_f32(FILE *file, const uint16_t *elements, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float value = bf16_to_float(elements[i]);
        if (fwrite(&value, sizeof value, 1, file) != 1) {
            return false;
        }
    }
    return true;
}

bool write_npy_elements(FILE *file, const StoredArray *part) {
    size_t count = stored_array_count(part);
    if (part->element == ELEMENT_BF16) {
        return write_bf16_as_f32(file, part->data, count);
    }
    return count == 0 || fwrite(part->data, element_bytes(part->element), count, file) == count;
}

bool write_npy(FILE *file, const StoredArray *array) {
    return write_npy_header(file, array) && write_npy_elements(file, array);
}
