// Looking at a tensor's elements, for debug mode and cross-checking.
#include "runtime/observe/elements.h"

#include "runtime/error.h"
#include "runtime/memory.h"

#include <string.h>

static float float_of_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// In an f32's fields, an f16's exponent is 112 too low. That also holds for subnormal numbers.
static double half_of_bits(uint32_t bits) {
    uint32_t moved = ((bits & 0x8000) << 16) | ((bits & 0x7FFF) << 13);
    bool is_finite = (bits & 0x7C00) != 0x7C00;
    return is_finite ? float_of_bits(moved) * 0x1p112 : float_of_bits(moved | 0x7F800000);
}

double dcgrt_element(dcg_type type, const char *element) {
    size_t size = dcg_type_size(type);
    union {
        uint64_t bits;
        double f64;
    } value = {0};
    memcpy(&value, element, size);
    if (type == DCG_F64) {
        return value.f64;
    }
    if (type == DCG_F16) {
        return half_of_bits((uint32_t)value.bits);
    }
    if (is_float(type)) {
        return float_of_bits((uint32_t)value.bits << (type == DCG_BF16 ? 16 : 0));
    }
    if (type >= DCG_I8 && type <= DCG_I64) {
        size_t spare_bits = (sizeof value - size) * 8;
        return (double)((int64_t)(value.bits << spare_bits) >> spare_bits);
    }
    return (double)value.bits;
}

dcg_status dcgrt_snapshot(const Binding *binding, Region region, char **copy, dcg_error *error) {
    const dcg_module *module = binding->graph->module;
    *copy = dcgrt_allocate(allocator_of(module), region.bytes, 1);
    if (!*copy) {
        return FAIL_FOR_MEMORY(error);
    }
    const char *elements = host_pointer(&region);
    if (elements) {
        memcpy(*copy, elements, region.bytes);
        return DCG_OK;
    }
    dcg_status status = dcgrt_read(module->device, region, *copy, error);
    if (status != DCG_OK) {
        dcgrt_free(*copy);
        *copy = NULL;
    }
    return status;
}
