/* Most operands are a register or a small integer that needs no more than its code in its field. One comparison finds
 * them, from a checklist: the token, the operand and the circumstances each tick the items that they settle, and the
 * token is plain there if none is left. The macros are constant expressions, for the generated tables. */
#ifndef GFXMC_CORE_PLAIN_H
#define GFXMC_CORE_PLAIN_H

#include <stdint.h>

/* Below these there is an item for each class. */
enum {
    ITEM_UNMARKED = 1 << 15, /* only a token ticks this, so one without ticks is never plain */
    ITEM_COUNTS = 0x1ff << 16,
    ITEM_WAVE32 = 1 << 25, /* the size of a lane mask */
    ITEM_WAVE64 = 1 << 26,
    ITEM_ALIGNED = 1 << 27,
    ITEM_FILE = 1 << 28,   /* no bit has to choose between VGPRs and AGPRs */
    SCALAR_TICK_SHIFT = 31 /* no item, since every operand ticks it: a token says here that it is a scalar register */
};

#define COUNT_ITEM(count) ((count)-1U < 8 ? 1U << 16 << ((count)-1U) % 8 : (count) == 16 ? 1U << 24 : ITEM_UNMARKED)

#define REGISTER_NEEDS(code, count)                                                                \
    (COUNT_ITEM(count) | ((count) != 1) * ITEM_WAVE32 | ((count) != 2) * ITEM_WAVE64 | ITEM_FILE | \
     ((count) > 1 && (code) % 2) * ITEM_ALIGNED | (uint32_t)((code) >= CODE_VGPR) << SCALAR_TICK_SHIFT)

#define REGISTER_TICKS(class, code, count, marks) \
    (~((class) | REGISTER_NEEDS(code, count) | ((marks) != 0) * ITEM_UNMARKED))

#define INLINE_TICKS (~(CLASS_INLINE | 1U << SCALAR_TICK_SHIFT))

#define OPERAND_TICKS(classes, count, is_mask, chooses_file)                                                 \
    ((classes) | ((is_mask) ? ITEM_COUNTS : (COUNT_ITEM(count) & ITEM_COUNTS) | ITEM_WAVE32 | ITEM_WAVE64) | \
     !(chooses_file)*ITEM_FILE | 1U << SCALAR_TICK_SHIFT)

#endif
