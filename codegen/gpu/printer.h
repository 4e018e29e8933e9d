// What the parts of the GPU source printer share.
#pragma once

#include "codegen/gpu/dialect.h"
#include "ir/kernel.h"

// Prints one kernel.
typedef struct {
    Text *text;
    const Dialect *dialect;
    const Kernel *kernel;
    const bool *is_folded; // by id: written where it is used, rather than given a name
    bool *uses_helper;     // by Helper, for the whole file
    Map buffer_names;      // from a KernelBuffer
} Printer;

// folding.c
const bool *choose_folded_values(Arena *arena, const Kernel *kernel);

// expression.c. A user's name gets a prefix, such as `v12_`, which makes it unique, and unlike
// every keyword, macro and built-in of any dialect. `name` may be null.
const char *safe_name(Arena *arena, char kind, int number, const char *name);
const char *type_of(Printer *printer, const Instruction *value); // such as f32 or f32x4
const char *size_name(const Printer *printer, int place);
void print_name(Printer *printer, const Instruction *value);
void print_value(Printer *printer, const Instruction *value);      // its name, unless it is folded
void print_operand(Printer *printer, const Instruction *value);    // the same, fit for an operator
void print_definition(Printer *printer, const Instruction *value); // how it is computed
void print_element(Printer *printer, const Instruction *access);

// statement.c
void print_statements(Printer *printer, const InstructionList *block, int depth);
