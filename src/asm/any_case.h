/* Words that may be written in either case. */
#ifndef GFXMC_ASM_ANY_CASE_H
#define GFXMC_ASM_ANY_CASE_H

#include "asm/types.h"
#include "core/scan.h"

/* `word` is in lower case. */
static inline bool is_in_any_case(Span text, const char *word) {
    size_t i = 0;
    while (i < text.size && word[i] && lower_case(text.text[i]) == word[i])
        i++;
    return i == text.size && !word[i];
}

#endif
