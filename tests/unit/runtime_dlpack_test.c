// DLPack tensors that NumPy does not make. tests/embed/test_dlpack.py has those that it does.
#include "tests/unit/runtime_fixture.h"

#include <dcg/dlpack.h>

static uint16_t elements[8];
static int64_t shape[] = {2, 3};

static dcg_dlpack_tensor matrix(void) {
    return (dcg_dlpack_tensor){.data = elements,
                               .device_type = DCG_DLPACK_CUDA_HOST,
                               .ndim = 2,
                               .code = DCG_DLPACK_BFLOAT,
                               .bits = 16,
                               .lanes = 1,
                               .shape = shape,
                               .byte_offset = 4};
}

static void pinned_bf16_with_no_strides_is_taken(void **state) {
    Fixture *f = *state;
    dcg_dlpack_tensor given = matrix();
    dcg_tensor tensor;
    assert_succeeds(f, dcg_tensor_from_dlpack(&given, &tensor, &f->error));
    assert_int_equal(tensor.type, DCG_BF16);
    assert_int_equal(tensor.rank, 2);
    assert_memory_equal(tensor.shape, shape, sizeof shape);
    assert_ptr_equal(tensor.data, &elements[2]);
}

#define ASSERT_REFUSED(field, value, words)                                                        \
    do {                                                                                           \
        dcg_dlpack_tensor given = matrix();                                                        \
        given.field = value;                                                                       \
        assert_fails(f, dcg_tensor_from_dlpack(&given, &(dcg_tensor){0}, &f->error),               \
                     DCG_ERROR_ARGUMENT, words);                                                   \
    } while (0)

static void a_malformed_tensor_is_refused(void **state) {
    Fixture *f = *state;
    ASSERT_REFUSED(device_type, DCG_DLPACK_CUDA, "device type 2 cannot be used as host memory");
    ASSERT_REFUSED(lanes, 4, "4 lanes");
    ASSERT_REFUSED(bits, 4, "4 bits");
    ASSERT_REFUSED(ndim, -1, "out of range");
    ASSERT_REFUSED(shape, NULL, "out of range");
    ASSERT_REFUSED(shape, ((int64_t[]){2, -3}), "out of range");
    ASSERT_REFUSED(shape, ((int64_t[]){INT64_MAX, 2}), "out of range");
    ASSERT_REFUSED(byte_offset, UINT64_MAX, "out of range");
    assert_fails(f, dcg_tensor_from_dlpack(NULL, &(dcg_tensor){0}, &f->error), DCG_ERROR_ARGUMENT,
                 "null");
    assert_fails(f, dcg_tensor_wrap_dlpack(NULL, elements, &(dcg_tensor){0}, &f->error),
                 DCG_ERROR_ARGUMENT, "null");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(pinned_bf16_with_no_strides_is_taken),
        FIXTURE_TEST(a_malformed_tensor_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
