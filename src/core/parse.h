/* The instruction parser as the assembler uses it: in place, on padded text, with the assembler's expressions. */
#ifndef GFXMC_CORE_PARSE_H
#define GFXMC_CORE_PARSE_H

#include "core/problem.h"
#include "core/scan.h"
#include "gfxmc/core.h"

typedef struct ExpressionValue {
    int64_t number;
    uint32_t symbolic; /* 0 if `number` is the value; else the reader's own handle for what is not known yet */
} ExpressionValue;

/* Reads the expression at `*at` and moves past it. Returns false after reporting its own error.
 * `primary_only` leaves binary operators unread, as between the bars of |x|. Plain numbers never come here. */
typedef bool ExpressionReader(void *context, const char **at, bool primary_only, ExpressionValue *out);

typedef enum FixupKind {
    FIXUP_NONE,
    FIXUP_BRANCH,    /* 16 bits: words from the end of the instruction */
    FIXUP_LITERAL32, /* 32 bits */
    FIXUP_LITERAL64
} FixupKind;

/* The part of an instruction that waits for a symbol. Its bits are zero. */
typedef struct Fixup {
    FixupKind kind;
    uint8_t offset; /* from the start of the instruction */
    uint32_t symbolic;
    const char *text, *text_end; /* the expression in the source */
} Fixup;

/* Takes what an operand that is no numbered register leaves in `register_ends`, which spares a branch. */
enum { NO_FILE = 3 };

typedef struct Parser {
    const gfxmc_target *target;
    ExpressionReader *read_expression; /* or NULL, for plain numbers only */
    void *context;

    const char *at; /* in: the mnemonic. Out, on success: the end of the statement */
    Fixup fixup;
    uint16_t register_ends[NO_FILE + 1]; /* one past the highest s, v and a register so far, by gfxmc_operand_kind */
    Problem problem;                     /* why parsing failed; after a success, a warning or PROBLEM_NONE */
} Parser;

bool parse_instruction(Parser *parser, gfxmc_instruction *out);

/* The same for a caller that has found the mnemonic's end already. */
bool parse_after_mnemonic(Parser *parser, size_t mnemonic_size, gfxmc_instruction *out);

/* The names for the parts of s_version's operand, which are symbols too; NULL past the last. */
const char *version_symbol_at(unsigned index, unsigned *value);

/* Words `parser->problem`. PROBLEM_REPORTED has no message: the expression reader has given it. */
void describe_problem(const Parser *parser, char text[GFXMC_MAX_MESSAGE]);

#endif
