// Buffers that stay on the device.
#include "tests/drivers/suite.h"

static dcg_tensor integers_in(dcg_buffer *buffer, uint64_t offset, int count) {
    return dcg_tensor_in(buffer, offset, dcg_tensor_i32(NULL, count));
}

static void read_integers(Fixture *f, const dcg_buffer *buffer, uint64_t offset, int32_t *y,
                          int count) {
    assert_succeeds(f, dcg_buffer_read(buffer, offset, y, (size_t)count * sizeof *y, &f->error));
}

// It is long enough to be moved in several pieces.
void buffers_keep_what_is_written(void **state) {
    enum { BYTES = (17 << 20) + 3 };
    Fixture *f = *state;
    uint8_t *written = test_malloc(BYTES);
    uint8_t *read = test_calloc(BYTES, 1);
    for (int i = 0; i < BYTES; i++) {
        written[i] = (uint8_t)(i % 251);
    }
    dcg_buffer *buffer = new_buffer(f, written, BYTES);
    assert_succeeds(f, dcg_buffer_write(buffer, 5, "odd", 3, &f->error));
    memcpy(written + 5, (char[]){'o', 'd', 'd'}, 3);
    assert_succeeds(f, dcg_buffer_read(buffer, 1, read, BYTES - 1, &f->error));
    assert_int_equal(memcmp(read, written + 1, BYTES - 1), 0);

    assert_succeeds(f, dcg_buffer_read(new_buffer(f, NULL, 0), 0, NULL, 0, &f->error));
    assert_fails(f, dcg_buffer_read(buffer, BYTES - 1, read, 2, &f->error), DCG_ERROR_ARGUMENT,
                 "do not fit");
    assert_fails(f, dcg_buffer_write(buffer, UINT64_MAX, read, 2, &f->error), DCG_ERROR_ARGUMENT,
                 "do not fit");
    test_free(written);
    test_free(read);
}

// Each bit of `resident` puts one argument in a buffer. The result shares one with the input.
void buffers_and_host_arguments_mix(void **state) {
    enum { RESULT_OFFSET = (COUNT + 3) / 4 * 16 };
    Fixture *f = use_graph(state, "centre");
    dcg_buffer *both = new_buffer(f, NULL, RESULT_OFFSET + sizeof(int32_t[COUNT]));
    dcg_buffer *scalar = new_buffer(f, NULL, sizeof(int32_t));
    for (int32_t resident = 0; resident < 8; resident++) {
        int32_t x[COUNT];
        int32_t y[COUNT] = {0};
        fill_with_steps(x, COUNT, resident + 1);
        assert_succeeds(f, dcg_buffer_write(both, 0, x, sizeof x, &f->error));
        assert_succeeds(f, dcg_buffer_write(scalar, 0, &resident, sizeof resident, &f->error));
        assert_succeeds(
            f,
            RUN(f, resident & 1 ? integers_in(both, 0, COUNT) : dcg_tensor_i32(x, COUNT),
                resident & 2 ? dcg_tensor_in(scalar, 0, dcg_tensor_i32(NULL))
                             : dcg_scalar_i32(resident),
                resident & 4 ? integers_in(both, RESULT_OFFSET, COUNT) : dcg_tensor_i32(y, COUNT)));
        if (resident & 4) {
            read_integers(f, both, RESULT_OFFSET, y, COUNT);
        }
        assert_centred(x, COUNT, resident, y);
    }
    assert_succeeds(f, RUN(f, integers_in(NULL, 0, 0), dcg_scalar_i32(1), integers_in(both, 0, 0)));
}

// The new buffer may well have the address and the handle of the one that was just destroyed.
void a_replay_follows_a_buffer_that_is_replaced(void **state) {
    Fixture *f = use_graph(state, "centre");
    dcg_buffer *results[] = {new_buffer(f, NULL, sizeof(int32_t[COUNT])),
                             new_buffer(f, NULL, sizeof(int32_t[COUNT]))};
    for (int run = 0; run < 6; run++) {
        int32_t x[COUNT];
        int32_t y[COUNT];
        fill_with_steps(x, COUNT, run + 1);
        dcg_buffer *input = NULL;
        assert_succeeds(f, dcg_buffer_create(f->context, dcg_module_describe(f->module)->device,
                                             sizeof x, &input, &f->error));
        assert_succeeds(f, dcg_buffer_write(input, 0, x, sizeof x, &f->error));
        assert_succeeds(f, RUN(f, integers_in(input, 0, COUNT), dcg_scalar_i32(3),
                               integers_in(results[run / 3], 0, COUNT)));
        dcg_buffer_destroy(input);
        read_integers(f, results[run / 3], 0, y, COUNT);
        assert_centred(x, COUNT, 3, y);
    }
}

void a_loop_ends_in_the_callers_buffer(void **state) {
    Fixture *f = use_graph(state, "rotate");
    int32_t u[] = {-1, -1, -1, -1, 10, 20, 30, -1};
    dcg_buffer *buffer = new_buffer(f, u, sizeof u);
    assert_succeeds(f, RUN(f, integers_in(buffer, 16, 3), dcg_dim(3)));
    assert_succeeds(f, RUN(f, integers_in(buffer, 16, 3), dcg_dim(2)));
    read_integers(f, buffer, 0, u, 8);
    assert_memory_equal(u, ((int32_t[]){-1, -1, -1, -1, 34, 14, 24, -1}), sizeof u);
}

// Another buffer stands for the application, and must outlive the one that wraps it.
void the_applications_memory_can_be_wrapped(void **state) {
    Fixture *f = use_graph(state, "bump");
    uint8_t bytes[] = {1, 2, 3, 4, 5};
    dcg_buffer *owner = new_buffer(f, bytes, sizeof bytes);
    dcg_buffer *wrapper = NULL;
    assert_succeeds(f, dcg_buffer_wrap(f->context, dcg_module_describe(f->module)->device,
                                       dcg_buffer_handle(owner), 3, &wrapper, &f->error));
    assert_succeeds(f, RUN(f, dcg_tensor_in(wrapper, 0, dcg_tensor_u8(NULL, 3))));
    use_graph(state, "look_up");
    assert_fails(f, RUN(f, integers_in(owner, 0, 1), integers_in(wrapper, 0, 1)),
                 DCG_ERROR_ARGUMENT, "its buffer has only 3");
    dcg_buffer_destroy(wrapper);
    assert_succeeds(f, dcg_buffer_read(owner, 0, bytes, sizeof bytes, &f->error));
    assert_memory_equal(bytes, ((uint8_t[]){2, 3, 4, 4, 5}), sizeof bytes);
}

static void assert_refused(Fixture *f, dcg_tensor at, dcg_tensor y, const char *words) {
    assert_fails(f, RUN(f, at, y), DCG_ERROR_ARGUMENT, words);
}

static void assert_foreign_buffers_are_refused(Fixture *f, dcg_tensor result) {
    dcg_options *options = NULL;
    dcg_context *other = NULL;
    dcg_buffer *foreign = NULL;
    assert_succeeds(f, dcg_options_create(&options, &f->error));
    assert_succeeds(f, dcg_options_set(options, "compute.default_accelerator", "cpu", &f->error));
    assert_succeeds(f, dcg_context_create(options, &other, &f->error));
    const dcg_device_info *device = dcg_context_chosen_device(other);
    assert_fails(f, dcg_buffer_create(f->context, device, 32, &foreign, &f->error),
                 DCG_ERROR_ARGUMENT, "not one of this context's");
    assert_succeeds(f, dcg_buffer_create(other, device, 32, &foreign, &f->error));
    assert_refused(f, integers_in(foreign, 0, 8), result, "'at' is in a buffer of another device");
    dcg_buffer_destroy(foreign);
    dcg_context_destroy(other);
    dcg_options_destroy(options);
}

void a_wrong_buffer_is_named(void **state) {
    Fixture *f = use_graph(state, "look_up");
    dcg_buffer *buffer = new_buffer(f, NULL, 80);
    dcg_tensor at = integers_in(buffer, 0, 8);
    assert_refused(f, at, integers_in(buffer, 36, 8), "'y' is misaligned: its offset, 36,");
    assert_refused(f, at, integers_in(buffer, 64, 8), "'y' needs 32 bytes at offset 64");
    assert_refused(f, at, integers_in(buffer, -(uint64_t)16, 8), "its buffer has only 80");
    assert_refused(f, at, integers_in(buffer, 16, 8), "'y' is written, so it may not overlap");
    assert_refused(f, at, integers_in(NULL, 0, 8), "'y' has a null buffer");
    assert_foreign_buffers_are_refused(f, at);
    use_graph(state, "rotate");
    assert_refused(f, at, dcg_tensor_in(buffer, 32, dcg_dim(1)), "'passes' is a dim");
}
