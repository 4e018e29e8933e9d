// As much of the 64-bit ELF format as the linker reads. Not every system has an <elf.h>.
#pragma once

#include <stdint.h>

typedef struct {
    uint8_t identity[16];
    uint16_t type;
    uint16_t machine;
    uint32_t version;
    uint64_t entry;
    uint64_t segments_offset;
    uint64_t sections_offset;
    uint32_t flags;
    uint16_t header_bytes;
    uint16_t segment_bytes;
    uint16_t segment_count;
    uint16_t section_bytes;
    uint16_t section_count;
    uint16_t section_names;
} ElfHeader;

typedef struct {
    uint32_t name;
    uint32_t type;
    uint64_t flags;
    uint64_t address;
    uint64_t offset;
    uint64_t bytes;
    uint32_t link;    // of symbols, the section of their names; of relocations, that of the symbols
    uint32_t subject; // of relocations, the section that they change
    uint64_t alignment;
    uint64_t item_bytes;
} ElfSection;

typedef struct {
    uint32_t name;
    uint8_t kind;
    uint8_t visibility;
    uint16_t section;
    uint64_t offset;
    uint64_t bytes;
} ElfSymbol;

// As a little-endian object has it.
typedef struct {
    uint64_t offset;
    uint32_t kind;
    uint32_t symbol;
    int64_t addend;
} ElfRelocation;

enum {
    ELF_MACHINE_ARM64 = 183,

    ELF_SECTION_CONTENTS = 1,
    ELF_SECTION_SYMBOLS = 2,
    ELF_SECTION_RELOCATIONS = 4,
    ELF_FLAG_WRITABLE = 1,
    ELF_FLAG_LOADED = 2,

    ELF_SYMBOL_GLOBAL_FUNCTION = 0x12,
};

// Kinds of relocation, as each processor's ABI names them.
enum {
    R_X86_64_PC32 = 2,
    R_X86_64_PLT32 = 4,

    R_AARCH64_PREL32 = 261,
    R_AARCH64_ADR_PREL_PG_HI21 = 275,
    R_AARCH64_ADD_ABS_LO12_NC = 277,
    R_AARCH64_LDST8_ABS_LO12_NC = 278,
    R_AARCH64_JUMP26 = 282,
    R_AARCH64_CALL26 = 283,
    R_AARCH64_LDST16_ABS_LO12_NC = 284,
    R_AARCH64_LDST32_ABS_LO12_NC = 285,
    R_AARCH64_LDST64_ABS_LO12_NC = 286,
    R_AARCH64_LDST128_ABS_LO12_NC = 299,
};
