/* Groups of instructions, the counters that they wait on, and the hazards between them. */
#ifndef GFXMC_GEN_HAZARDS_H
#define GFXMC_GEN_HAZARDS_H

#include "gen/rows.h"

void read_classes(const Line *lines);

/* The instruction's index in isa_profiles. */
unsigned profile_of(const Instruction *instruction);

void emit_hazards(const Line *lines);

#endif
