// The language's arithmetic on sizes, with overflow detected instead of wrapped.
#include "runtime/sizes.h"

static int64_t multiply(int64_t a, int64_t b) {
    // An empty tensor is empty however large its other axes are.
    if (a == 0 || b == 0) {
        return 0;
    }
    int64_t product = 0;
    if (a == SIZE_OVERFLOW || b == SIZE_OVERFLOW || __builtin_mul_overflow(a, b, &product)) {
        return SIZE_OVERFLOW;
    }
    return product;
}

static int64_t divide(int64_t a, int64_t b) {
    if (b == 0) {
        return 0;
    }
    return (a / b) - (a % b != 0 && (a < 0) != (b < 0));
}

static int64_t modulo(int64_t a, int64_t b) {
    int64_t remainder = b == 0 ? 0 : a % b;
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static int64_t apply_to_known(SizeOp op, int64_t a, int64_t b) {
    int64_t result = 0;
    switch (op) {
    case DCGX_SIZE_ADD:
        return __builtin_add_overflow(a, b, &result) ? SIZE_OVERFLOW : result;
    case DCGX_SIZE_SUBTRACT:
        return __builtin_sub_overflow(a, b, &result) ? SIZE_OVERFLOW : result;
    case DCGX_SIZE_DIVIDE:
        return divide(a, b);
    case DCGX_SIZE_MODULO:
        return modulo(a, b);
    case DCGX_SIZE_SHIFT_LEFT:
        return __builtin_mul_overflow(a, UINT64_C(1) << (b & 63), &result) ? SIZE_OVERFLOW : result;
    case DCGX_SIZE_SHIFT_RIGHT:
        return a >> (b & 63);
    case DCGX_SIZE_MIN:
        return a < b ? a : b;
    case DCGX_SIZE_MAX:
        return a > b ? a : b;
    case DCGX_SIZE_ILOG2:
        return a < 2 ? 0 : 63 - __builtin_clzll((uint64_t)a);
    case DCGX_SIZE_LESS:
        return a < b;
    case DCGX_SIZE_EQUAL:
        return a == b;
    default:
        return SIZE_OVERFLOW;
    }
}

static int64_t evaluate(SizeRecord size, const int64_t *dimensions, const int64_t *values) {
    switch (size.op) {
    case DCGX_SIZE_CONSTANT:
        return (int64_t)((uint64_t)size.right << 32 | size.left);
    case DCGX_SIZE_DIMENSION:
        return dimensions ? dimensions[size.left] : SIZE_OVERFLOW;
    case DCGX_SIZE_COUNTER:
        return SIZE_OVERFLOW;
    case DCGX_SIZE_MULTIPLY:
        return multiply(values[size.left], values[size.right]);
    default:
        if (values[size.left] == SIZE_OVERFLOW || values[size.right] == SIZE_OVERFLOW) {
            return SIZE_OVERFLOW;
        }
        return apply_to_known((SizeOp)size.op, values[size.left], values[size.right]);
    }
}

void dcgrt_evaluate_sizes(const SizeRecord *program, size_t count, const int64_t *dimensions,
                          int64_t *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = evaluate(program[i], dimensions, values);
    }
}

int64_t dcgrt_tensor_bytes(const TensorRecord *tensor, const int64_t *values) {
    int64_t bytes = (int64_t)dcg_type_size((dcg_type)tensor->type);
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        int64_t size = values[tensor->shape[axis]];
        if (size < 0) {
            return SIZE_OVERFLOW;
        }
        bytes = multiply(bytes, size);
    }
    return bytes;
}

dcg_tensor dcgrt_describe_tensor(const TensorRecord *tensor, const int64_t *values) {
    dcg_tensor description = {.type = (dcg_type)tensor->type, .rank = (int32_t)tensor->rank};
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        description.shape[axis] = values[tensor->shape[axis]];
    }
    return description;
}
