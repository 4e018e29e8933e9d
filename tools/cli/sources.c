// The commands that take source, and so use the compiler.
#include "tools/cli/sources.h"

#include "tools/cli/console.h"
#include "tools/cli/depfile.h"
#include "tools/cli/header.h"
#include "tools/cli/mapped_inputs.h"
#include "tools/cli/modules.h"
#include "tools/cli/report.h"
#include "tools/cli/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const Invocation *invocation;
    dcg_source *source;
    dcg_compiler_options *options;
    dcg_output *output; // of the latest call
} Compilation;

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, extension) == 0;
}

// Trying a pipe as a module would use up the source in it.
static bool is_module(const char *path) {
    if (has_extension(path, ".dcgx")) {
        return true;
    }
    struct stat status;
    dcg_module *module = NULL;
    bool loads = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                 dcg_module_load(NULL, path, &module, NULL) == DCG_OK;
    dcg_module_destroy(module);
    return loads;
}

// ---- From flags to the compiler's options

static void require_valid_flag(dcg_status status, const dcg_error *error) {
    if (status == DCG_ERROR_OPTION) {
        fail_usage("%s", error->message);
    }
    require_success(status, error);
}

typedef dcg_status NameSetter(dcg_compiler_options *, const char *, dcg_error *);
typedef dcg_status SizeSetter(dcg_compiler_options *, const char *, int64_t, dcg_error *);

static void set_name(const Compilation *compilation, NameSetter *setter, const char *name) {
    dcg_error error;
    require_valid_flag(setter(compilation->options, name, &error), &error);
}

static void set_size(const Compilation *compilation, SizeSetter *setter, const char *name,
                     int64_t size) {
    dcg_error error;
    require_success(setter(compilation->options, name, size, &error), &error);
}

static void apply_names(const Compilation *compilation, Flag flag, NameSetter *setter) {
    Words names = flag_items(compilation->invocation, flag);
    FOR_EACH (name, names) {
        set_name(compilation, setter, *name);
    }
}

static void apply_sizes(const Compilation *compilation, Flag flag, SizeSetter *setter) {
    Assignments sizes = flag_assignments(compilation->invocation, flag);
    FOR_EACH (size, sizes) {
        set_size(compilation, setter, size->name, assigned_size(size));
    }
}

static void apply_level(const Compilation *compilation) {
    const char *level = flag_value(compilation->invocation, FLAG_LEVEL);
    if (!level && !setting_is_on(compilation->invocation, "execution.enable_optimizations")) {
        level = "0";
    }
    if (level && (strlen(level) != 1 ||
                  dcg_compiler_set_level(compilation->options, level[0] - '0', NULL) != DCG_OK)) {
        fail_usage("-O%s is not an optimisation level; choose from -O0, -O1, -O2", level);
    }
}

// Null if the environment names no home.
static const char *cache_folder(Arena *arena) {
    static const struct {
        const char *variable;
        const char *below;
    } PLACES[] = {{"DCG_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/dcg"}, {"HOME", "/.cache/dcg"}};
    for (int i = 0; i < COUNT_OF(PLACES); i++) {
        const char *value = getenv(PLACES[i].variable);
        if (value && value[0]) {
            return arena_format(arena, "%s%s", value, PLACES[i].below);
        }
    }
    return NULL;
}

static bool is_cross_checking(const Invocation *invocation) {
    return setting_is_on(invocation, "compute.enable_production_debugging");
}

static void apply_settings(const Compilation *compilation) {
    const Invocation *invocation = compilation->invocation;
    dcg_compiler_options *options = compilation->options;
    dcg_error error;
    int threads = (int)setting_number(invocation, "compute.threads");
    require_success(dcg_compiler_set_threads(options, threads, &error), &error);
    int64_t timeout_ms = setting_number(invocation, "compute.compilation_timeout_ms");
    require_success(dcg_compiler_set_timeout(options, timeout_ms, &error), &error);
    set_name(compilation, dcg_compiler_set_platform,
             setting_text(invocation, "execution.platform_optimization"));
    dcg_compiler_set_cross_checking(options, is_cross_checking(invocation));
    if (setting_is_on(invocation, "compute.enable_kernel_caching")) {
        uint64_t bytes = (uint64_t)setting_number(invocation, "compute.kernel_cache_size");
        require_success(
            dcg_compiler_set_cache(options, cache_folder(invocation->arena), bytes, &error),
            &error);
    }
}

static void release_compilation(void *resource) {
    Compilation *compilation = resource;
    dcg_source_destroy(compilation->source);
    dcg_compiler_options_destroy(compilation->options);
}

// Applies every flag but --dim, which a run must first compare with its inputs.
static Compilation *start_compilation(const Invocation *invocation) {
    if (is_module(invocation->file)) {
        fail("'%s' is a compiled module, and this command takes source; `dcg inspect` describes "
             "a module",
             invocation->file);
    }
    Compilation *compilation = NEW(invocation->arena, Compilation);
    compilation->invocation = invocation;
    arena_defer(invocation->arena, release_compilation, compilation);
    dcg_error error;
    require_success(dcg_compiler_options_create(&compilation->options, &error), &error);
    dcg_compiler_set_color(compilation->options, wants_colour(stderr));
    apply_settings(compilation);
    apply_level(compilation);
    dcg_compiler_allow_tf32(compilation->options, flag_given(invocation, FLAG_TF32));
    apply_names(compilation, FLAG_TARGET, dcg_compiler_add_backend);
    apply_names(compilation, FLAG_CPU, dcg_compiler_add_cpu);
    apply_names(compilation, FLAG_PROFILE, dcg_compiler_add_profile);
    apply_sizes(compilation, FLAG_HINT, dcg_compiler_hint_dimension);
    if (flag_given(invocation, FLAG_GRAPH)) {
        set_name(compilation, dcg_compiler_set_graph, flag_value(invocation, FLAG_GRAPH));
    }
    require_success(dcg_source_load(invocation->file, &compilation->source, &error), &error);
    return compilation;
}

// ---- Calls of the compiler

static void release_output(void *output) {
    dcg_output_destroy(output);
}

// Keeps the latest call's output, or exits with its diagnostics.
static const dcg_output *accept_silently(const Compilation *compilation, dcg_status status) {
    arena_defer(compilation->invocation->arena, release_output, compilation->output);
    if (status != DCG_OK) {
        fputs(dcg_output_diagnostics(compilation->output), stderr);
        exit(status == DCG_ERROR_OPTION ? EXIT_USAGE : EXIT_USER_ERROR);
    }
    return compilation->output;
}

// The same for a command's last call, whose warnings are those to show.
static const dcg_output *accept_output(const Compilation *compilation, dcg_status status) {
    fputs(dcg_output_diagnostics(accept_silently(compilation, status)), stderr);
    return compilation->output;
}

static dcg_status check(Compilation *compilation) {
    return dcg_check(compilation->source, compilation->options, &compilation->output);
}

static dcg_status compile(Compilation *compilation) {
    return dcg_compile(compilation->source, compilation->options, &compilation->output);
}

static void protect_dependencies(const Compilation *compilation, const OutputFiles *outputs) {
    const char *path = NULL;
    for (size_t i = 0; (path = dcg_output_dependency_at(compilation->output, i)); i++) {
        protect_input(outputs, path);
    }
}

// ---- check, compile and report

void check_command(const Invocation *invocation) {
    Compilation *compilation = start_compilation(invocation);
    apply_sizes(compilation, FLAG_DIM, dcg_compiler_fix_dimension);
    accept_output(compilation, check(compilation));
}

static bool write_output_data(FILE *file, const void *contents) {
    const dcg_output *output = ((const Compilation *)contents)->output;
    size_t size = dcg_output_size(output);
    return fwrite(dcg_output_data(output), 1, size, file) == size;
}

// The file that -o names, or standard output.
static OutputFiles prepare_destination(const Compilation *compilation, bool takes_module) {
    const Invocation *invocation = compilation->invocation;
    const char *path = flag_value(invocation, FLAG_OUTPUT);
    OutputFiles files = {0};
    PUSH(invocation->arena, files, (OutputFile){path ? path : "-", write_output_data, compilation});
    check_output_files(invocation, &files);
    if (path && (has_extension(path, ".dcg") || (!takes_module && has_extension(path, ".dcgx")))) {
        fail_usage("-o gets %s here, so '%s' would be misnamed",
                   takes_module ? "a module" : "a listing or a report", path);
    }
    return files;
}

static bool write_string(FILE *file, const void *contents) {
    return fputs(*(const char *const *)contents, file) >= 0;
}

// A file that goes with the module, if the flag asks for it. Gives the place for its text.
static const char **add_companion(const Invocation *invocation, Flag flag, OutputFiles *files) {
    const char *path = flag_value(invocation, flag);
    if (!path) {
        return NULL;
    }
    if (flag_given(invocation, FLAG_EMIT)) {
        fail_usage("%s goes with a module, and --emit makes none", flag_spelling(flag));
    }
    if (has_extension(path, ".dcg") || has_extension(path, ".dcgx")) {
        fail_usage("%s gets text, so '%s' would be misnamed", flag_spelling(flag), path);
    }
    const char **text = NEW(invocation->arena, const char *);
    PUSH(invocation->arena, *files, (OutputFile){path, write_string, (const void *)text});
    check_output_files(invocation, files);
    return text;
}

void compile_command(const Invocation *invocation) {
    const char *form = flag_value(invocation, FLAG_EMIT);
    if (!form && !flag_given(invocation, FLAG_OUTPUT)) {
        fail_usage("dcg compile needs -o OUT.dcgx, or --emit; see `dcg compile --help`");
    }
    Compilation *compilation = start_compilation(invocation);
    apply_sizes(compilation, FLAG_DIM, dcg_compiler_fix_dimension);
    OutputFiles destination = prepare_destination(compilation, !form);
    const char **header = add_companion(invocation, FLAG_HEADER, &destination);
    const char **depfile = add_companion(invocation, FLAG_DEPFILE, &destination);
    accept_output(compilation, form ? dcg_emit(compilation->source, compilation->options, form,
                                               &compilation->output)
                                    : compile(compilation));
    if (header) {
        *header = header_text(invocation->arena, flag_value(invocation, FLAG_HEADER),
                              compilation->output);
    }
    if (depfile) {
        *depfile = depfile_text(invocation, compilation->output);
    }
    protect_dependencies(compilation, &destination);
    write_output_files(invocation->arena, &destination);
}

void report_command(const Invocation *invocation) {
    const char *format = flag_value(invocation, FLAG_FORMAT);
    bool is_json = format && strcmp(format, "json") == 0;
    if (format && !is_json && strcmp(format, "text") != 0) {
        fail_usage("'%s' is not a report format; choose from text, json", format);
    }
    Compilation *compilation = start_compilation(invocation);
    apply_sizes(compilation, FLAG_DIM, dcg_compiler_fix_dimension);
    OutputFiles destination = prepare_destination(compilation, false);
    accept_output(compilation,
                  dcg_report(compilation->source, compilation->options, &compilation->output));
    protect_dependencies(compilation, &destination);
    if (!is_json) {
        destination.items[0].write = write_text_report;
        destination.items[0].contents =
            read_report(invocation->arena, dcg_output_data(compilation->output));
    }
    write_output_files(invocation->arena, &destination);
}

// ---- run and bench

// Checks the source with its sizes symbolic, and reads the inputs of the graph to run.
static Arguments read_source_arguments(Compilation *compilation) {
    const Invocation *invocation = compilation->invocation;
    const dcg_output *checked = accept_silently(compilation, check(compilation));
    Signatures graphs = {0};
    for (size_t i = 0; dcg_output_signature_at(checked, i); i++) {
        PUSH(invocation->arena, graphs, dcg_output_signature_at(checked, i));
    }
    const dcg_signature_info *signature = choose_graph(invocation, &graphs);
    set_name(compilation, dcg_compiler_set_graph, signature->name);
    Arguments arguments = read_arguments(invocation, signature);
    protect_dependencies(compilation, &arguments.outputs);
    return arguments;
}

static void apply_input_sizes(const Compilation *compilation, const Arguments *arguments,
                              SizeSetter *setter) {
    for (size_t i = 0; i < arguments->signature->dimension_count; i++) {
        // The last window may be shorter than the rest.
        bool varies = arguments->windows.dimension && i == arguments->windows.index;
        set_size(compilation, varies ? dcg_compiler_hint_dimension : setter,
                 arguments->dimensions[i].name, arguments->dimensions[i].value);
    }
}

static bool targets_include_cpu(const Invocation *invocation) {
    Words targets = flag_items(invocation, FLAG_TARGET);
    FOR_EACH (target, targets) {
        if (strcmp(*target, "cpu") == 0) {
            return true;
        }
    }
    return targets.count == 0;
}

// Flags that say what code to make come before the device's own choice. A GPU's runs are
// cross-checked on the CPU.
static void aim_at_device(const Compilation *compilation, const dcg_device_info *device) {
    const Invocation *invocation = compilation->invocation;
    bool is_gpu = device && strcmp(device->backend, "cpu") != 0;
    if (is_gpu && !flag_given(invocation, FLAG_PROFILE)) {
        dcg_error error;
        require_success(dcg_compiler_add_device(compilation->options, device, &error), &error);
    }
    if ((!is_gpu || is_cross_checking(invocation)) && !flag_given(invocation, FLAG_CPU) &&
        targets_include_cpu(invocation)) {
        set_name(compilation, dcg_compiler_add_cpu, "native");
    }
}

static void compile_and_run(const Invocation *invocation, Mode mode) {
    dcg_context *context = open_context(invocation);
    Compilation *compilation = start_compilation(invocation);
    Arguments arguments = read_source_arguments(compilation);
    if (flag_given(invocation, FLAG_SYMBOLIC)) {
        apply_input_sizes(compilation, &arguments, dcg_compiler_hint_dimension);
        apply_sizes(compilation, FLAG_HINT, dcg_compiler_hint_dimension);
        apply_sizes(compilation, FLAG_DIM, dcg_compiler_fix_dimension);
    } else {
        apply_input_sizes(compilation, &arguments, dcg_compiler_fix_dimension);
    }
    aim_at_device(compilation, dcg_context_chosen_device(context));
    const dcg_output *compiled = accept_output(compilation, compile(compilation));
    dcg_module *module = NULL;
    dcg_error error;
    require_success(dcg_module_load_memory(context, dcg_output_data(compiled),
                                           dcg_output_size(compiled), &module, &error),
                    &error);
    keep_module(invocation->arena, module);
    run_graph(invocation, context, module, &arguments, mode);
}

// With every dimension fixed, each parameter's sizes are constants.
static void shape_random_inputs(Compilation *compilation, const Arguments *arguments) {
    const dcg_signature_info *fixed = NULL;
    for (size_t i = 0; i < arguments->signature->parameter_count; i++) {
        if (!arguments->is_random[i]) {
            continue;
        }
        if (!fixed) {
            apply_input_sizes(compilation, arguments, dcg_compiler_fix_dimension);
            fixed = dcg_output_signature_at(accept_silently(compilation, check(compilation)), 0);
        }
        const dcg_parameter_info *parameter = fixed->parameters[i];
        arguments->tensors[i] =
            dcg_tensor_of(parameter->type, NULL, parameter->rank, parameter->fixed_sizes);
    }
}

static void interpret(const Invocation *invocation) {
    if (flag_given(invocation, FLAG_WINDOW) || flag_given(invocation, FLAG_TRACE)) {
        fail_usage("the reference device takes neither --window nor --trace");
    }
    Compilation *compilation = start_compilation(invocation);
    Arguments arguments = read_source_arguments(compilation);
    shape_random_inputs(compilation, &arguments);
    fill_random_inputs(invocation->arena, &arguments);
    accept_output(compilation,
                  dcg_interpret(compilation->source, compilation->options, arguments.tensors,
                                arguments.signature->parameter_count, &compilation->output));
    require_inputs_unchanged();
    write_output_files(invocation->arena, &arguments.outputs);
    summarise_results(invocation->arena, &arguments);
}

static void refuse_compiler_flags(const Invocation *invocation) {
    for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
        if (flag_given(invocation, flag) && ((CODE_FLAGS | FLAG(SYMBOLIC)) & (1U << flag))) {
            fail_usage("%s is for source, and '%s' is compiled already", flag_spelling(flag),
                       invocation->file);
        }
    }
}

static void run_file(const Invocation *invocation, Mode mode) {
    const char *device = flag_value(invocation, FLAG_DEVICE);
    if (is_module(invocation->file)) {
        refuse_compiler_flags(invocation);
        run_module_file(invocation, mode);
    } else if (mode == MODE_RUN && device && strcmp(device, "reference") == 0) {
        interpret(invocation);
    } else {
        compile_and_run(invocation, mode);
    }
}

void run_file_command(const Invocation *invocation) {
    run_file(invocation, MODE_RUN);
}

void bench_command(const Invocation *invocation) {
    run_file(invocation, MODE_BENCH);
}
