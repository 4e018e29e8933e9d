// The element types that array files hold, and conversion between them.
#include "formats/element.h"

#include "support/half.h"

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

Integer element_load_integer(Element element, const void *elements, size_t position) {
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
    default:
        return ((const uint8_t *)elements)[position];
    }
}

double element_load(Element element, const void *elements, size_t position) {
    switch (element) {
    case ELEMENT_F16:
        return f16_to_float(((const uint16_t *)elements)[position]);
    case ELEMENT_BF16:
        return bf16_to_float(((const uint16_t *)elements)[position]);
    case ELEMENT_F32:
        return ((const float *)elements)[position];
    case ELEMENT_F64:
        return ((const double *)elements)[position];
    default:
        return (double)element_load_integer(element, elements, position);
    }
}

void element_store_integer(Element element, void *elements, size_t position, Integer value) {
    size_t bytes = element_bytes(element);
    if (bytes == 1) {
        ((uint8_t *)elements)[position] = (uint8_t)value;
    } else if (bytes == 2) {
        ((uint16_t *)elements)[position] = (uint16_t)value;
    } else if (bytes == 4) {
        ((uint32_t *)elements)[position] = (uint32_t)value;
    } else {
        ((uint64_t *)elements)[position] = (uint64_t)value;
    }
}

void element_store(Element element, void *elements, size_t position, long double value) {
    if (element == ELEMENT_F64) {
        ((double *)elements)[position] = (double)value;
    } else if (element == ELEMENT_F32) {
        ((float *)elements)[position] = (float)value;
    } else if (element == ELEMENT_F16) {
        ((uint16_t *)elements)[position] = f16_from_real(value);
    } else {
        ((uint16_t *)elements)[position] = bf16_from_real(value);
    }
}

bool element_holds(Element element, Integer value) {
    Integer range = (Integer)1 << (element == ELEMENT_BOOL ? 1 : 8 * element_bytes(element));
    Integer lowest = element_kind(element) == KIND_SIGNED ? -range / 2 : 0;
    return value >= lowest && value < lowest + range;
}
