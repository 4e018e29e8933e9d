// What the simulator shares with GPU source that was compiled for the host.
#pragma once

typedef struct {
    const unsigned long *arguments; // CUDA's parameters, or Metal's slots
    // Named as Metal's attributes are.
    unsigned threadgroup_position_in_grid;
    unsigned threadgroups_per_grid;
    unsigned thread_position_in_threadgroup;
    void (*wait)(void); // a barrier
} Simulation;
