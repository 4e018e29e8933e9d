// dcg-run: runs a compiled module, with no compiler.
#include "tools/cli/console.h"
#include "tools/cli/modules.h"

static void run_or_bench(const Invocation *invocation) {
    bool is_bench = flag_given(invocation, FLAG_BENCH);
    if (flag_given(invocation, FLAG_JSON) && !is_bench) {
        fail_usage("--json is for the times of --bench");
    }
    if (flag_given(invocation, FLAG_WINDOW) && is_bench) {
        fail_usage("--bench times whole runs, so it does not take --window");
    }
    run_module_file(invocation, is_bench ? MODE_BENCH : MODE_RUN);
}

int main(int count, char **words) {
    static const Command COMMAND = {
        .name = "dcg-run",
        .operand = "FILE.dcgx",
        .summary = "Runs a graph of a module that `dcg compile` made. Results that --out does not "
                   "name are summarised.",
        .example = "dcg-run layer.dcgx --in x=x.npy --in gain=model.safetensors:gain --out y=y.npy",
        .flags = RUN_FLAGS | WINDOW_FLAGS | FLAG(BENCH) | FLAG(JSON),
        .lists_options = true,
        .perform = run_or_bench,
    };
    return run_command(&COMMAND, count, words);
}
