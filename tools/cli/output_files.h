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
bool is_same_output(const char *first, const char *second); // which exists, and keeps what it gets

// Exits, before any work is spent, if one cannot be written or is the command's FILE, or one that
// --config or --profile reads.
void check_output_files(const Invocation *invocation, const OutputFiles *files);

// Exits if one of them would replace this other file that the command reads.
void protect_input(const OutputFiles *files, const char *input);

// No regular file is created or changed unless every output can be written.
void write_output_files(Arena *arena, const OutputFiles *files);

// The same in steps, for files that are written a part at a time. Close them all, and then publish.
// If the program ends before that, by an error or an interrupt, no regular file has changed.
FILE *open_output(Arena *arena, const char *path);
void require_written(bool is_written, const char *path); // else exits, with the reason in errno
void publish_outputs(void);

// For a signal's handler: removing what is unpublished, and doing that before the default action.
void remove_temporaries(void);
void end_by_signal(int number);
