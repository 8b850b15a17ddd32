/* Characters, blanks and numbers: the lexical level that the instruction parser and the assembler share.
 * Text ends with a NUL, and SCAN_PADDING more bytes after it can be read. */
#ifndef GFXMC_CORE_SCAN_H
#define GFXMC_CORE_SCAN_H

#include <stdbool.h>

#include "core/vector.h"

enum { SCAN_PADDING = 64 };

enum {
    CHAR_BLANK = 1,
    CHAR_DIGIT = 2,
    CHAR_NAME_START = 4,
    CHAR_NAME = 8,
    CHAR_END = 16,     /* ends a statement: a line break, the NUL, or the `;` of a comment */
    CHAR_OPERATOR = 32 /* begins a binary operator */
};

extern const uint8_t gfxmc_char_classes[256];

static inline bool char_is(char c, unsigned classes) {
    return gfxmc_char_classes[(uint8_t)c] & classes;
}

/* Unlike tolower, this does not heed the locale of the host program. */
static inline char lower_case(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c | 32 : c);
}

const char *skip_block_comments(const char *at);

/* Skips blanks and block comments. A comment that never closes is not skipped. */
static inline const char *skip_blanks(const char *at) {
    while (char_is(*at, CHAR_BLANK))
        at++;
    return *at == '/' ? skip_block_comments(at) : at;
}

static inline const char *skip_name(const char *at) {
    for (;; at++) {
        ADVANCE_WHILE(at, 2, in_range(c | 32, 'a', 'z') | in_range(c, '0', '9') | (c == '_') | (c == '.'));
        if (!char_is(*at, CHAR_NAME))
            return at;
    }
}

static inline bool at_statement_end(const char *at) {
    return char_is(*at, CHAR_END) || (at[0] == '/' && at[1] == '/');
}

typedef enum NumberKind {
    NUMBER_INTEGER,
    NUMBER_REAL,      /* `bits` holds a double */
    NUMBER_TOO_LARGE, /* an integer of more than 64 bits */
    NUMBER_MALFORMED
} NumberKind;

typedef struct Number {
    NumberKind kind;
    uint64_t bits;
    const char *end;
} Number;

Number scan_long_number(const char *at);

/* Reads the unsigned number at `at`: 10, 0xa, 0ah, 012, 0b1010, 1.5e3, .5 or 0x1.8p3.
 * The `b` or `f` of a numeric label's reference is left unread. Up to three decimal digits take no branch. */
static inline Number scan_number(const char *at) {
    uint32_t four;
    memcpy(&four, at, sizeof four);
    if (at[1] == 'x')
        return scan_long_number(at);
    four ^= 0x30303030;
    size_t count = first_match(((((four & 0x7f7f7f7f) + 0x76767676) | four) & 0x80808080) | 1ULL << 32) / 8;
    if (char_is(at[count], CHAR_NAME) | (count - 1 > 2) | ((count > 1) & (*at == '0')))
        return scan_long_number(at);
    uint32_t digits = four << (32 - 8 * count) >> 8;
    return (Number){NUMBER_INTEGER, (digits & 0xff) * 100 + ((digits >> 8) * 0xa01 >> 8 & 0xff), at + count};
}

/* Reads digits in base 10 or 16, with any point and exponent, as a double or as a float in the low bits. */
Number scan_real(const char *at, unsigned base, bool single);

/* 16 for a character that is no digit in any base. */
unsigned digit_value(char c);

#endif
