// The opcode table as data.
#include "ir/opcode.h"

#define AS_FACTS(name, spelling, operands, cost, flags)                                            \
    [OP_##name] = {spelling, operands, cost, flags},
static const OpcodeFacts FACTS[OPCODE_COUNT] = {[OP_NONE] = {"none", 0, 0, 0}, OPCODES(AS_FACTS)};

const OpcodeFacts *opcode_facts(Opcode op) {
    return &FACTS[op];
}

bool opcode_is(Opcode op, int flags) {
    return (FACTS[op].flags & flags) != 0;
}
