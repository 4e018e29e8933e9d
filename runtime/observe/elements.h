// Looking at a tensor's elements, for debug mode and cross-checking.
#pragma once

#include "runtime/binding.h"

static inline bool is_float(dcg_type type) {
    return type >= DCG_F16 && type <= DCG_F64;
}

// An integer of more than 53 bits is rounded.
double dcgrt_element(dcg_type type, const char *element);

// Copies a region, wherever it is, to memory for dcgrt_free. Nothing may be writing it.
dcg_status dcgrt_snapshot(const Binding *binding, Region region, char **copy, dcg_error *error);
