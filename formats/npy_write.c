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

static bool write_header(FILE *file, const StoredArray *array, Element element) {
    static const unsigned char PREAMBLE[PREAMBLE_BYTES] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES, 0,
    };
    size_t width = element_bytes(element);
    (void)fwrite(PREAMBLE, 1, sizeof PREAMBLE, file);
    int length = fprintf(file, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                         width == 1 ? '|' : '<', element_kind(element), width);
    for (int axis = 0; axis < array->rank; axis++) {
        length += fprintf(file, "%" PRId64 ", ", array->shape[axis]);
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

bool write_npy(FILE *file, const StoredArray *array) {
    size_t count = stored_array_count(array);
    if (array->element == ELEMENT_BF16) {
        return write_header(file, array, ELEMENT_F32) &&
               write_bf16_as_f32(file, array->data, count);
    }
    return write_header(file, array, array->element) &&
           (count == 0 || fwrite(array->data, element_bytes(array->element), count, file) == count);
}
