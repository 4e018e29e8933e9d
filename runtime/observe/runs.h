// What is kept of each run: its event, its metrics and its graph's telemetry.
#pragma once

#include "runtime/module.h"

void dcgrt_note_run_end(const dcg_graph *graph, int64_t start_ns, dcg_status status);
