// What buffers, sizes, values and types are called in GPU source.
#include "codegen/gpu/printer.h"

static bool is_letter_or_digit(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

// Each run of other characters becomes one underscore, since C++ reserves names with two.
const char *safe_name(Arena *arena, char kind, int number, const char *name) {
    Text text = {.arena = arena};
    text_format(&text, "%c%d", kind, number);
    for (const char *c = name; c && *c; c++) {
        if (is_letter_or_digit(*c)) {
            text_append(&text, c == name || !is_letter_or_digit(c[-1]) ? "_" : "");
            text_append_bytes(&text, c, 1);
        }
    }
    return text_string(&text);
}

const char *size_name(const Printer *printer, int place) {
    return safe_name(printer->text->arena, 'n', place, printer->kernel->sizes.items[place]->name);
}

const char *buffer_name(const Printer *printer, const KernelBuffer *buffer) {
    return map_get(&printer->buffer_names, buffer);
}

const char *place_name(Opcode op) {
    static const char *const NAMES[OPCODE_COUNT] = {
        [OP_GROUP] = "this_group", [OP_GROUP_COUNT] = "all_groups", [OP_THREAD] = "this_thread"};
    return NAMES[op];
}

const char *type_text(const Printer *printer, Type type, int lanes) {
    if (lanes > MAX_GPU_LANES) {
        return arena_format(printer->text->arena, "%s_matrix", type_name(type));
    }
    return lanes == 1 ? type_name(type)
                      : arena_format(printer->text->arena, "%sx%d", type_name(type), lanes);
}

const char *pointer_type(const Printer *printer, Type type, int lanes, bool is_written) {
    Affixes affixes =
        is_written ? printer->dialect->written_pointer : printer->dialect->read_pointer;
    return arena_format(printer->text->arena, "%s%s%s", affixes.before,
                        type_text(printer, type, lanes), affixes.after);
}

const char *bitcast_name(const Printer *printer, Type type) {
    Affixes affixes = printer->dialect->bitcast;
    return arena_format(printer->text->arena, "%s%s%s", affixes.before, type_name(type),
                        affixes.after);
}

void print_name(Printer *printer, const Instruction *value) {
    text_append(printer->text, safe_name(printer->text->arena, 'v', value->id, value->name));
}
