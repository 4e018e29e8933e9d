// A whole source file: the dialect's prelude, and each kernel with the parameters that gpu_abi.h
// lists.
#include "codegen/gpu/gpu.h"
#include "codegen/gpu/printer.h"

#include <inttypes.h>

typedef ARRAY(const char *) Lines;

typedef struct {
    Lines table;      // the members of the table of buffers, if there is one
    Lines parameters; //
    Lines locals;     // declarations that open the body
} Signature;

// A file's name is the user's text. A line end in it would end the comment, and so could other
// controls in an editor's eyes. The line number that follows keeps a backslash from joining lines.
static void print_file_name(Text *text, const char *name) {
    for (const char *c = name; *c; c++) {
        if (*c >= ' ' && *c <= '~') {
            text_append_bytes(text, c, 1);
        } else {
            text_format(text, "\\x%02x", (unsigned char)*c);
        }
    }
}

// Such as `// From blur.dcg:3, 4, lib.dcg:9`.
static void print_origins(Text *text, const Kernel *kernel) {
    Table seen = {0};
    const Source *previous = NULL;
    FOR_EACH (origin, kernel->origins) {
        Location location = origin_user_location(*origin);
        uintptr_t key[] = {(uintptr_t)location.source, (uintptr_t)location.line};
        if (!location.source || table_get(&seen, key, sizeof key)) {
            continue;
        }
        table_put(text->arena, &seen, key, sizeof key, origin);
        text_append(text, previous ? ", " : "// From ");
        if (location.source != previous) {
            print_file_name(text, source_name(location.source));
            text_append(text, ":");
        }
        text_format(text, "%d", location.line);
        previous = location.source;
    }
    text_append(text, previous ? "\n" : "");
}

static const char *declare(Arena *arena, Affixes pointer, const char *type, const char *name) {
    return arena_format(arena, "%s%s%s%s", pointer.before, type, pointer.after, name);
}

static void add_parameter(const Printer *printer, Signature *signature, const char *declaration,
                          int slot) {
    Arena *arena = printer->text->arena;
    PUSH(arena, signature->parameters,
         printer->dialect->has_slots ? arena_format(arena, "%s [[buffer(%d)]]", declaration, slot)
                                     : declaration);
}

static void add_buffer(const Printer *printer, Signature *signature, const KernelBuffer *buffer,
                       bool is_in_table) {
    Arena *arena = printer->text->arena;
    const Dialect *dialect = printer->dialect;
    const char *name = map_get(&printer->buffer_names, buffer);
    const char *type = type_name(buffer->type);
    const char *pointer = declare(
        arena, buffer->is_written ? dialect->written_pointer : dialect->read_pointer, type, name);
    if (buffer->space == SPACE_SHARED) {
        PUSH(arena, signature->locals,
             arena_format(arena, "%s %s %s[%" PRId64 "] __attribute__((aligned(%d)))",
                          dialect->shared, type, name, buffer->length, MAX_ACCESS_BYTES));
    } else if (is_in_table) {
        PUSH(arena, signature->table, pointer);
        PUSH(arena, signature->locals, arena_format(arena, "%s = buffers->%s", pointer, name));
    } else {
        add_parameter(printer, signature, pointer, buffer->binding);
    }
}

static const char *table_type(const Printer *printer) {
    return arena_format(printer->text->arena, "%s_buffers", printer->kernel->name);
}

static void add_buffers(const Printer *printer, Signature *signature) {
    int bound_count = 0;
    FOR_EACH (buffer, printer->kernel->buffers) {
        bound_count += (*buffer)->space == SPACE_DEVICE;
    }
    bool has_table = bound_count > printer->dialect->max_direct_buffers;
    if (has_table) {
        add_parameter(printer, signature,
                      declare(printer->text->arena, printer->dialect->table_pointer,
                              table_type(printer), "buffers"),
                      0);
    }
    FOR_EACH (buffer, printer->kernel->buffers) {
        add_buffer(printer, signature, *buffer, has_table);
    }
}

static void add_sizes(const Printer *printer, Signature *signature) {
    Arena *arena = printer->text->arena;
    const Dialect *dialect = printer->dialect;
    int count = printer->kernel->sizes.count;
    if (dialect->has_slots && count > 0) {
        add_parameter(printer, signature, declare(arena, dialect->table_pointer, "i64", "sizes"),
                      DCGX_METAL_SIZES_SLOT);
    }
    for (int i = 0; i < count; i++) {
        const char *size = arena_format(arena, "const i64 %s", size_name(printer, i));
        if (dialect->has_slots) {
            PUSH(arena, signature->locals, arena_format(arena, "%s = sizes[%d]", size, i));
        } else {
            PUSH(arena, signature->parameters, size);
        }
    }
}

static Signature make_signature(const Printer *printer) {
    Arena *arena = printer->text->arena;
    const Dialect *dialect = printer->dialect;
    Signature signature = {0};
    add_buffers(printer, &signature);
    add_sizes(printer, &signature);
    if (printer->kernel->can_fail) {
        add_parameter(printer, &signature, arena_format(arena, "%sstatus", dialect->status_pointer),
                      DCGX_METAL_STATUS_SLOT);
    }
    if (dialect->indices) {
        PUSH(arena, signature.parameters, dialect->indices);
    }
    return signature;
}

static void print_declarations(Text *text, const Lines *declarations) {
    FOR_EACH (declaration, *declarations) {
        text_format(text, "    %s;\n", *declaration);
    }
}

static void print_function(Printer *printer) {
    Text *text = printer->text;
    const Kernel *kernel = printer->kernel;
    Signature signature = make_signature(printer);
    if (signature.table.count > 0) {
        text_format(text, "struct %s {\n", table_type(printer));
        print_declarations(text, &signature.table);
        text_append(text, "};\n\n");
    }
    print_origins(text, kernel);
    Affixes entry = printer->dialect->entry;
    text_format(text, "%s%d%s%s(", entry.before, kernel->group_threads, entry.after, kernel->name);
    for (int i = 0; i < signature.parameters.count; i++) {
        text_format(text, "%s\n    %s", i ? "," : "", signature.parameters.items[i]);
    }
    text_append(text, ")\n{\n");
    print_declarations(text, &signature.locals);
    print_statements(printer, &kernel->body, 1);
    text_append(text, "}\n");
}

static Printer start_printer(Text *text, const Dialect *dialect, const Kernel *kernel) {
    Printer printer = {
        .text = text,
        .dialect = dialect,
        .kernel = kernel,
        .is_folded = choose_folded_values(text->arena, kernel),
    };
    for (int i = 0; i < kernel->buffers.count; i++) {
        const KernelBuffer *buffer = kernel->buffers.items[i];
        map_put(text->arena, &printer.buffer_names, buffer,
                safe_name(text->arena, 'b', i, buffer->name));
    }
    return printer;
}

void print_gpu_source(Text *text, const Variant *variant) {
    const Dialect *dialect = dialect_of(variant->target->backend);
    Text functions = {.arena = text->arena};
    bool uses_helper[HELPER_COUNT] = {0};
    FOR_EACH (plan, variant->plans) {
        FOR_EACH (kernel, (*plan)->kernels) {
            Printer printer = start_printer(&functions, dialect, *kernel);
            printer.uses_helper = uses_helper;
            text_append(&functions, "\n");
            print_function(&printer);
        }
    }
    text_append(text, dialect->prelude);
    for (int i = 0; i < HELPER_COUNT; i++) {
        if (uses_helper[i]) {
            text_format(text, "\n%s", dialect->helpers[i]);
        }
    }
    text_append(text, text_string(&functions));
}
