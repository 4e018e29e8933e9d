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

static bool has_dynamic_shared_memory(const Printer *printer) {
    int limit = printer->dialect->max_static_shared_bytes;
    return limit > 0 && kernel_shared_bytes(printer->kernel) > limit;
}

// Whether the shared buffers are parts of one array of bytes, rather than arrays of their own.
static bool pools_shared_buffers(const Printer *printer) {
    bool has_layers = false;
    FOR_EACH (buffer, printer->kernel->buffers) {
        has_layers |= (*buffer)->layer > 0;
    }
    return has_layers || has_dynamic_shared_memory(printer);
}

static const char *declare_shared_array(const Printer *printer, const char *type, const char *name,
                                        int64_t length) {
    return arena_format(printer->text->arena, "%s %s %s[%" PRId64 "] __attribute__((aligned(%d)))",
                        printer->dialect->shared, type, name, length, MAX_ACCESS_BYTES);
}

static const char *declare_pool(const Printer *printer) {
    if (has_dynamic_shared_memory(printer)) {
        return arena_format(printer->text->arena,
                            "extern %s u8 dynamic_pool[] __attribute__((aligned(%d)))",
                            printer->dialect->shared, MAX_ACCESS_BYTES);
    }
    return declare_shared_array(printer, "u8", "pool", kernel_shared_bytes(printer->kernel));
}

static const char *declare_shared(const Printer *printer, const KernelBuffer *buffer) {
    const char *name = buffer_name(printer, buffer);
    const char *type = type_name(buffer->type);
    if (!pools_shared_buffers(printer)) {
        return declare_shared_array(printer, type, name, buffer->length);
    }
    const char *space = printer->dialect->shared_pointer;
    return arena_format(printer->text->arena, "%s%s *%s = (%s%s *)(%s + %" PRId64 ")", space, type,
                        name, space, type,
                        has_dynamic_shared_memory(printer) ? "dynamic_pool" : "pool",
                        shared_buffer_start(printer->kernel, buffer));
}

static void add_buffer(const Printer *printer, Signature *signature, const KernelBuffer *buffer,
                       bool is_in_table) {
    Arena *arena = printer->text->arena;
    const char *name = buffer_name(printer, buffer);
    const char *pointer = arena_format(
        arena, "%s%s", pointer_type(printer, buffer->type, 1, buffer->is_written), name);
    if (buffer->space == SPACE_SHARED) {
        PUSH(arena, signature->locals, declare_shared(printer, buffer));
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
    if (pools_shared_buffers(printer)) {
        PUSH(printer->text->arena, signature->locals, declare_pool(printer));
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
