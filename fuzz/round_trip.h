/* The property that ties `dis` to the assembler. */
#ifndef GFXMC_FUZZ_ROUND_TRIP_H
#define GFXMC_FUZZ_ROUND_TRIP_H

#include "common.h"

/* Disassembles a binary and assembles it again. Either tool may refuse or warn; if neither does, no byte of code or
 * data may have changed. */
void require_no_silent_change(gfxmc_input binary, const gfxmc_disassemble_options *options);

#endif
