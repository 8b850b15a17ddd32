/* Reading registers. */
#ifndef GFXMC_CORE_REGISTERS_H
#define GFXMC_CORE_REGISTERS_H

#include "core/tokens.h"

typedef enum Found { NOT_FOUND, FOUND, FOUND_WRONG } Found;

/* v1, s[2:3], v[x + 1], v0.l, ttmp4 or [s0,s1]; NOT_FOUND leaves the parser where it was. */
Found read_register_token(Parser *parser, Token *token);

/* Whether that would find one. */
bool register_follows(const char *at);

bool register_from_code(Parser *parser, Token *token, gfxmc_operand_kind kind, int64_t first, unsigned count);
bool name_register(Parser *parser, const Word *word, Span name, Token *token);

static inline void note_register_end(Parser *parser, unsigned file, unsigned end) {
    uint16_t *highest = &parser->register_ends[file];
    *highest = (uint16_t)(end > *highest ? end : *highest);
}

#endif
