// Input files that are read through a mapping, and so would show another program's changes.
#pragma once

#include "formats/stored_array.h"

// If the array is mapped, watches its file for as long as the arena lasts. A part of it that can no
// longer be read then ends the program with an error that names the file.
void watch_mapped_input(Arena *arena, const char *path, const StoredArray *array);

// Exits if a watched file has been written to, since what was read of it may be neither its old
// contents nor its new. One that was deleted, or replaced by renaming, has not.
void require_inputs_unchanged(void);
