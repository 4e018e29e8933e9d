// One dispatch, described for a person.
#pragma once

#include "passes/schedule/schedule.h"

// For one run of a nest or a copy. A nest's name is left for the caller to fill in.
KernelSummary summarise_dispatch(const Context *context, const Action *action, Work work);
