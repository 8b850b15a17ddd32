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

/* False unless the address is fixed relative to `offset` in the section, whatever the linker does. */
bool distance_to(const Address *address, const Section *section, uint64_t offset, int64_t *distance);

/* Otherwise an addend waits in the bytes that its relocation will fill. */
static inline bool has_addends(const Assembler *as, const Section *section) {
    return as->system == SYSTEM_AMDHSA && section->type != SECTION_CALL_GRAPH;
}

/* Fills each patch, or makes a relocation of it. */
void apply_patches(Assembler *as);

/* Fills the gaps, so that each section's `data` is all of it. Positions no longer index it. */
void flatten_sections(Assembler *as);

void write_object(Assembler *as, const gfxmc_writer *out);
void write_raw_code(Assembler *as, const gfxmc_writer *out);

#endif
