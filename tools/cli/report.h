// The report as text for a terminal, rendered from the compiler's JSON.
#pragma once

#include "support/arena.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Report Report;

const Report *read_report(Arena *arena, const char *json);

// A Writer, whose contents are a Report.
bool write_text_report(FILE *file, const void *contents);
