// The language's limits on a program. Those on rank and on depth are the IR's.
#pragma once

enum {
    MAX_SOURCE_MIB = 64,
    MAX_SOURCE_BYTES = MAX_SOURCE_MIB << 20,
    MAX_NESTING = 256,
    MAX_NODES = 1000000,
    // A size can double in length at each call that passes it on, and a module spells it out.
    MAX_SIZE_LENGTH = 10000,
};
