/* Finding the ends of names, strings and lines, sixteen bytes at a time. */
#ifndef GFXMC_ASM_LEX_H
#define GFXMC_ASM_LEX_H

#include "asm/types.h"
#include "core/scan.h"

typedef uint8_t Chunk __attribute__((vector_size(16)));
typedef signed char Matches __attribute__((vector_size(16)));

static inline Chunk chunk_at(const char *at) {
    Chunk chunk;
    memcpy(&chunk, at, sizeof chunk);
    return chunk;
}

/* One bit for each byte. */
static inline uint64_t match_bits(Matches matches) {
#ifdef __SSE2__
    typedef char Plain __attribute__((vector_size(16)));
    return (unsigned)__builtin_ia32_pmovmskb128((Plain)matches);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    for (unsigned i = 0; i < 2; i++)
        halves[i] = (halves[i] & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

static inline Matches in_range(Chunk c, uint8_t first, uint8_t last) {
    return (Matches)(c + (uint8_t)(128 - first)) < (signed char)(last - first - 127);
}

/* Moves `at` over the bytes `c` that pass the test, which the NUL must fail. Each step takes `chunks` chunks: as many
 * as will mostly do, since it is the loop's exit that costs. */
#define ADVANCE_WHILE(at, chunks, test)                      \
    for (;; (at) += sizeof(Chunk) * (chunks)) {              \
        uint64_t passed = 0;                                 \
        for (size_t i = 0; i < (chunks); i++) {              \
            Chunk c = chunk_at((at) + sizeof(Chunk) * i);    \
            passed |= match_bits(test) << sizeof(Chunk) * i; \
        }                                                    \
        if (passed != UINT64_MAX >> (64 - 16 * (chunks))) {  \
            (at) += __builtin_ctzll(~passed);                \
            break;                                           \
        }                                                    \
    }

static inline const char *skip_indent(const char *at) {
    ADVANCE_WHILE(at, 1, (c == ' ') | (c == '\t'));
    return at;
}

static inline const char *end_of_name(const char *at) {
    for (;; at++) {
        ADVANCE_WHILE(at, 2, in_range(c | 32, 'a', 'z') | in_range(c, '0', '9') | (c == '_') | (c == '.'));
        if (!char_is(*at, CHAR_NAME))
            return at;
    }
}

/* Outside expressions, a name may hold an `@`. */
static inline const char *end_of_word(const char *at) {
    while (*(at = end_of_name(at)) == '@')
        at++;
    return at;
}

/* The line break or the NUL. */
static inline const char *end_of_line(const char *at) {
    for (;; at++) {
        ADVANCE_WHILE(at, 4, in_range(c, '\r' + 1, 255));
        if (*at == '\n' || *at == '\r' || !*at)
            return at;
    }
}

/* From the end of a statement, over its comment and line break. */
static inline const char *start_of_next_line(const char *at) {
    if (*at != '\n')
        at = end_of_line(at);
    return at + (*at != 0);
}

/* Blank lines and comments, up to a statement or the NUL. */
static inline const char *start_of_statement(const char *at) {
    for (;; at = start_of_next_line(at)) {
        /* The usual beginnings are spelt out, since the processor guesses a branch sooner than it finishes a search. */
        if (at[0] == '\t' && char_is(at[1], CHAR_NAME_START))
            return at + 1;
        if (char_is(*at, CHAR_NAME_START) || char_is(*(at = skip_indent(at)), CHAR_NAME_START))
            return at;
        at = skip_blanks(at);
        if (!*at || (!at_statement_end(at) && *at != '#'))
            return at;
    }
}

/* Both texts are padded, so that a short one takes a single store. */
static inline char *copy_padded(char *out, Span text) {
    if (text.size <= 32)
        memcpy(out, text.text, 32);
    else
        memcpy(out, text.text, text.size);
    return out + text.size;
}

/* From an opening quote to the closing one, or to the NUL. */
const char *closing_quote(const char *at);

/* Past the string, character constant or block comment at `at`, or else past one byte. */
const char *skip_quoted(const char *at);

/* To the line break, comment or NUL that ends the statement. */
const char *end_of_statement(const char *at);

#endif
