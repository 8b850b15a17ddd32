/* What decoding and printing can tell of an operand from one look-up, without its rules. The generator works it out.
 * Whatever a glance does not settle is left to the general code, so it may always err on that side. */
#ifndef GFXMC_CORE_GLANCE_H
#define GFXMC_CORE_GLANCE_H

#include <stddef.h>

#include "core/bits.h"

/* An entry is a place in a CodeTable: twice the code, and one more for a pair of registers. */
typedef struct Glance {
    /* Of a positional operand: the classes, and the folded marks, with which it is more than its entry's text.
     * Of a modifier: its folded bits. */
    uint32_t hindrances;
    uint16_t mask;           /* of the field in its word, once that is turned */
    uint16_t first_entry[2]; /* in waves of 32 and of 64 */
    uint16_t last_entry;     /* it is valid up to this entry, */
    uint16_t valid_classes;  /* in these classes */
    uint8_t turn;            /* to the right */
} Glance;

enum { ANY_HINDRANCE = 1 << 15 }; /* no class, and part of every instruction's hindrances */

/* The four words on top of each other. Bits that fall together only cost time. */
static inline uint32_t fold_bits(Bits bits) {
    uint64_t halves = bits.half[0] | bits.half[1];
    return (uint32_t)(halves | halves >> 32);
}

/* The same in sixteen bits, above the classes. */
static inline uint32_t fold_marks(Bits marks) {
    uint32_t word = fold_bits(marks);
    return (word | word << 16) & 0xffff0000;
}

static inline size_t entry_at_a_glance(const Glance *glance, uint32_t word, bool is_wave64) {
    uint32_t turned = word >> (glance->turn & 31) | word << (-glance->turn & 31);
    return (turned & glance->mask) + (size_t)glance->first_entry[is_wave64];
}

#endif
