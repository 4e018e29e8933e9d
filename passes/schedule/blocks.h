// Register blocks, for targets with vectors.
//
// A sweep is *unrolled* along an index by giving it a copy of each stage for each of a few
// consecutive points. The copies' reducers become siblings, and so share what they load.
//
// A *panel* is a nest whose lanes run along one index of its grid through all of its sweeps. Each
// sweep with a reducer is unrolled along the *rows*: the indices that the reducer's lanes do not
// care about. What those lanes read is then *packed* by a sweep of its own, into scratch where the
// reducer finds it in order. A matrix product is a panel of columns; attention is one of queries.
//
// These take nests with nothing left to inline, and leave them as they are.
#pragma once

#include "passes/cost/cost.h"

// For a nest of one sweep. False if no reducer would share anything.
bool unroll_grid(Ir *ir, const Nest *nest, const Symbol *index, Nest *unrolled);

// False if no sweep has rows.
bool form_panel(const Estimator *estimator, const Nest *nest, const Symbol *lane, Nest *panel);

// Appends to `panel` the sweeps that pack for this one, and has this one read what they wrote.
void pack_operands(Ir *ir, Nest *panel, Sweep *sweep, const Symbol *block);

// These three finish a panel whose lanes have been chosen.
void pack_constants(Context *context, Nest *nest);
void block_depth(Context *context, Nest *nest);
void look_ahead(Context *context, Nest *nest);
