/* One instruction as a line of llvm-mc's output. */
#ifndef GFXMC_ASM_LISTING_H
#define GFXMC_ASM_LISTING_H

#include "core/parse.h"
#include "support/array.h"

static inline unsigned fixup_size(const Fixup *fixup) {
    return fixup->kind == FIXUP_BRANCH ? 2 : fixup->kind == FIXUP_LITERAL64 ? 8 : 4;
}

typedef enum ListingStyle {
    LIST_PLAIN,   /* LLVM's text */
    LIST_ENCODED, /* the same, with the bytes */
    LIST_EXACT    /* text that assembles to the same bytes, even where LLVM's does not */
} ListingStyle;

/* `fixup` is NULL unless the instruction waits for a symbol. */
void list_instruction(Job *job, Buffer *text, const gfxmc_target *target, const gfxmc_instruction *instruction,
                      const Fixup *fixup, ListingStyle style);

#endif
