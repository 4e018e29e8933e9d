// Output files, which appear whole or not at all, and never in place of an input.
#pragma once

#include "tools/cli/command.h"

#include <stdio.h>

// Gives false, with errno set, if a write fails.
typedef bool Writer(FILE *file, const void *contents);

typedef struct {
    const char *path; // as the user gave it; "-" is standard output
    Writer *write;
    const void *contents; // need not be ready until the file is written
} OutputFile;

typedef ARRAY(OutputFile) OutputFiles;

bool is_standard_output(const char *path);

// Exits if a file cannot be written, is named twice, or is one of the inputs, the invocation's own
// file or its --config. It is for before the work starts, so that none is wasted.
void check_output_files(const Invocation *invocation, const OutputFiles *files, Words inputs);

// No regular file is created or changed unless every output can be written.
void write_output_files(Arena *arena, const OutputFiles *files);
