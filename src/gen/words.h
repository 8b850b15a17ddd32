/* The words of operands: registers, the keywords of modifiers, and names for the values of fields. */
#ifndef GFXMC_GEN_WORDS_H
#define GFXMC_GEN_WORDS_H

#include "gen/source.h"

/* Comes before other text is interned, because the tables of operand codes hold 16-bit offsets. */
void emit_words(const Line *lines);

#endif
