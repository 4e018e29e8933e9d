// From a nest to a kernel. The schedule has made every choice; this spells out what follows from
// it.
#pragma once

#include "passes/storage/storage.h"

Dispatch lower_nest(Context *context, const Nest *nest, const Storage *storage, const char *name);
