/* Constants: from a number in the text to an inline code or a literal, and back. */
#ifndef GFXMC_CORE_CONSTANTS_H
#define GFXMC_CORE_CONSTANTS_H

#include "core/view.h"

/* A number as it was written. */
typedef struct Written {
    uint64_t bits; /* an integer, or a double */
    bool is_real;
    uint8_t marks;    /* GFXMC_NEG and GFXMC_ABS, to be applied to the value */
    uint8_t spelling; /* SPELT_LIT or SPELT_LIT64 */
    bool is_bits;     /* not written at all, but as inline_value and literal_value give it */
} Written;

typedef enum ConstantStatus {
    CONSTANT_OK,
    CONSTANT_TRUNCATED, /* a double has lost its low word */
    CONSTANT_OUT_OF_RANGE,
    CONSTANT_NOT_INTEGER /* a real for a 64-bit integer, and not an inline one */
} ConstantStatus;

typedef struct Constant {
    ConstantStatus status;
    unsigned code; /* an inline constant's, CODE_LITERAL or CODE_LITERAL64 */
    uint64_t literal;
} Constant;

static inline bool is_64_bit(Constants type) {
    return type >= CONSTANTS_INT64;
}

static inline bool is_16_bit(Constants type) {
    return type == CONSTANTS_INT16 || type == CONSTANTS_INT16_F16 || type == CONSTANTS_F16 || type == CONSTANTS_BF16;
}

/* `roomy` says that the form has room for a 64-bit literal. */
Constant encode_constant(const gfxmc_target *target, const Operand *operand, Written written, bool roomy);

/* The inline code that gives these bits in an operand of this type, or 0. */
unsigned inline_code(const gfxmc_target *target, Constants type, uint64_t bits);

/* The bits that an inline code gives. */
uint64_t inline_value(Constants type, unsigned code);

/* The bits that the instruction's literal gives in this operand. */
uint64_t literal_value(const View *view, const Operand *operand);

#endif
