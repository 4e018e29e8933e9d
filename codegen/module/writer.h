// The state of writing one module, shared by the files of this folder.
#pragma once

#include "codegen/codegen.h"
#include "runtime/format/dcgx.h"

typedef struct {
    const void *data;
    size_t bytes;
    uint64_t offset;
} StoredConstant;

#define AS_SECTION(name, kind, Record) Text name;

typedef struct {
    Ir *ir;
    Diagnostics *diagnostics;
    DCGX_SECTIONS(AS_SECTION)
    Table string_offsets;
    Table constants_by_hash;
    ARRAY(const StoredConstant *) constants; // in order of offset
    uint64_t constant_bytes;
} Writer;

#undef AS_SECTION

#define ADD_RECORD(section, record) text_append_bytes(&(section), &(record), sizeof(record))
#define RECORD_COUNT(section, Record) ((uint32_t)((section).size / sizeof(Record)))

// Equal strings are stored once, and so are equal constants.
StringOffset store_string(Writer *writer, const char *string);
uint64_t store_constant(Writer *writer, const void *data, size_t bytes);
PlaceRecord store_place(Writer *writer, Origin origin);

// Puts the header, the sections and the constants together.
void assemble_module(Writer *writer, Text *module);

// The size program of one signature or plan. Only one is open at a time.
typedef struct {
    Writer *writer;
    uint32_t first;
    Map indices;      // of the symbols and polynomials so far
    Table operations; // the same by content
} SizeProgram;

SizeProgram begin_size_program(Writer *writer, const Graph *graph);
SizeIndex store_size(SizeProgram *program, const Poly *size);
SizeIndex store_symbol(SizeProgram *program, const Symbol *dimension_or_counter);
TensorRecord store_tensor(SizeProgram *program, const Tensor *tensor);

// `entries` are those of the plan's kernels.
void store_plan(Writer *writer, const Plan *plan, const Entry *entries);
