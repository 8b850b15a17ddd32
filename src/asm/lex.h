/* Finding the ends of names, strings and lines, sixteen bytes at a time. */
#ifndef GFXMC_ASM_LEX_H
#define GFXMC_ASM_LEX_H

#include "asm/types.h"
#include "core/scan.h"

static inline const char *skip_indent(const char *at) {
    ADVANCE_WHILE(at, 1, (c == ' ') | (c == '\t'));
    return at;
}

/* Outside expressions, a name may hold an `@`. */
static inline const char *end_of_word(const char *at) {
    while (*(at = skip_name(at)) == '@')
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

/* Past the indentation, and any block comments after it. */
static inline const char *start_of_text(const char *at) {
    /* The usual beginnings are spelt out, since the processor guesses a branch sooner than it finishes a search. */
    if (at[0] == '\t' && char_is(at[1], CHAR_NAME_START))
        return at + 1;
    return char_is(*at, CHAR_NAME_START) || char_is(*(at = skip_indent(at)), CHAR_NAME_START) ? at : skip_blanks(at);
}

/* Whether a line whose text starts here has no statement. The NUL is no line. */
static inline bool is_idle(const char *at) {
    return !char_is(*at, CHAR_NAME_START) && *at && (at_statement_end(at) || *at == '#');
}

/* Over blank lines and comments, to a statement or the NUL. */
static inline const char *start_of_statement(const char *at) {
    while (is_idle(at = start_of_text(at)))
        at = start_of_next_line(at);
    return at;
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
