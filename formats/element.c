// The element types that array files hold, and conversion between them.
#include "formats/element.h"

#include "support/half.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

static const struct {
    const char *name;
    size_t bytes;
    ElementKind kind;
} ELEMENTS[ELEMENT_COUNT] = {
    [ELEMENT_BOOL] = {"bool", 1, KIND_BOOL},   [ELEMENT_I8] = {"i8", 1, KIND_SIGNED},
    [ELEMENT_I16] = {"i16", 2, KIND_SIGNED},   [ELEMENT_I32] = {"i32", 4, KIND_SIGNED},
    [ELEMENT_I64] = {"i64", 8, KIND_SIGNED},   [ELEMENT_U8] = {"u8", 1, KIND_UNSIGNED},
    [ELEMENT_U16] = {"u16", 2, KIND_UNSIGNED}, [ELEMENT_U32] = {"u32", 4, KIND_UNSIGNED},
    [ELEMENT_U64] = {"u64", 8, KIND_UNSIGNED}, [ELEMENT_F16] = {"f16", 2, KIND_FLOAT},
    [ELEMENT_BF16] = {"bf16", 2, KIND_FLOAT},  [ELEMENT_F32] = {"f32", 4, KIND_FLOAT},
    [ELEMENT_F64] = {"f64", 8, KIND_FLOAT},
};

const char *element_name(Element element) {
    return ELEMENTS[element].name;
}

size_t element_bytes(Element element) {
    return ELEMENTS[element].bytes;
}

ElementKind element_kind(Element element) {
    return ELEMENTS[element].kind;
}

bool element_is_integer(Element element) {
    return element_kind(element) == KIND_SIGNED || element_kind(element) == KIND_UNSIGNED;
}

long double element_load(Element element, const void *elements, size_t position) {
    switch (element) {
    case ELEMENT_I8:
        return ((const int8_t *)elements)[position];
    case ELEMENT_I16:
        return ((const int16_t *)elements)[position];
    case ELEMENT_I32:
        return ((const int32_t *)elements)[position];
    case ELEMENT_I64:
        return ((const int64_t *)elements)[position];
    case ELEMENT_U16:
        return ((const uint16_t *)elements)[position];
    case ELEMENT_U32:
        return ((const uint32_t *)elements)[position];
    case ELEMENT_U64:
        return ((const uint64_t *)elements)[position];
    case ELEMENT_F16:
        return f16_to_float(((const uint16_t *)elements)[position]);
    case ELEMENT_BF16:
        return bf16_to_float(((const uint16_t *)elements)[position]);
    case ELEMENT_F32:
        return ((const float *)elements)[position];
    case ELEMENT_F64:
        return ((const double *)elements)[position];
    default:
        return ((const uint8_t *)elements)[position];
    }
}

static void store_bits(size_t bytes, void *elements, size_t position, uint64_t bits) {
    if (bytes == 1) {
        ((uint8_t *)elements)[position] = (uint8_t)bits;
    } else if (bytes == 2) {
        ((uint16_t *)elements)[position] = (uint16_t)bits;
    } else if (bytes == 4) {
        ((uint32_t *)elements)[position] = (uint32_t)bits;
    } else {
        ((uint64_t *)elements)[position] = bits;
    }
}

void element_store(Element element, void *elements, size_t position, long double value) {
    if (element == ELEMENT_F64) {
        ((double *)elements)[position] = (double)value;
    } else if (element == ELEMENT_F32) {
        ((float *)elements)[position] = (float)value;
    } else if (element == ELEMENT_F16) {
        ((uint16_t *)elements)[position] = f16_from_real(value);
    } else if (element == ELEMENT_BF16) {
        ((uint16_t *)elements)[position] = bf16_from_real(value);
    } else {
        uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        store_bits(element_bytes(element), elements, position, bits);
    }
}

bool element_holds(Element element, long double value) {
    size_t bits = element == ELEMENT_BOOL ? 1 : 8 * element_bytes(element);
    long double half_range = (long double)(UINT64_C(1) << (bits - 1));
    long double lowest = element_kind(element) == KIND_SIGNED ? -half_range : 0;
    return value >= lowest && value < lowest + 2 * half_range && value == truncl(value);
}
