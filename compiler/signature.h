// A graph's signature, in the public API's terms.
#pragma once

#include "ir/graph.h"

#include <dcg/compiler.h>

dcg_type public_type(Type type);
Type internal_type(dcg_type type);

const dcg_signature_info *describe_signature(Ir *ir, const Graph *graph);
