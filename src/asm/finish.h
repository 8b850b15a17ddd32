/* The steps after the last statement, in their order. */
#ifndef GFXMC_ASM_FINISH_H
#define GFXMC_ASM_FINISH_H

#include "asm/assembler.h"

/* Adds the section that .cg_profile asks for. */
void emit_call_counts(Assembler *as);

/* Gives every gap its size, and so every label its offset. */
void size_gaps(Assembler *as);

/* Makes the symbols that .symver and .weakref ask for. */
void bind_aliases(Assembler *as);

/* Fills each patch, or makes a relocation of it. */
void apply_patches(Assembler *as);

/* Fills the gaps, so that each section's `data` is all of it. Positions no longer index it. */
void flatten_sections(Assembler *as);

void write_object(Assembler *as, const gfxmc_writer *out);
void write_raw_code(Assembler *as, const gfxmc_writer *out);

#endif
