/* Assembling for a tool that looks at the object, and reports on it in terms of the source. */
#ifndef GFXMC_ASM_SOURCE_MAP_H
#define GFXMC_ASM_SOURCE_MAP_H

#include "asm/types.h"
#include "gfxmc/assemble.h"

/* Assembles to a relocatable object, which lasts as long as the job; so does the result, unless the source has
 * errors, which gives NULL. `target` gets the target as the end of the source leaves it. */
Assembler *assemble_mapped(Job *job, const gfxmc_input *source, const gfxmc_assemble_options *options,
                           gfxmc_input *object, gfxmc_target *target);

/* Reports at the statement that made a byte of the object, with notes for the macro calls that led there. */
void report_at_byte(Assembler *as, uint32_t section, uint64_t offset, gfxmc_severity severity, const char *message);

#endif
