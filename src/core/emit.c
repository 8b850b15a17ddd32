#include "core/emit.h"

/* Eight digits at once, the first in the lowest byte: each step halves every group of digits. */
static uint64_t decimal_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f, twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0xf000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static char *emit_digits(char *out, uint64_t digits, unsigned skipped) {
    digits = (digits | 0x3030303030303030) >> 8 * skipped;
    memcpy(out, &digits, sizeof digits);
    return out + sizeof digits - skipped;
}

static APART char *emit_long_number(char *out, uint64_t value) {
    return emit_digits(emit_unsigned(out, value / 100000000), decimal_digits(value % 100000000), 0);
}

char *emit_unsigned(char *out, uint64_t value) {
    if (UNLIKELY(value >= 100000000))
        return emit_long_number(out, value);
    uint64_t digits = decimal_digits((uint32_t)value);
    return emit_digits(out, digits, (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8);
}
