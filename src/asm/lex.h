/* Finding the ends of names, strings and lines, sixteen bytes at a time. */
#ifndef GFXMC_ASM_LEX_H
#define GFXMC_ASM_LEX_H

#include <string.h>

#include "core/scan.h"

typedef uint8_t Chunk __attribute__((vector_size(16)));
typedef signed char Matches __attribute__((vector_size(16)));

static inline Chunk chunk_at(const char *at) {
    Chunk chunk;
    memcpy(&chunk, at, sizeof chunk);
    return chunk;
}

/* The index of the first match, or 16. */
static inline unsigned first_match(Matches matches) {
#ifdef __SSE2__
    typedef char Plain __attribute__((vector_size(16)));
    return (unsigned)__builtin_ctz((unsigned)__builtin_ia32_pmovmskb128((Plain)matches) | 1U << 16);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    return halves[0] ? __builtin_ctzll(halves[0]) / 8U : halves[1] ? 8 + __builtin_ctzll(halves[1]) / 8U : 16;
#endif
}

/* Moves `at` to the first byte `c` that passes the test, which the NUL must pass. */
#define ADVANCE_UNTIL(at, test)             \
    for (;; (at) += 16) {                   \
        Chunk c = chunk_at(at);             \
        unsigned found = first_match(test); \
        if (found < 16) {                   \
            (at) += found;                  \
            break;                          \
        }                                   \
    }

static inline const char *skip_indent(const char *at) {
    ADVANCE_UNTIL(at, (c != ' ') & (c != '\t'));
    return at;
}

static inline const char *end_of_name(const char *at) {
    ADVANCE_UNTIL(at, ((c | 32) - 'a' > 25) & (c - '0' > 9) & (c != '_') & (c != '.') & (c != '$') & (c != '?'));
    return at;
}

/* Outside expressions, a name may hold an `@`. */
static inline const char *end_of_word(const char *at) {
    while (*(at = end_of_name(at)) == '@')
        at++;
    return at;
}

/* The line break or the NUL. */
static inline const char *end_of_line(const char *at) {
    ADVANCE_UNTIL(at, (c == '\n') | (c == '\r') | (c == 0));
    return at;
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

/* From an opening quote to the closing one, or to the NUL. */
const char *closing_quote(const char *at);

/* Past the string, character constant or block comment at `at`, or else past one byte. */
const char *skip_quoted(const char *at);

/* To the line break, comment or NUL that ends the statement. */
const char *end_of_statement(const char *at);

#endif
