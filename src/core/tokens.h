/* An instruction's operands as they were written. They are read once; the form is chosen afterwards. */
#ifndef GFXMC_CORE_TOKENS_H
#define GFXMC_CORE_TOKENS_H

#include "core/cursor.h"
#include "core/image.h"

enum { MAX_POSITIONAL = 8, MAX_MODIFIERS = 16 };

typedef enum TokenKind {
    TOKEN_INTEGER = VALUE_INTEGER,
    TOKEN_REAL = VALUE_REAL,
    TOKEN_SYMBOLIC = VALUE_SYMBOLIC,
    TOKEN_REGISTER,
    TOKEN_LIST,   /* of an image's addresses; `count` of them are in Operands.list */
    TOKEN_NAME,   /* a modifier's argument that is a name; `value` is its length, and it ends at `end` */
    TOKEN_PATTERN /* offset:swizzle(...) */
} TokenKind;

typedef struct Token {
    const char *at, *end;
    int64_t value;        /* a number's bits */
    uint32_t ticks;       /* see core/plain.h */
    uint16_t code, class; /* of a register, or of a small integer, which is the same inline constant for every type */
    uint8_t count;        /* registers; 0 for `off`, and for null and others that serve for any number */
    uint8_t marks;        /* GFXMC_NEG and the like */
    uint8_t kind;
    uint8_t unused;   /* where a Spelling has its file */
    uint8_t spelling; /* SPELT_LIT or SPELT_LIT64 */
    uint8_t keyword;
    bool is_bits; /* it was not written: `value` is a modifier's field, or a constant in the operand's own type */
    uint32_t symbolic;
} Token;

/* Once the token is complete. */
static inline void tick_token(Token *token) {
    if (token->kind == TOKEN_REGISTER)
        token->ticks = REGISTER_TICKS(token->class, token->code, token->count, token->marks);
    else if (token->class == CLASS_INLINE && !token->marks)
        token->ticks = INLINE_TICKS;
}

typedef struct Operands {
    const char *mnemonic_at, *end;
    const uint16_t *candidates;
    Suffix suffix;
    unsigned positional_count, modifier_count;
    bool has_agprs;
    bool unchecked, flips; /* gfxmc's own modifiers were given */
    uint32_t flipped[GFXMC_MAX_SIZE / 4];
    Token positional[MAX_POSITIONAL], modifiers[MAX_MODIFIERS], list[MAX_ADDRESSES];
} Operands;

/* Reads up to the end of the statement, or to `::`. The first candidate form says which notations to expect. */
bool read_operands(Parser *parser, Operands *operands);

/* parse.c: takes the first form that fits the operands of one instruction, or of the two halves of a dual one. */
bool choose_form(Parser *parser, const Operands *halves, unsigned count, gfxmc_instruction *out);

/* modifiers.c: the parser stands after the keyword. */
bool read_modifier(Parser *parser, Operands *operands, Keyword keyword, const char *at, bool is_on);

#endif
