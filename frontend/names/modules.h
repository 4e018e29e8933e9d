// The files of a program, and which declarations each of them sees.
#pragma once

#include "frontend/reporter.h"
#include "frontend/syntax/lexer.h"
#include "frontend/syntax/tree.h"

typedef struct {
    Arena *arena;
    Reporter *reporter;
    Words words;
    ARRAY(Module *) modules; // the user's files, each after those that it imports
    Table by_real_path;
    Module *library; // null until a name is looked for there
    int import_depth;
} Loader;

// Parses a source and everything that it imports.
Module *load_module(Loader *loader, const Source *source);

const Module *standard_library(Loader *loader);

// Looks in the module, then in its imports. A name that two imports share is reported.
Declaration *find_declaration(Loader *loader, const Module *module, Name name);

// For a name that is being defined, and not used: any const that it would hide, or null.
const Declaration *find_const(const Module *module, const char *name);

// files.c

// A path as written in `source`, made relative to the working folder.
const char *path_from(Arena *arena, const Source *source, const char *path);

// Null if there is no such file.
const char *real_path(Arena *arena, const char *path);

// Reports a source that is too large or is not text.
bool source_is_usable(Reporter *reporter, const Source *source);
