// The executor: walks a plan's steps.
#include "runtime/binding.h"
#include "runtime/report.h"

#include <inttypes.h>

static dcg_status run_steps(Binding *binding, const StepRecord *steps, size_t count,
                            dcg_error *error);

static void *buffer_address(const Binding *binding, uint32_t buffer) {
    return binding->addresses[binding->holding[buffer]];
}

static uint32_t submit(const Binding *binding, const Launch *launches, uint32_t count) {
    const dcg_module *module = binding->graph->module;
    Batch batch = {&module->code, launches, count, binding->scratch};
    return module->device->driver->submit(module->device, &batch);
}

// ---- Submissions

static void gather_operands(Binding *binding, const DispatchRecord *dispatch) {
    const OperandRecord *operands = binding->graph->plan.operands.items;
    for (size_t i = 0, at = dispatch->buffers.first; i < dispatch->buffers.count; i++, at++) {
        binding->operand_addresses[at] = buffer_address(binding, operands[at].index);
    }
    for (size_t i = 0, at = dispatch->sizes.first; i < dispatch->sizes.count; i++, at++) {
        binding->operand_sizes[at] = binding->shapes.plan_sizes[operands[at].index];
    }
}

static dcg_status fail_for_check(const Binding *binding, uint32_t number, dcg_error *error) {
    const Records *plan = &binding->graph->plan;
    if (number > plan->sites.count) {
        return FAIL(error, DCG_ERROR_MODULE,
                    "the module is damaged: check %" PRIu32 " failed, which it does not list",
                    number);
    }
    const SiteRecord *site = &plan->sites.items[number - 1];
    dcgrt_begin_report(error, DCG_ERROR_OUT_OF_RANGE, plan, site->place);
    dcgrt_append(error, "a subscript of '%s' is out of range", string_at(plan, site->tensor_name));
    dcgrt_append_dimensions(error, binding->graph, binding->shapes.dimensions);
    dcgrt_end_report(error, plan, site->place);
    return DCG_ERROR_OUT_OF_RANGE;
}

static dcg_status run_submission(Binding *binding, const StepRecord *step, dcg_error *error) {
    const DispatchRecord *dispatches = &binding->graph->plan.dispatches.items[step->items.first];
    for (uint32_t i = 0; i < step->items.count; i++) {
        gather_operands(binding, &dispatches[i]);
    }
    uint32_t failed = submit(binding, &binding->launches[step->items.first], step->items.count);
    return failed ? fail_for_check(binding, failed, error) : DCG_OK;
}

// ---- Host calls

// Kept out of line so that its large dcg_error is not in every frame of the recursion.
__attribute__((noinline)) static dcg_status run_host_call(Binding *binding, const StepRecord *step,
                                                          dcg_error *error) {
    const Records *plan = &binding->graph->plan;
    dcg_tensor *arguments = &binding->host_arguments[step->items.first];
    for (uint32_t i = 0; i < step->items.count; i++) {
        uint32_t buffer = plan->host_arguments.items[step->items.first + i].buffer;
        arguments[i].data = buffer_address(binding, buffer);
    }
    HostFunction host = binding->host_functions[step->callee];
    dcg_error reason = {0};
    if (host.function(host.user_data, arguments, step->items.count, &reason) == 0) {
        return DCG_OK;
    }
    dcgrt_begin_report(error, DCG_ERROR_HOST, plan, step->place);
    dcgrt_append(error, "host function '%s' failed%s%.*s",
                 string_at(plan, plan->externs.items[step->callee].name),
                 reason.message[0] ? ": " : "", DCG_MESSAGE_SIZE, reason.message);
    dcgrt_end_report(error, plan, step->place);
    return DCG_ERROR_HOST;
}

// ---- Repeats

static void exchange(Binding *binding, uint32_t first, uint32_t second) {
    uint32_t held = binding->holding[first];
    binding->holding[first] = binding->holding[second];
    binding->holding[second] = held;
}

// Moves a parameter's contents back to the memory that it held before the loop. That is usually
// with its spare, but a loop inside may have passed it on to another buffer.
static void restore_parameter(Binding *binding, SwapRecord swap, uint32_t home) {
    void *buffers[] = {binding->addresses[home], buffer_address(binding, swap.current)};
    Launch copy = {.buffers = buffers, .task_count = binding->buffer_bytes[swap.current]};
    submit(binding, &copy, 1);
    uint32_t holder = swap.spare;
    for (uint32_t other = 0; binding->holding[holder] != home; other++) {
        holder = other;
    }
    exchange(binding, swap.current, holder);
}

static dcg_status run_passes(Binding *binding, const StepRecord *step, dcg_error *error) {
    const SwapRecord *swaps = &binding->graph->plan.swaps.items[step->items.first];
    int64_t *sizes = binding->shapes.plan_sizes;
    bool is_done = false;
    for (int64_t pass = 0; pass < sizes[step->passes] && !is_done; pass++) {
        sizes[step->counter] = pass;
        TRY(run_steps(binding, step + 1, step->body_steps, error));
        is_done = step->until != DCGX_NONE && *(const char *)buffer_address(binding, step->until);
        for (uint32_t i = 0; i < step->items.count; i++) {
            exchange(binding, swaps[i].current, swaps[i].spare);
        }
    }
    return DCG_OK;
}

static dcg_status run_repeat(Binding *binding, const StepRecord *step, dcg_error *error) {
    const Records *plan = &binding->graph->plan;
    const SwapRecord *swaps = &plan->swaps.items[step->items.first];
    uint32_t *homes = &binding->held_before_loop[step->items.first];
    for (uint32_t i = 0; i < step->items.count; i++) {
        homes[i] = binding->holding[swaps[i].current];
    }
    TRY(run_passes(binding, step, error));
    for (uint32_t i = 0; i < step->items.count; i++) {
        if (plan->buffers.items[swaps[i].current].kind == DCGX_BUFFER_PARAMETER &&
            binding->holding[swaps[i].current] != homes[i]) {
            restore_parameter(binding, swaps[i], homes[i]);
        }
    }
    return DCG_OK;
}

static dcg_status run_steps(Binding *binding, const StepRecord *steps, size_t count,
                            dcg_error *error) {
    for (const StepRecord *step = steps; step < steps + count; step += 1 + step->body_steps) {
        if (step->kind == DCGX_STEP_SUBMIT) {
            TRY(run_submission(binding, step, error));
        } else if (step->kind == DCGX_STEP_HOST) {
            TRY(run_host_call(binding, step, error));
        } else {
            TRY(run_repeat(binding, step, error));
        }
    }
    return DCG_OK;
}

dcg_status dcgrt_execute(Binding *binding, dcg_error *error) {
    const Records *plan = &binding->graph->plan;
    for (uint32_t buffer = 0; buffer < plan->buffers.count; buffer++) {
        binding->holding[buffer] = buffer;
    }
    return run_steps(binding, plan->steps.items, plan->steps.count, error);
}
