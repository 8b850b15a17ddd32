/* Moving through an operand's text: what the readers of all notations share. */
#ifndef GFXMC_CORE_CURSOR_H
#define GFXMC_CORE_CURSOR_H

#include <string.h>

#include "core/isa.h"
#include "core/parse.h"

/* A run of name characters. */
typedef struct Span {
    const char *at;
    size_t size;
} Span;

static inline bool fail_with(Parser *parser, Problem problem) {
    parser->problem = problem;
    return false;
}

static inline bool fail_at(Parser *parser, const char *at, const char *message) {
    return fail_with(parser, (Problem){.kind = PROBLEM_PLAIN, .at = at, .detail = message});
}

static inline bool take(Parser *parser, char c) {
    parser->at = skip_blanks(parser->at);
    bool found = *parser->at == c;
    parser->at += found;
    return found;
}

bool expect(Parser *parser, char c);

/* The name that comes next, without moving past it. It may be empty. */
static inline Span peek_name(Parser *parser) {
    parser->at = skip_blanks(parser->at);
    return (Span){parser->at, (size_t)(skip_name(parser->at) - parser->at)};
}

#define SPAN_IS(span, literal) \
    ((span).size == sizeof(literal) - 1 && memcmp((span).at, literal, sizeof(literal) - 1) == 0)

/* Moves past `name(` if that comes next. */
static inline bool accept_call(Parser *parser, const char *name) {
    const char *at = parser->at = skip_blanks(parser->at);
    if (memcmp(at, name, strlen(name)) != 0 || *(at = skip_blanks(at + strlen(name))) != '(')
        return false;
    parser->at = at + 1;
    return true;
}

typedef enum ValueKind { VALUE_INTEGER, VALUE_REAL, VALUE_SYMBOLIC } ValueKind;

typedef struct Value {
    ValueKind kind;
    uint32_t symbolic;
    int64_t bits;
} Value;

bool read_value(Parser *parser, bool primary_only, Value *out);

/* An integer that is known now. */
bool read_integer(Parser *parser, int64_t *out);

/* The same within limits; `what` names it in the message. */
bool read_bounded(Parser *parser, const char *what, int64_t least, int64_t most, int64_t *out);

/* A name from a table. */
bool read_name(Parser *parser, NameTable table, int64_t *out);

/* Whether what comes next is in the table, for any generation. */
bool name_follows(Parser *parser, NameTable table);

#endif
