// The choice among a node's legal placements.
#pragma once

#include "passes/cost/cost.h"
#include "passes/schedule/legality.h"

typedef enum { CHOICE_INLINE, CHOICE_JOIN, CHOICE_ALONE } ChoiceKind;

typedef struct {
    ChoiceKind kind;
    Draft *draft;   // that it joins
    Nest nest;      // what that draft becomes, or the node's own nest
    double time_ns; // of that nest, or NAN
} Choice;

// Records its reason. If it chooses to inline, `index->inlined` has the node's value for each read.
Choice choose_placement(const Candidate *candidate, ReaderIndex *index, const Estimator *estimator);
