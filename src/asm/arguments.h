/* The arguments of a macro call or an .irp. */
#ifndef GFXMC_ASM_ARGUMENTS_H
#define GFXMC_ASM_ARGUMENTS_H

#include "asm/input.h"

/* Each of these reads one argument. Its text, as it will be put in, is added to `out`, which must have had
 * make_argument_room for this statement. The text is NULL if nothing at all was written. */
Span parse_plain_argument(Assembler *as, Buffer *buffer);
Span parse_argument(Assembler *as, Buffer *out);

/* Empties `out`, with room enough that it will not move while the rest of the statement is read into it. Returns the
 * size of that rest. */
size_t make_argument_room(Assembler *as, Buffer *out);

/* Fills as->arguments, one for each parameter. */
void parse_call_arguments(Assembler *as, const Macro *macro);

/* The index of the parameter, or -1. */
int find_parameter(const Macro *macro, Span name);

#endif
