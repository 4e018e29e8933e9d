// Placement says what a kernel computes, and at which points. An *arrangement* says how its loops
// go through them: in tiles, unrolled, or as a panel. The cost model picks one.
#pragma once

#include "passes/cost/cost.h"

// The time of one run in the best arrangement; infinite if there is none. `arena` holds what is
// tried, and may be emptied afterwards.
double arranged_ns(const Estimator *estimator, Arena *arena, const Nest *nest);

// Arranges a nest with nothing left to inline, and chooses its lanes.
void arrange_nest(Context *context, const Estimator *estimator, Nest *nest);
