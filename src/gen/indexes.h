/* The two ways to a form: from the bits of its first word, and from its mnemonic. */
#ifndef GFXMC_GEN_INDEXES_H
#define GFXMC_GEN_INDEXES_H

#include "gen/forms.h"

/* Refuses encodings that overlap. */
void emit_indexes(const Forms *forms);

#endif
