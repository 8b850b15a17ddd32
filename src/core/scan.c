#include "core/scan.h"

#include <stdlib.h>
#include <string.h>

#define LETTER (CHAR_NAME_START | CHAR_NAME)
#define CLASS_OF(c)                                                                                      \
    ((c) == ' ' || (c) == '\t'                                              ? CHAR_BLANK                 \
     : (c) >= '0' && (c) <= '9'                                             ? CHAR_DIGIT | CHAR_NAME     \
     : (((c) | 32) >= 'a' && ((c) | 32) <= 'z') || (c) == '_' || (c) == '.' ? LETTER                     \
     : (c) == '$' || (c) == '?'                                             ? CHAR_NAME                  \
     : (c) == 0 || (c) == '\n' || (c) == '\r' || (c) == ';'                 ? CHAR_END                   \
     : (c) == '!' || (c) == '%' || (c) == '&' || (c) == '*' || (c) == '+' || (c) == '-' || (c) == '/' || \
             ((c) >= '<' && (c) <= '>') || (c) == '^' || (c) == '|'                                      \
         ? CHAR_OPERATOR                                                                                 \
         : 0)
#define FOUR(c) CLASS_OF(c), CLASS_OF((c) + 1), CLASS_OF((c) + 2), CLASS_OF((c) + 3)
#define SIXTEEN(c) FOUR(c), FOUR((c) + 4), FOUR((c) + 8), FOUR((c) + 12)

const uint8_t gfxmc_char_classes[256] = {SIXTEEN(0),  SIXTEEN(16), SIXTEEN(32), SIXTEEN(48),
                                         SIXTEEN(64), SIXTEEN(80), SIXTEEN(96), SIXTEEN(112)};

const char *skip_block_comments(const char *at) {
    while (at[0] == '/' && at[1] == '*') {
        const char *close = strstr(at + 2, "*/");
        if (!close)
            break;
        for (at = close + 2; char_is(*at, CHAR_BLANK);)
            at++;
    }
    return at;
}

unsigned digit_value(char c) {
    unsigned decimal = (uint8_t)c - (unsigned)'0', letter = ((uint8_t)c | 32U) - 'a';
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}

static const char *skip_digits(const char *at, unsigned base) {
    while (digit_value(*at) < base)
        at++;
    return at;
}

/* Up to eight digits, all at once: most literals are written so, and a loop would end at an unforeseeable place. */
static uint32_t hexadecimal_value(const char *at, size_t count) {
    uint64_t x = eight_bytes(at) << (64 - 8 * count);
    x = __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) + (x >> 6 & 0x0101010101010101) * 9);
    x = (x | x >> 4) & 0x00ff00ff00ff00ff;
    x = (x | x >> 8) & 0x0000ffff0000ffff;
    return (uint32_t)(x | x >> 16);
}

ALWAYS_INLINE Number scan_integer(const char *at, unsigned base) {
    if (base == 16) {
        Vector c = vector_at(at);
        size_t count = first_match(~match_bits(in_range(c | 32, 'a', 'f') | in_range(c, '0', '9')));
        if (LIKELY(count - 1 < 8))
            return (Number){NUMBER_INTEGER, hexadecimal_value(at, count), at + count};
    }
    Number number = {digit_value(*at) < base ? NUMBER_INTEGER : NUMBER_MALFORMED, 0, at};
    for (unsigned digit; (digit = digit_value(*number.end)) < base; number.end++)
        if (__builtin_mul_overflow(number.bits, base, &number.bits) |
            __builtin_add_overflow(number.bits, digit, &number.bits))
            number.kind = NUMBER_TOO_LARGE;
    return number;
}

/* The point is taken out and the exponent adjusted, because strtod would look for the locale's own point. */
Number scan_real(const char *at, unsigned base, bool single) {
    enum { MAX_DIGITS = 800 }; /* more than can decide the rounding of a double */
    char text[MAX_DIGITS + 32];
    memcpy(text, "0x0", 4);
    size_t length = base == 16 ? 3 : 1;
    long scale = 0;
    const char *start = at;
    for (bool fraction = false; digit_value(*at) < base || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
        } else if (length < MAX_DIGITS) {
            text[length++] = *at;
            scale -= fraction;
        } else {
            scale += !fraction;
        }
    }
    bool has_digits = at - start > (*start == '.'), has_exponent = (*at | 32) == (base == 16 ? 'p' : 'e');
    scale *= base == 16 ? 4 : 1;
    if (has_exponent) {
        bool negative = *++at == '-';
        Number exponent = scan_integer(at + (negative || *at == '+'), 10);
        long size = exponent.kind == NUMBER_TOO_LARGE || exponent.bits > 99999 ? 99999 : (long)exponent.bits;
        has_exponent = exponent.kind != NUMBER_MALFORMED;
        scale += negative ? -size : size;
        at = exponent.end;
    }
    if (!has_digits || (base == 16 && !has_exponent))
        return (Number){NUMBER_MALFORMED, 0, at};
    /* Few digits and a small power of ten are both exact as doubles, so one division rounds correctly. */
    if (base == 10 && !single && length <= 16 && scale <= 0 && scale >= -22) {
        double value = 0, power = 1;
        for (size_t i = 0; i < length; i++)
            value = value * 10 + (text[i] - '0');
        for (; scale; scale++)
            power *= 10;
        Number number = {NUMBER_REAL, 0, at};
        memcpy(&number.bits, &(double){value / power}, sizeof(double));
        return number;
    }
    text[length++] = base == 16 ? 'p' : 'e';
    text[length++] = scale < 0 ? '-' : '+';
    for (long unit = 1000000000; unit; unit /= 10)
        text[length++] = (char)('0' + labs(scale) / unit % 10);
    text[length] = 0;
    Number number = {NUMBER_REAL, 0, at};
    if (single)
        memcpy(&number.bits, &(float){strtof(text, NULL)}, sizeof(float));
    else
        memcpy(&number.bits, &(double){strtod(text, NULL)}, sizeof(double));
    return number;
}

/* C's suffixes U, L, UL, LL and ULL mean nothing here. */
static Number skip_suffix(Number number) {
    if (!char_is(*number.end, CHAR_NAME))
        return number;
    number.end += (*number.end | 32) == 'u';
    number.end += (*number.end | 32) == 'l';
    number.end += (*number.end | 32) == 'l';
    return number;
}

static APART Number scan_other_number(const char *at) {
    Number number = scan_integer(at, 10);
    bool octal = at[0] == '0' && char_is(at[1], CHAR_DIGIT);
    if (!char_is(*number.end, CHAR_NAME) && !octal)
        return number;
    if ((*skip_digits(at, 16) | 32) == 'h') {
        number = scan_integer(at, 16);
        number.end++;
    } else if (at[0] == '0' && (at[1] | 32) == 'b' && char_is(at[2], CHAR_DIGIT)) {
        number = scan_integer(at + 2, 2);
    } else if (octal) {
        const char *end = number.end;
        number = scan_integer(at, 8);
        if (number.end != end)
            return (Number){NUMBER_MALFORMED, 0, end};
    } else if (*number.end == '.' || (*number.end | 32) == 'e') {
        return scan_real(at, 10, false);
    }
    return skip_suffix(number);
}

Number scan_long_number(const char *at) {
    if (at[0] != '0' || (at[1] | 32) != 'x')
        return scan_other_number(at);
    Number number = scan_integer(at + 2, 16);
    if (LIKELY(!char_is(*number.end, CHAR_NAME)))
        return number;
    return *number.end == '.' || (*number.end | 32) == 'p' ? scan_real(at + 2, 16, false) : skip_suffix(number);
}
