// Showing a graph's profile, metrics and telemetry after its runs.
#pragma once

#include "formats/json.h"
#include "tools/cli/command.h"

// An object with the keys "profile", "metrics" and "telemetry".
json_t *observations_json(const Invocation *invocation, const dcg_context *context,
                          const dcg_graph *graph);

// To standard error, and only what the options ask for beyond their defaults.
void print_observations(const Invocation *invocation, const dcg_context *context,
                        const dcg_graph *graph);
