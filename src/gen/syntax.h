/* Running a syntax over one instruction: which operands it has, and what becomes of each bit. */
#ifndef GFXMC_GEN_SYNTAX_H
#define GFXMC_GEN_SYNTAX_H

#include "core/bits.h"
#include "gen/formats.h"
#include "gen/terms.h"

typedef struct Step Step;
typedef LIST(Step) Syntax;

enum { MAX_LAYOUT_OPERANDS = 24 };

typedef struct Layout {
    Bits value;                           /* of the bits that no operand sets, and of modifiers left out */
    Bits fixed, checked, spare;           /* by BitUse */
    Bits marks, modifiers, named, filler; /* as in the core's Layout */
    uint16_t operands[MAX_LAYOUT_OPERANDS];
    unsigned operand_count, positional_count, written_count, optional_count;
    bool insists, branches, spares_bus; /* LAYOUT_INSISTS and so on */
    bool takes_off, has_notation;
    const char *rules; /* a C expression */
} Layout;

/* The syntax with every `use` put in place. */
Syntax read_syntax(const Line *lines, const Line *user, const char *name);

Layout run_syntax(const Syntax *syntax, const Format *format, Scope *scope, const Line *row, int64_t opcode);

void emit_operands(void);

#endif
