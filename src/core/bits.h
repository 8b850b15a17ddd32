/* The bits of an encoding, and the shape of the tables that index them. The generator and the core share these. */
#ifndef GFXMC_CORE_BITS_H
#define GFXMC_CORE_BITS_H

#include <stdbool.h>
#include <stdint.h>

/* The first four words. A fifth holds only addresses or part of a literal. */
typedef struct Bits {
    uint64_t half[2];
} Bits;

static inline Bits bits_or(Bits a, Bits b) {
    return (Bits){{a.half[0] | b.half[0], a.half[1] | b.half[1]}};
}

static inline Bits bits_and(Bits a, Bits b) {
    return (Bits){{a.half[0] & b.half[0], a.half[1] & b.half[1]}};
}

static inline Bits bits_without(Bits a, Bits b) {
    return (Bits){{a.half[0] & ~b.half[0], a.half[1] & ~b.half[1]}};
}

static inline bool bits_any(Bits a) {
    return a.half[0] | a.half[1];
}

static inline bool bits_differ(Bits a, Bits b, Bits mask) {
    return ((a.half[0] ^ b.half[0]) & mask.half[0]) | ((a.half[1] ^ b.half[1]) & mask.half[1]);
}

enum {
    OPERAND_BITS = 8,
    BIT_MUST_BE_ZERO = 254, /* stands in a scattered field for a bit that the text may give only as 0 */
    BIT_DROPPED = 255       /* and for one that the text may give, to no effect */
};

/* The room in a Form. */
enum { LAYOUT_BITS = 12, OPCODE_BITS = 12 };

/* Decoding looks up the top bits of the first word, then up to KEY_BITS more. The second halves of dual
 * instructions have roots of their own, one for each size. */
enum { ROOT_SHIFT = 23, KEY_BITS = 11, WORD_ROOTS = 1 << (32 - ROOT_SHIFT), ROOT_COUNT = WORD_ROOTS + 2 };

static inline unsigned second_half_root(unsigned size) {
    return ROOT_COUNT - 1 - (size == 8);
}

#endif
