// The C header that `dcg compile --header` writes: a typed function for each graph.
//
// A user's name may be a keyword of C or C++, or a macro of any header that comes before this one.
// No list of those could be whole, so no name is used bare: a graph's follows `PREFIX_run_`, and a
// parameter's ends in `_`. The header's own names do neither.
#include "tools/cli/header.h"

#include "support/map.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// An f16 or a bf16 has no type that every compiler knows, and goes as its bits.
static const char *const C_TYPES[] = {
    [DCG_BOOL] = "bool",    [DCG_I8] = "int8_t",    [DCG_I16] = "int16_t",   [DCG_I32] = "int32_t",
    [DCG_I64] = "int64_t",  [DCG_U8] = "uint8_t",   [DCG_U16] = "uint16_t",  [DCG_U32] = "uint32_t",
    [DCG_U64] = "uint64_t", [DCG_F16] = "uint16_t", [DCG_BF16] = "uint16_t", [DCG_F32] = "float",
    [DCG_F64] = "double",
};

typedef struct {
    Arena *arena;
    const dcg_signature_info *graph;
    Table taken; // the C names so far
    Table sizes; // from a size as the source has it to the C name of its value
    Text parameters;
    Text size_parameters;
    Text arguments;
} Function;

// ---- Names

// A name that does not begin with a letter is illegal or the compiler's, and `dcg` is ours.
static const char *prefix_for(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    char *name = arena_format(arena, "%s", slash ? slash + 1 : path);
    char *dot = strrchr(name, '.');
    if (dot) {
        *dot = '\0';
    }
    for (char *letter = name; *letter; letter++) {
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    }
    bool is_ours = strncmp(name, "dcg", strlen("dcg")) == 0;
    return isalpha((unsigned char)name[0]) && !is_ours ? name
                                                       : arena_format(arena, "module_%s", name);
}

static const char *claim_name(Function *function, const char *wanted) {
    const char *lead = wanted[0] == '_' ? "p" : "";
    const char *name = arena_format(function->arena, "%s%s_", lead, wanted);
    for (int copy = 2; table_get(&function->taken, name, strlen(name)); copy++) {
        name = arena_format(function->arena, "%s%s%d_", lead, wanted, copy);
    }
    table_put(function->arena, &function->taken, name, strlen(name), name);
    return name;
}

// ---- Sizes

static const char *end_of_size(const char *text) {
    for (int depth = 0; *text != ']' && (*text != ',' || depth > 0); text++) {
        depth += (*text == '(') - (*text == ')');
    }
    return text;
}

// What stands for an axis in a type such as "f32[N, min(N, C)]".
static const char *axis_text(Arena *arena, const char *type, int axis) {
    const char *start = strchr(type, '[') + 1;
    for (; axis > 0; axis--) {
        start = end_of_size(start) + strlen(", ");
    }
    return arena_string(arena, start, (size_t)(end_of_size(start) - start));
}

// Each distinct size that is not a constant is a parameter. One that follows from the others is
// too, so that the runtime holds it to what the caller has really allocated.
static const char *size_of_axis(Function *function, const dcg_parameter_info *tensor, int axis) {
    Arena *arena = function->arena;
    if (tensor->fixed_sizes[axis] >= 0) {
        return arena_format(arena, "%" PRId64, tensor->fixed_sizes[axis]);
    }
    int dimension = tensor->dimensions[axis];
    const char *size = dimension >= 0 ? function->graph->dimensions[dimension]->name
                                      : axis_text(arena, tensor->type_text, axis);
    const char *name = table_get(&function->sizes, size, strlen(size));
    if (name) {
        return name;
    }
    name = claim_name(function,
                      dimension >= 0 ? size : arena_format(arena, "%s_size%d", tensor->name, axis));
    table_put(arena, &function->sizes, size, strlen(size), name);
    text_format(&function->size_parameters, "    int64_t %s,%s%s\n", name,
                dimension >= 0 ? "" : " // ", dimension >= 0 ? "" : size);
    return name;
}

// ---- Parameters

static void add_value(Function *function, const dcg_parameter_info *parameter, const char *name) {
    bool is_dim = parameter->kind == DCG_PARAMETER_DIM;
    text_format(&function->parameters, "    %s %s, // %s\n", C_TYPES[parameter->type], name,
                parameter->type_text);
    text_format(&function->arguments, "        dcg_%s%s(%s),\n", is_dim ? "dim" : "scalar_",
                is_dim ? "" : dcg_type_name(parameter->type), name);
}

static void add_pointer(Function *function, const dcg_parameter_info *parameter, const char *name) {
    static const char *const ROLES[] = {
        [DCG_PARAMETER_IN] = "", [DCG_PARAMETER_INOUT] = "inout ", [DCG_PARAMETER_RESULT] = "-> "};
    bool is_half = parameter->type == DCG_F16 || parameter->type == DCG_BF16;
    text_format(&function->parameters, "    %s%s *%s, // %s%s\n",
                parameter->kind == DCG_PARAMETER_IN ? "const " : "",
                is_half ? "void" : C_TYPES[parameter->type], name, ROLES[parameter->kind],
                parameter->type_text);
    text_format(&function->arguments, "        dcg_tensor_%s(%s", dcg_type_name(parameter->type),
                name);
    for (int axis = 0; axis < parameter->rank; axis++) {
        text_format(&function->arguments, ", %s", size_of_axis(function, parameter, axis));
    }
    text_append(&function->arguments, "),\n");
}

// Parameters are named before any size is, and a `dim` serves for the axes that it measures.
static void add_parameters(Function *function) {
    const dcg_signature_info *graph = function->graph;
    const char **names = NEW_ARRAY(function->arena, const char *, graph->parameter_count);
    for (size_t i = 0; i < graph->parameter_count; i++) {
        const dcg_parameter_info *parameter = graph->parameters[i];
        names[i] = claim_name(function, parameter->name);
        if (parameter->kind == DCG_PARAMETER_DIM) {
            table_put(function->arena, &function->sizes, parameter->name, strlen(parameter->name),
                      names[i]);
        }
    }
    for (size_t i = 0; i < graph->parameter_count; i++) {
        const dcg_parameter_info *parameter = graph->parameters[i];
        bool is_value = parameter->kind == DCG_PARAMETER_DIM ||
                        (parameter->kind == DCG_PARAMETER_IN && parameter->rank == 0);
        (is_value ? add_value : add_pointer)(function, parameter, names[i]);
    }
}

// ---- The file

static void append_function(Text *text, const char *prefix, const dcg_signature_info *graph) {
    Text empty = {.arena = text->arena};
    Function function = {.arena = text->arena,
                         .graph = graph,
                         .parameters = empty,
                         .size_parameters = empty,
                         .arguments = empty};
    add_parameters(&function);
    text_format(text,
                "\nstatic inline dcg_status %s_run_%s(\n"
                "    const dcg_module *module,\n%s%s    dcg_error *error) {\n",
                prefix, graph->name, text_string(&function.parameters),
                text_string(&function.size_parameters));
    if (graph->parameter_count > 0) {
        text_format(text, "    const dcg_tensor arguments[] = {\n%s    };\n",
                    text_string(&function.arguments));
    }
    text_format(text, "    return dcg_run(dcg_module_graph(module, \"%s\"), %s, %zu, error);\n}\n",
                graph->name, graph->parameter_count > 0 ? "arguments" : "NULL",
                graph->parameter_count);
}

// The name of the module's bytes in the program. The hash keeps the linker from taking one
// library's module for another's of the same name. It also shows a change to a cache of object
// files, which does not see what the assembler reads.
static const char *symbol_for(Arena *arena, const char *prefix, const dcg_output *compiled) {
    uint64_t hash = XXH64(dcg_output_data(compiled), dcg_output_size(compiled), 0);
    return arena_format(arena, "%s_%016" PRIx64, prefix, hash);
}

static void append_loader(Text *text, const char *prefix, const char *symbol) {
    text_format(text, "\nDCG_DECLARE_LINKED(%s);\n", symbol);
    text_format(
        text,
        "\n// Loads the module that dcg_add_module, or DCG_LINK_FILE below, has put in the "
        "program.\n"
        "static inline dcg_status %s_load_module(dcg_context *context, dcg_module **module, "
        "dcg_error *error) {\n"
        "    return dcg_module_load_in_place(context, %s_dcgx, DCG_LINKED_SIZE(%s), module, "
        "error);\n}\n",
        prefix, symbol, symbol);
}

static void append_linking(Text *text, const char *symbol) {
    text_format(text,
                "\n// One file of the program may define this as the module's path, in quotes.\n"
                "#ifdef DCG_LINK_FILE\n"
                "DCG_LINK_MODULE(%s, DCG_LINK_FILE);\n"
                "#undef DCG_LINK_FILE\n"
                "#endif\n",
                symbol);
}

const char *header_text(Arena *arena, const char *path, const dcg_output *compiled) {
    const char *prefix = prefix_for(arena, path);
    const char *symbol = symbol_for(arena, prefix, compiled);
    Text text = {.arena = arena};
    text_format(
        &text,
        "// Written by `dcg compile --header`. Each function takes a graph's parameters and "
        "results, and then\n// their sizes. Tensors are row-major, in the caller's memory.\n"
        "#ifndef DCG_HEADER_FOR_%s\n#define DCG_HEADER_FOR_%s\n\n#include <dcg/link.h>\n\n// "
        "NOLINTBEGIN\n",
        symbol, symbol);
    append_loader(&text, prefix, symbol);
    const dcg_signature_info *graph = NULL;
    for (size_t i = 0; (graph = dcg_output_signature_at(compiled, i)); i++) {
        append_function(&text, prefix, graph);
    }
    text_append(&text, "\n// NOLINTEND\n#endif\n");
    append_linking(&text, symbol);
    return text_string(&text);
}
