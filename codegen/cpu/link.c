// Lays an object's sections end to end, and resolves the references between them. Every reference
// is relative to the program counter or to its page, so the image needs no fixing when it is
// loaded.
#include "codegen/cpu/link.h"
#include "codegen/cpu/elf.h"

#include <string.h>

#define NOT_IN_IMAGE (-1)

enum { ARM64_PAGE_BITS = 12 }; // of ADRP, whatever the system's page size

typedef struct {
    const char *object;
    const ElfHeader *header;
    const ElfSection *sections;
    int64_t *section_offsets; // in the image, or NOT_IN_IMAGE
    Image *image;
    Diagnostics *diagnostics;
} Linker;

// Some bits of a 32-bit word, and what to put there.
typedef struct {
    int64_t value;
    int low_bit;
    int width;
} Field;

static const void *contents(const Linker *linker, const ElfSection *section) {
    return linker->object + section->offset;
}

static const char *symbol_name(const Linker *linker, const ElfSection *table,
                               const ElfSymbol *symbol) {
    return (const char *)contents(linker, &linker->sections[table->link]) + symbol->name;
}

static int64_t symbol_offset(const Linker *linker, const ElfSymbol *symbol) {
    if (symbol->section >= linker->header->section_count ||
        linker->section_offsets[symbol->section] == NOT_IN_IMAGE) {
        return NOT_IN_IMAGE;
    }
    return linker->section_offsets[symbol->section] + (int64_t)symbol->offset;
}

// The image is never writable, so only code and constants have a place in it.
static void place_sections(Linker *linker) {
    Text *bytes = &linker->image->bytes;
    for (int i = 0; i < linker->header->section_count; i++) {
        const ElfSection *section = &linker->sections[i];
        linker->section_offsets[i] = NOT_IN_IMAGE;
        if (section->type == ELF_SECTION_CONTENTS &&
            (section->flags & (ELF_FLAG_LOADED | ELF_FLAG_WRITABLE)) == ELF_FLAG_LOADED) {
            size_t alignment = section->alignment ? section->alignment : 1;
            text_repeat(bytes, 0, -bytes->size & (alignment - 1));
            linker->section_offsets[i] = (int64_t)bytes->size;
            text_append_bytes(bytes, contents(linker, section), section->bytes);
        }
    }
}

static void patch(char *place, Field field) {
    uint32_t mask = (uint32_t)((UINT64_C(1) << field.width) - 1) << field.low_bit;
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    word = (word & ~mask) | (((uint32_t)field.value << field.low_bit) & mask);
    memcpy(place, &word, sizeof word);
}

// Gives false if the distance is too great for the field.
static bool patch_distance(char *place, Field field) {
    int64_t limit = INT64_C(1) << (field.width - 1);
    patch(place, field);
    return field.value >= -limit && field.value < limit;
}

// The instruction counts in units of the size that it loads, so the target must be aligned to that.
static bool patch_page_offset(char *place, int64_t target, int unit) {
    int64_t within_page = target % (1 << ARM64_PAGE_BITS);
    patch(place, (Field){.value = within_page / unit, .low_bit = 10, .width = 12});
    return within_page % unit == 0;
}

static bool relocate_arm64(char *place, uint64_t kind, int64_t from, int64_t target) {
    int64_t pages = (target >> ARM64_PAGE_BITS) - (from >> ARM64_PAGE_BITS);
    switch (kind) {
    case R_AARCH64_PREL32:
        return patch_distance(place, (Field){.value = target - from, .width = 32});
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
        return patch_distance(place, (Field){.value = (target - from) / 4, .width = 26});
    case R_AARCH64_ADR_PREL_PG_HI21:
        patch(place, (Field){.value = pages, .low_bit = 29, .width = 2});
        return patch_distance(place, (Field){.value = pages >> 2, .low_bit = 5, .width = 19});
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
        return patch_page_offset(place, target, 1);
    case R_AARCH64_LDST16_ABS_LO12_NC:
        return patch_page_offset(place, target, 2);
    case R_AARCH64_LDST32_ABS_LO12_NC:
        return patch_page_offset(place, target, 4);
    case R_AARCH64_LDST64_ABS_LO12_NC:
        return patch_page_offset(place, target, 8);
    case R_AARCH64_LDST128_ABS_LO12_NC:
        return patch_page_offset(place, target, 16);
    default:
        return false;
    }
}

static bool relocate(const Linker *linker, uint64_t kind, int64_t from, int64_t target) {
    char *place = linker->image->bytes.bytes + from;
    if (linker->header->machine == ELF_MACHINE_ARM64) {
        return relocate_arm64(place, kind, from, target);
    }
    return (kind == R_X86_64_PC32 || kind == R_X86_64_PLT32) &&
           patch_distance(place, (Field){.value = target - from, .width = 32});
}

static bool apply_relocations(const Linker *linker, const ElfSection *section) {
    const ElfSection *table = &linker->sections[section->link];
    const ElfSymbol *symbols = contents(linker, table);
    const ElfRelocation *relocations = contents(linker, section);
    for (size_t i = 0; i < section->bytes / sizeof *relocations; i++) {
        const ElfSymbol *symbol = &symbols[relocations[i].symbol];
        uint64_t kind = relocations[i].kind;
        int64_t from = linker->section_offsets[section->subject] + (int64_t)relocations[i].offset;
        int64_t target = symbol_offset(linker, symbol);
        if (target == NOT_IN_IMAGE) {
            diagnose_bug(linker->diagnostics, "the CPU code needs '%s' from outside itself",
                         symbol_name(linker, table, symbol));
            return false;
        }
        if (!relocate(linker, kind, from, target + relocations[i].addend)) {
            diagnose_bug(linker->diagnostics, "a relocation of kind %d cannot be applied",
                         (int)kind);
            return false;
        }
    }
    return true;
}

static void record_entries(Arena *arena, const Linker *linker, const ElfSection *table) {
    const ElfSymbol *symbols = contents(linker, table);
    for (size_t i = 0; i < table->bytes / sizeof *symbols; i++) {
        if (symbols[i].kind == ELF_SYMBOL_GLOBAL_FUNCTION) {
            const char *name = symbol_name(linker, table, &symbols[i]);
            uint64_t offset = (uint64_t)symbol_offset(linker, &symbols[i]);
            table_put(arena, &linker->image->entries, name, strlen(name),
                      arena_copy(arena, &offset, sizeof offset));
        }
    }
}

bool link_image(Arena *arena, const void *object, Image *image, Diagnostics *diagnostics) {
    const ElfHeader *header = object;
    Linker linker = {
        .object = object,
        .header = header,
        .sections = (const ElfSection *)((const char *)object + header->sections_offset),
        .section_offsets = NEW_ARRAY(arena, int64_t, header->section_count),
        .image = image,
        .diagnostics = diagnostics,
    };
    place_sections(&linker);
    for (int i = 0; i < header->section_count; i++) {
        const ElfSection *section = &linker.sections[i];
        if (section->type == ELF_SECTION_SYMBOLS) {
            record_entries(arena, &linker, section);
        } else if (section->type == ELF_SECTION_RELOCATIONS &&
                   linker.section_offsets[section->subject] != NOT_IN_IMAGE &&
                   !apply_relocations(&linker, section)) {
            return false;
        }
    }
    return true;
}
