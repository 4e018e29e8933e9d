// A whole source file: the dialect's prelude, the helpers that are used, and each kernel.
#include "codegen/gpu/gpu.h"
#include "codegen/gpu/printer.h"
#include "support/lines.h"

// A file's name is the user's text. A line end in it would end the comment, and so could other
// controls in an editor's eyes. The line number that follows keeps a backslash from joining lines.
static void print_in_comment(Text *text, const char *lines) {
    for (const char *c = lines; *c; c++) {
        if (*c >= ' ' && *c <= '~') {
            text_append_bytes(text, c, 1);
        } else {
            text_format(text, "\\x%02x", (unsigned char)*c);
        }
    }
}

// Such as `// From blur.dcg:3, 4, lib.dcg:9`.
void print_origins(Text *text, const Kernel *kernel) {
    const char *lines = origin_lines(text->arena, kernel->origins.items, kernel->origins.count);
    if (lines[0]) {
        text_append(text, "// From ");
        print_in_comment(text, lines);
        text_append(text, "\n");
    }
}

static Printer start_printer(Text *text, const Target *target, const Kernel *kernel, Usage *usage) {
    static const Dialect *const DIALECTS[] = {
        [BACKEND_CUDA] = &CUDA_C, [BACKEND_METAL] = &MSL, [BACKEND_VULKAN] = &GLSL};
    Printer printer = {.text = text,
                       .target = target,
                       .dialect = DIALECTS[target->backend],
                       .kernel = kernel,
                       .usage = usage};
    for (int i = 0; i < kernel->buffers.count; i++) {
        const KernelBuffer *buffer = kernel->buffers.items[i];
        map_put(text->arena, &printer.buffer_names, buffer,
                safe_name(text->arena, 'b', i, buffer->name));
    }
    return printer;
}

static void print_prelude(const Printer *printer) {
    const Dialect *dialect = printer->dialect;
    text_append(printer->text, dialect->prelude);
    for (int i = 0; i < HELPER_COUNT; i++) {
        if (printer->usage->helpers[i] && dialect->helpers[i]) {
            text_format(printer->text, "\n%s", dialect->helpers[i]);
        }
    }
    if (!dialect->is_cpp) {
        print_shader_types(printer);
    }
}

// A shader has one entry, so a listing of several lets a macro choose.
static void print_each_kernel(Printer *printers, int count) {
    Text *text = printers->text;
    bool is_choice = !printers->dialect->is_cpp && count > 1;
    text_append(text, is_choice ? "\n#ifndef KERNEL\n#define KERNEL 0\n#endif\n" : "");
    for (int i = 0; i < count; i++) {
        text_append(text, "\n");
        if (is_choice) {
            text_format(text, "#%s KERNEL == %d\n", i ? "elif" : "if", i);
        }
        (printers[i].dialect->is_cpp ? print_function : print_shader)(&printers[i]);
    }
    text_append(text, is_choice ? "#endif\n" : "");
}

uint32_t print_gpu_source(Text *text, const Unit *unit) {
    int count = unit->kernels.count;
    if (count == 0) {
        return 0;
    }
    Usage *usage = NEW(text->arena, Usage);
    Printer *printers = NEW_ARRAY(text->arena, Printer, count);
    for (int i = 0; i < count; i++) {
        printers[i] = start_printer(text, unit->target, unit->kernels.items[i], usage);
        survey_kernel(&printers[i]);
        choose_folded_values(&printers[i]);
    }
    print_prelude(printers);
    print_each_kernel(printers, count);
    return usage->needs;
}

bool compile_metal_unit(Unit *unit) {
    print_gpu_source(&unit->code, unit);
    text_append_bytes(&unit->code, "", 1);
    return true;
}
