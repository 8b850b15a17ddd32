/* Writing text at speed. Each function returns the new end, and may scribble on up to EMIT_SLACK bytes past it. */
#ifndef GFXMC_CORE_EMIT_H
#define GFXMC_CORE_EMIT_H

#include "core/vector.h"

enum { EMIT_SLACK = 64 };

#define EMIT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* The sixteen hexadecimal digits of `value`. `letters` is 'a' or 'A'. */
static inline Vector hex_digits(uint64_t value, char letters) {
    typedef uint64_t Halves __attribute__((vector_size(16)));
    Halves bytes = {__builtin_bswap64(value), 0};
    Vector digits = interleave((Vector)(bytes >> 4), (Vector)bytes) & 15;
    return digits + '0' + ((Vector)((Matches)digits > 9) & (uint8_t)(letters - '9' - 1));
}

/* The low `count` digits of `value`, from 1 to 16. */
static inline char *emit_hex_digits(char *out, uint64_t value, unsigned count, char letters) {
    Vector digits = hex_digits(value << (64 - 4 * count), letters);
    memcpy(out, &digits, sizeof digits);
    return out + count;
}

static inline unsigned hex_digit_count(uint64_t value) {
    return (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
}

/* 0x and as few lower-case digits as the value needs. */
static inline char *emit_hex(char *out, uint64_t value) {
    return emit_hex_digits(EMIT(out, "0x"), value, hex_digit_count(value), 'a');
}

char *emit_unsigned(char *out, uint64_t value);

static inline char *emit_signed(char *out, int64_t value) {
    *out = '-';
    return emit_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

#endif
