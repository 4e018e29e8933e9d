// Links a module into the program. A header from `dcg compile --header` does it with these macros,
// in the one file that defines DCG_LINK_FILE before including it. By hand, outside any function:
//
//     DCG_LINK_MODULE(filters, "filters.dcgx");
//
// The assembler reads the file, from the folder where the compiler runs. The bytes become read-only
// data, so the system reads each page when it is first used, and shares it between processes.
#ifndef DCG_LINK_H
#define DCG_LINK_H

#include "runtime.h"

// clang-format off
#define DCG_LINK_MODULE(name, path)                                                                \
    __asm__(DCG_BEGIN_DATA_                                                                        \
            ".balign " DCG_QUOTE_(DCG_MODULE_ALIGNMENT) "\n"                                       \
            DCG_LABEL_(#name "_dcgx")                                                              \
            ".incbin " DCG_QUOTE_(path) "\n"                                                       \
            DCG_LABEL_(#name "_dcgx_end")                                                          \
            ".popsection\n")
// clang-format on

// What dcg_module_load_in_place takes, in any file: filters_dcgx and DCG_LINKED_SIZE(filters).
#ifdef __cplusplus
#define DCG_DECLARE_LINKED(name) extern "C" const char name##_dcgx[], name##_dcgx_end[]
#define DCG_LINKED_SIZE(name)                                                                      \
    (reinterpret_cast<uintptr_t>(name##_dcgx_end) - reinterpret_cast<uintptr_t>(name##_dcgx))
#else
#define DCG_DECLARE_LINKED(name) extern const char name##_dcgx[], name##_dcgx_end[]
#define DCG_LINKED_SIZE(name) ((uintptr_t)name##_dcgx_end - (uintptr_t)name##_dcgx)
#endif

// Quoting a string keeps its escapes, which the assembler reads as C does.
#define DCG_QUOTE_(words) DCG_QUOTE_EXPANDED_(words)
#define DCG_QUOTE_EXPANDED_(words) #words

// The labels are not exported from a shared library.
#ifdef __APPLE__
#define DCG_BEGIN_DATA_ ".pushsection __TEXT,__const\n"
#define DCG_LABEL_(label) ".globl _" label "\n.private_extern _" label "\n_" label ":\n"
#else
#define DCG_BEGIN_DATA_ ".pushsection .rodata\n"
#define DCG_LABEL_(label) ".globl " label "\n.hidden " label "\n" label ":\n"
#endif

#endif
