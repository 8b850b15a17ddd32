/* Writing text at speed. Each function returns the new end, and may scribble on up to EMIT_SLACK bytes past it. */
#ifndef GFXMC_CORE_EMIT_H
#define GFXMC_CORE_EMIT_H

#include <stdint.h>
#include <string.h>

enum { EMIT_SLACK = 64 };

#define EMIT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* The eight hexadecimal digits of `value`, as they lie in memory. `letters` is 'a' or 'A'. */
static inline uint64_t hex_digits(uint32_t value, char letters) {
    uint64_t x = value;
    x = (x << 16 | x) & 0x0000ffff0000ffff;
    x = (x << 8 | x) & 0x00ff00ff00ff00ff;
    x = __builtin_bswap64((x << 4 | x) & 0x0f0f0f0f0f0f0f0f);
    uint64_t is_letter = (x + 0x0606060606060606) >> 4 & 0x0101010101010101;
    return x + 0x3030303030303030 + is_letter * (uint64_t)(letters - '9' - 1);
}

/* The low `count` digits of `value`, from 1 to 8. */
static inline char *emit_hex_digits(char *out, uint32_t value, unsigned count, char letters) {
    uint64_t digits = hex_digits(value, letters) >> (64 - 8 * count);
    memcpy(out, &digits, 8);
    return out + count;
}

/* 0x and as few lower-case digits as the value needs. */
static inline char *emit_hex(char *out, uint64_t value) {
    unsigned count = (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
    out = EMIT(out, "0x");
    if (count > 8) {
        out = emit_hex_digits(out, (uint32_t)(value >> 32), count - 8, 'a');
        count = 8;
    }
    return emit_hex_digits(out, (uint32_t)value, count, 'a');
}

static inline char *emit_unsigned(char *out, uint64_t value) {
    unsigned count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    for (char *digit = out + count; digit > out; value /= 10)
        *--digit = (char)('0' + value % 10);
    return out + count;
}

static inline char *emit_signed(char *out, int64_t value) {
    *out = '-';
    return emit_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

#endif
