/* The names that the assembler's headers share. */
#ifndef GFXMC_ASM_TYPES_H
#define GFXMC_ASM_TYPES_H

#include "core/hints.h"
#include "support/array.h"

typedef struct Assembler Assembler;
typedef struct Expr Expr;
typedef struct Macro Macro;
typedef struct Origin Origin;
typedef struct Section Section;
typedef struct Symbol Symbol;

typedef struct Span {
    const char *text;
    size_t size;
} Span;

#define SPAN_OF(literal) \
    { literal, sizeof(literal) - 1 }
#define SPAN(literal) ((Span)SPAN_OF(literal))

static inline Span span_of(const char *text) {
    return (Span){text, strlen(text)};
}

static inline bool same_span(Span a, Span b) {
    return a.size == b.size && (!a.size || memcmp(a.text, b.text, a.size) == 0);
}

static inline bool span_is(Span span, const char *text) {
    return same_span(span, span_of(text));
}

/* For "%.*s": no more of the user's text than a message should repeat. */
#define QUOTED(span) ((span).size < 80 ? (int)(span).size : 80), (span).text

/* `number`, unless `expr` says that it is not known yet. */
typedef struct Value {
    int64_t number;
    const Expr *expr;
} Value;

/* A point in the source, with the macro calls and includes that led to it. It outlives the statement. */
typedef struct Place {
    const Origin *origin; /* NULL for the source as a whole */
    uint64_t position;
} Place;

/* `run` starts with the cursor on the first operand, and leaves it at the end of the statement, or of the last line of
 * its block. A table of directives ends with a zeroed entry. */
typedef struct Directive {
    const char *name;
    void (*run)(Assembler *as, int argument);
    int argument;
} Directive;

#endif
