// From plans to code, and from code to a module.
#pragma once

#include "ir/plan.h"
#include "support/diagnostics.h"

// The kernels of all of a module's graphs, for one target.
typedef struct {
    const Target *target;
    PlanList plans; // one for each graph, in the same order in every variant

    // On a CPU, an image that runs wherever it is mapped on a page boundary and imports nothing,
    // with the offset of each kernel's entry. On a GPU, PTX or MSL text, in which the entries have
    // the kernels' names. Kernels count through the plans in order.
    Text code;
    ARRAY(uint64_t) entry_offsets;
} Variant;

typedef ARRAY(Variant) VariantList;

// Fills in `code` and `entry_offsets`. Like the rest, gives false after a diagnostic.
bool generate_code(Ir *ir, Variant *variant, Diagnostics *diagnostics);

typedef enum { LISTING_LLVM, LISTING_ASSEMBLY, LISTING_CUDA, LISTING_PTX, LISTING_MSL } Listing;

// Appends a readable form of the code. The variant's target is of the listing's back end.
bool generate_listing(Ir *ir, const Variant *variant, Listing listing, Text *text,
                      Diagnostics *diagnostics);

// The best built-in CPU target that this machine can run.
const Target *host_cpu_target(void);

// Appends a whole .dcgx file. The loader picks the first variant that its device can run.
bool write_module(Ir *ir, const VariantList *variants, Text *module, Diagnostics *diagnostics);
