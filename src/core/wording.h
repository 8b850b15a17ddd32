/* Phrases about the ISA that messages and the reference share. */
#ifndef GFXMC_CORE_WORDING_H
#define GFXMC_CORE_WORDING_H

#include "core/message.h"
#include "core/view.h"

/* A bit for each of isa_processors. */
typedef uint64_t ProcessorSet;

/* The processors that meet a condition in some mode. */
ProcessorSet processors_meeting(unsigned generations, unsigned condition);
ProcessorSet processors_with(const Mnemonic *mnemonic);

/* "gfx908, gfx90a and gfx10 to gfx12" */
void say_processors(Message *message, ProcessorSet set);

/* "a VGPR, an SGPR or an inline constant", for an operand of `count` registers. */
void say_expectation(Message *message, const gfxmc_target *target, const Operand *operand);

/* The names or choices of a table that the target has, as far as `most` of them. */
void say_names(Message *message, const gfxmc_target *target, NameTable table, unsigned most);

#endif
