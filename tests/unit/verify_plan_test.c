// The verifier refuses each kind of malformed plan. Every check spoils one sound plan in one way.
#include "ir/print.h"
#include "kernel_builder.h"

enum { INPUT, RESULT, FIRST, SECOND };

static void add_plan_buffer(Builder *b, Graph *graph, const char *name, int first_use) {
    const Poly *length = poly_symbol(&b->ir, graph->dimensions.items[0]);
    const Tensor *tensor = tensor_create(&b->ir, name, TYPE_F32, 1, &length);
    int place = b->plan->buffers.count;
    if (place == INPUT) {
        PUSH(&b->arena, graph->parameters, (Parameter){.kind = PARAMETER_IN, .before = tensor});
    } else if (place == RESULT) {
        PUSH(&b->arena, graph->parameters, (Parameter){.kind = PARAMETER_RESULT, .after = tensor});
    }
    PUSH(&b->arena, b->plan->buffers,
         (Buffer){.kind = place <= RESULT ? BUFFER_PARAMETER : BUFFER_TEMPORARY,
                  .tensor = tensor,
                  .parameter = place,
                  .first_use = first_use,
                  .last_use = first_use + 1});
}

static void add_dispatch(Builder *b, const Kernel *kernel, int to, int from) {
    const Poly *one = poly_constant(&b->ir, 1);
    Dispatch dispatch = {.kernel = kernel,
                         .task_count = one,
                         .scratch_bytes = poly_constant(&b->ir, 0),
                         .work_ns = one};
    PUSH(&b->arena, dispatch.buffers, to);
    PUSH(&b->arena, dispatch.buffers, from);
    PUSH(&b->arena, LAST(b->plan->steps).dispatches, dispatch);
}

// Takes the input through two temporaries to the result. Gives the three dispatches.
static Dispatch *start_chain(Builder *b) {
    start_plan(b, "x86-64");
    add_buffer(b, "to", TYPE_F32, true);
    add_buffer(b, "from", TYPE_F32, false);
    Graph *graph = NEW(&b->arena, Graph);
    graph->name = "chain";
    PUSH(&b->arena, graph->dimensions, symbol_dimension(&b->ir, "N", DEFAULT_HINT));
    b->plan->graph = graph;
    add_plan_buffer(b, graph, "x", 0);
    add_plan_buffer(b, graph, "y", 0);
    add_plan_buffer(b, graph, "a", 0);
    add_plan_buffer(b, graph, "b", 1);
    PUSH(&b->arena, b->plan->steps, (Step){.kind = STEP_SUBMIT});
    add_dispatch(b, b->kernel, FIRST, INPUT);
    add_dispatch(b, b->kernel, SECOND, FIRST);
    add_dispatch(b, NULL, RESULT, SECOND);
    return LAST(b->plan->steps).dispatches.items;
}

// The same chain as the body of a repeat.
static Step *start_repeat(Builder *b) {
    start_chain(b);
    Step repeat = {.kind = STEP_REPEAT,
                   .counter = symbol_counter(&b->ir, "t", poly_constant(&b->ir, 3)),
                   .body = b->plan->steps,
                   .until = -1};
    b->plan->steps = (StepList){0};
    PUSH(&b->arena, b->plan->steps, repeat);
    PUSH(&b->arena, b->kernel->sizes, repeat.counter);
    return b->plan->steps.items;
}

static void refused(Builder *b, const char *words) {
    assert_contains(verify_plan(&b->ir, b->plan), words);
}

static void test_a_sound_plan_passes_and_prints(void **state) {
    Builder *b = *state;
    start_repeat(b);
    assert_null(verify_plan(&b->ir, b->plan));
    Text text = {.arena = &b->arena};
    print_plan(&text, b->plan);
    assert_contains(text_string(&text), "    temporary $b.3: f32[N], used from 1 to 2\n"
                                        "    repeat t < 3 {\n"
                                        "        submit {\n"
                                        "            test_0($a.2, $x.0), tasks: 1\n"
                                        "            test_0($b.3, $a.2), tasks: 1\n"
                                        "            copy($y.1, $b.3)\n"
                                        "        }\n"
                                        "    }\n"
                                        "}\n\nkernel test_0(t) {\n");
}

static void test_bindings(void **state) {
    Builder *b = *state;
    start_chain(b)[0].buffers.items[1] = 4;
    refused(b, "does not exist");
    start_chain(b)[0].buffers.count = 1;
    refused(b, "wrong number of buffers");
    start_chain(b)[1].buffers.items[0] = INPUT;
    refused(b, "writes an input");
    start_chain(b)[2].buffers.items[0] = INPUT;
    refused(b, "writes an input");
    start_chain(b)[1].buffers.items[0] = FIRST;
    refused(b, "twice");
    start_chain(b);
    b->kernel->buffers.items[1]->type = TYPE_I32;
    refused(b, "another type");
}

static void test_buffers(void **state) {
    Builder *b = *state;
    start_chain(b);
    b->plan->buffers.items[FIRST].last_use = 0;
    refused(b, "a is used after its span has ended");
    start_chain(b);
    b->plan->buffers.items[FIRST].kind = BUFFER_CONSTANT;
    refused(b, "no data");
    start_chain(b);
    b->plan->buffers.items[RESULT].parameter = 2;
    refused(b, "not one of the parameters");
    start_chain(b);
    b->plan->buffers.items[RESULT].parameter = INPUT;
    refused(b, "second buffer");
}

static void test_kernels(void **state) {
    Builder *b = *state;
    start_chain(b);
    b->plan->kernels.count = 0;
    refused(b, "not one of the kernels");
    start_chain(b);
    start_kernel(b);
    b->kernel->name = "test_0";
    refused(b, "name of two kernels");
    start_chain(b);
    leaf(b, OP_THREAD, TYPE_I64, 1, 0);
    refused(b, "kernel test_0: %0 (thread)");
    start_chain(b);
    b->kernel->can_fail = true;
    leaf(b, OP_FAIL, TYPE_BOOL, 1, 1);
    refused(b, "site that the graph lacks");
}

static void test_repeats(void **state) {
    Builder *b = *state;
    Step *repeat = start_repeat(b);
    b->plan->steps = repeat->body;
    refused(b, "size that is not known");
    Dispatch *dispatches = start_chain(b);
    dispatches[0].task_count = poly_symbol(&b->ir, repeat->counter);
    refused(b, "tasks, scratch or work");
    start_repeat(b)->until = SECOND;
    refused(b, "needs one bool");
    repeat = start_repeat(b);
    PUSH(&b->arena, repeat->swaps, (Swap){.current = FIRST, .spare = SECOND});
    refused(b, "different spans");
    repeat->swaps.items[0].current = INPUT;
    refused(b, "needs a writable buffer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BUILDER_TEST(test_a_sound_plan_passes_and_prints),
        BUILDER_TEST(test_bindings),
        BUILDER_TEST(test_buffers),
        BUILDER_TEST(test_kernels),
        BUILDER_TEST(test_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
