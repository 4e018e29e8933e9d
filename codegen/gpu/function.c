// A kernel as a C++ function, with the parameters that runtime/format/gpu_abi.h lists.
#include "codegen/gpu/printer.h"

#include <inttypes.h>

typedef ARRAY(const char *) Lines;

typedef struct {
    Lines table;      // the members of the table of buffers, if there is one
    Lines parameters; //
    Lines locals;     // declarations that open the body
} Signature;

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
    const char *name = buffer_name(printer, buffer);
    const char *type = type_name(buffer->type);
    const char *pointer = arena_format(
        arena, "%s%s", pointer_type(printer, buffer->type, 1, buffer->is_written), name);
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
    bool has_table = kernel_bound_buffers(printer->kernel) > printer->dialect->max_direct_buffers;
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

void print_function(Printer *printer) {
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
    print_kernel_body(printer);
    text_append(text, "}\n");
}
