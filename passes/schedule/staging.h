// Stages inputs in a group's shared memory: a stencil's window, or a tensor that is read across its
// rows. A staged input is one more stage with a halo, which copies it along its own rows.
#pragma once

#include "passes/cost/cost.h"

// Stages each input for which the cost model says that it pays. The nest has nothing left to
// inline, and its loops are not yet merged or arranged.
void stage_inputs(Context *context, const Estimator *estimator, Nest *nest);
