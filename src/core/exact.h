/* Text that keeps every bit. Most instructions need nothing added, and a quick look at the bits shows that. */
#ifndef GFXMC_CORE_EXACT_H
#define GFXMC_CORE_EXACT_H

#include "core/view.h"

/* False only if the plain text is sure to assemble to the same bits, as far as the printer has no doubt of its own. */
bool may_be_inexact(const View *halves, unsigned count);

/* Assembles the plain text to see what it loses, and appends that. Words that no text gives become `.long`. */
char *make_exact(const gfxmc_target *target, const gfxmc_instruction *instruction, char *text, char *end);

#endif
