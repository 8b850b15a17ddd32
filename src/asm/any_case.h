/* Words that may be written in either case. */
#ifndef GFXMC_ASM_ANY_CASE_H
#define GFXMC_ASM_ANY_CASE_H

#include "asm/types.h"

/* `word` is in lower case. Unlike strncasecmp, this does not heed the locale of the host program. */
static inline bool is_in_any_case(Span text, const char *word) {
    size_t i = 0;
    while (i < text.size && word[i] && (text.text[i] | (text.text[i] >= 'A' && text.text[i] <= 'Z') << 5) == word[i])
        i++;
    return i == text.size && !word[i];
}

#endif
