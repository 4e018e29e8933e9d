// Loading a vendor's library at run time, so that one binary starts on any machine.
//
// A driver lists the functions that it calls once, and makes a table and its names of the list:
//
//     #define FUNCTIONS(X) X(int, cuInit, (unsigned)) X(int, cuDeviceGetCount, (int *))
//     typedef struct { FUNCTIONS(AS_FUNCTION_POINTER) } Functions;
//     dcgrt_find_functions(dlsym, library, FUNCTIONS(AS_FUNCTION_NAME), &functions, "CUDA", error);
#pragma once

#include "runtime/include/dcg/runtime.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define AS_FUNCTION_POINTER(Result, name, parameters) Result(*name) parameters;
#define AS_FUNCTION_NAME(Result, name, parameters) #name "\0"

// Both lists of names below are strings laid end to end, each with its NUL, and then an empty one.
// They need no relocations, as an array of pointers would.

// Opens the first of the files that it can. `product`, such as "CUDA", is for the message. The code
// stays in the process after dlclose, since such libraries leave threads behind.
dcg_status dcgrt_open_library(const char *files, const char *product, void **library,
                              dcg_error *error);

// dlsym, or something that acts like it.
typedef void *FunctionFinder(void *scope, const char *name);

// Fills a table that has a function pointer for each name, or names the first that is missing.
dcg_status dcgrt_find_functions(FunctionFinder *find, void *scope, const char *names, void *table,
                                const char *product, dcg_error *error);
