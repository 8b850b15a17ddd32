/* The triple and the processor that a source is assembled for. */
#ifndef GFXMC_ASM_TARGET_H
#define GFXMC_ASM_TARGET_H

#include "asm/assembler.h"

void set_triple(Assembler *as, Span triple);

/* Applies the options' features on top, and defines the symbols that describe the processor. */
void set_target(Assembler *as, const gfxmc_target *target);

#endif
