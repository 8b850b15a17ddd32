/* Putting the operands that were written into one form. */
#ifndef GFXMC_CORE_MATCH_H
#define GFXMC_CORE_MATCH_H

#include "core/tokens.h"

/* An instruction in the making. The two halves of a dual instruction share one. */
typedef struct Draft {
    const gfxmc_target *target;
    gfxmc_instruction *instruction;
    bool unchecked;
    Bits pinned; /* bits that have their value, so that another operand may not change them */
    uint64_t literal;
    unsigned literal_size, scalar_count;
    Fixup fixup;
    Problem problem; /* why the form does not fit, or else a warning */
} Draft;

static inline void begin_draft(Draft *draft) {
    *draft->instruction = (gfxmc_instruction){.spelling = SPELT_IN_TEXT};
    draft->pinned = (Bits){{0}};
    draft->literal_size = draft->scalar_count = 0;
    draft->fixup.kind = FIXUP_NONE;
    draft->problem.kind = PROBLEM_NONE;
}

bool fit_form(Draft *draft, const Form *form, const Operands *operands);

/* The token that gave an operand of the form, or NULL if the text left it out. */
const Token *token_for(const Form *form, const Operands *operands, const Operand *operand);

#endif
