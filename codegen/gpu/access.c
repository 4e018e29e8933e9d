// Loads, stores and atomics. C++ reaches any buffer through a pointer that can be cast. GLSL has
// macros such as f32_at for a dispatch's buffers, and a group's arrays have one type.
#include "codegen/gpu/printer.h"

static int lanes_of(const Instruction *access) {
    return access->op == OP_LOAD ? access->lanes : access->operands[1]->lanes;
}

static bool is_plain_array(const Printer *printer, const Instruction *access) {
    return !printer->dialect->is_cpp && access->buffer->space == SPACE_SHARED;
}

bool is_written_by_lanes(const Printer *printer, const Instruction *access) {
    return is_plain_array(printer, access) && lanes_of(access) > 1;
}

// What is at the offset, as a value of this type and these lanes that can be assigned to.
static void print_place(Printer *printer, const Instruction *access, Type type, int lanes) {
    const Dialect *dialect = printer->dialect;
    const KernelBuffer *buffer = access->buffer;
    const char *name = buffer_name(printer, buffer);
    if (!dialect->is_cpp) {
        text_format(printer->text, "%sat(%s, ",
                    pointer_type(printer, type, lanes, buffer->is_written), name);
    } else if (lanes > 1) {
        text_format(printer->text, "*(%s%s%s *)&%s[",
                    buffer->space == SPACE_SHARED ? dialect->shared_pointer : dialect->device,
                    access->op == OP_LOAD ? "const " : "", type_text(printer, type, lanes), name);
    } else {
        text_format(printer->text, "%s[", name);
    }
    print_converted(printer, access->operands[0]);
    text_append(printer->text, dialect->is_cpp ? "]" : ")");
}

static void print_array_element(Printer *printer, const Instruction *access, int lane) {
    text_format(printer->text, "%s[i32(", buffer_name(printer, access->buffer));
    print_converted(printer, access->operands[0]);
    text_format(printer->text, lane ? ") + %d]" : ")]", lane);
}

static bool is_held_as_bits(const Printer *printer, const Instruction *access) {
    return map_get(&printer->held_as_bits, access->buffer) != NULL;
}

static void print_array_load(Printer *printer, const Instruction *load) {
    bool is_bits = is_held_as_bits(printer, load);
    if (load->lanes > 1) {
        text_format(printer->text, "%s(", type_text(printer, load->type, load->lanes));
    }
    for (int lane = 0; lane < load->lanes; lane++) {
        text_format(printer->text, "%s%s", lane ? ", " : "", is_bits ? "as_f32(" : "");
        print_array_element(printer, load, lane);
        text_append(printer->text, is_bits ? ")" : "");
    }
    text_append(printer->text, load->lanes > 1 ? ")" : "");
}

static void print_array_store(Printer *printer, const Instruction *store) {
    const Instruction *value = store->operands[1];
    bool is_bits = is_held_as_bits(printer, store);
    for (int lane = 0; lane < value->lanes; lane++) {
        text_append(printer->text, lane ? " " : "");
        print_array_element(printer, store, lane);
        text_append(printer->text, is_bits ? " = as_u32(" : " = ");
        if (value->lanes > 1) {
            print_lane(printer, value, lane);
        } else {
            print_converted(printer, value);
        }
        text_append(printer->text, is_bits ? ");" : ";");
    }
}

void print_load(Printer *printer, const Instruction *load) {
    if (is_plain_array(printer, load)) {
        print_array_load(printer, load);
    } else {
        print_place(printer, load, load->type, load->lanes);
    }
}

void print_store(Printer *printer, const Instruction *store) {
    if (is_plain_array(printer, store)) {
        print_array_store(printer, store);
        return;
    }
    print_place(printer, store, store->buffer->type, lanes_of(store));
    text_append(printer->text, " = ");
    print_converted(printer, store->operands[1]);
    text_append(printer->text, ";");
}

void print_atomic(Printer *printer, const Instruction *atomic) {
    Opcode op = (Opcode)atomic->bits;
    bool is_bits = is_held_as_bits(printer, atomic);
    text_format(printer->text, "%s%s_atomically(%s",
                op == OP_ADD ? "add" : opcode_facts(op)->spelling, is_bits ? "_to_bits" : "",
                printer->dialect->is_cpp ? "&" : "");
    if (is_plain_array(printer, atomic)) {
        print_array_element(printer, atomic, 0);
    } else {
        print_place(printer, atomic, is_bits ? TYPE_U32 : atomic->buffer->type, 1);
    }
    // Lavapipe aborts on an integer that comes straight from the bits of a float.
    const Instruction *value = atomic->operands[1];
    bool is_hidden = printer->dialect->hidden_zero && type_is_integer(value->type);
    text_append(printer->text, is_hidden ? ", (" : ", ");
    print_value(printer, value);
    if (is_hidden) {
        text_format(printer->text, ") + %s(%s)", type_name(value->type),
                    printer->dialect->hidden_zero);
    }
    text_append(printer->text, ");");
}
