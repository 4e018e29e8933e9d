// Which stages need room in a task's scratch, and which of those can take turns in the same room.
#pragma once

#include "passes/schedule/schedule.h"

typedef struct {
    int count;
    Map numbers; // an int for each tensor that has a slot
} ScratchSlots;

// `inlined` gives what stands in the place of a read, as in an Estimator, and may be null. The
// slots still hold after the nest is cut into tiles.
ScratchSlots assign_scratch_slots(Arena *arena, const Target *target, const Map *inlined,
                                  const Nest *nest);

// -1 for a stage that is in memory, or never leaves its register.
int stage_slot(const ScratchSlots *slots, const Stage *stage);

// What one task needs for one point of the grid, with sizes at their hints or at their largest.
typedef enum { AT_HINTS, AT_MOST } Sizing;
double scratch_bytes(Ir *ir, Arena *arena, const Nest *nest, const ScratchSlots *slots,
                     Sizing sizing);
