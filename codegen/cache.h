// Compiled units on disk, by the hash of all that decides their code.
//
// An entry appears by a rename and is checked when it is read, so processes need no lock, and one
// that is killed leaves nothing that could be taken for code. A cache that cannot be read or
// written only costs time.
#pragma once

#include "codegen/unit.h"

typedef struct Cache {
    const char *folder; // exists, and is the user's alone
    uint64_t most_bytes;
} Cache;

// Null if the folder cannot be made, and with a warning if others could put code in it.
const Cache *open_cache(Arena *arena, const char *folder, uint64_t most_bytes,
                        Diagnostics *diagnostics);

// Gives a unit that has a cache what it left before, or else compiles it and keeps that.
bool compile_through_cache(Unit *unit);
