/* Operands with a notation of their own, each read and printed. A reader gives the number that the field holds. */
#ifndef GFXMC_CORE_NOTATION_H
#define GFXMC_CORE_NOTATION_H

#include "core/cursor.h"

typedef struct Printer {
    const gfxmc_target *target;
    const gfxmc_print_options *options;
    bool doubtful; /* the text may not assemble back to the same bits */
    uint8_t vgpr_msb;
    bool after_literal;
} Printer;

/* The field as a number. A word that is no known symbol more likely began the notation, which `hint` then shows. */
static inline bool read_instead_of_notation(Parser *parser, int64_t *out, const char *hint) {
    const char *at = skip_blanks(parser->at);
    if (read_integer(parser, out))
        return true;
    if (parser->problem.kind == PROBLEM_PLAIN && parser->problem.at == at && char_is(*at, CHAR_NAME_START))
        parser->problem.detail = hint;
    return false;
}
#define NOTATION_HINT(notation) "expected " notation ", or a number; define any symbols before this line"

/* counters.c: s_waitcnt and depctr by NAMES_WAITCNT and NAMES_DEPCTR, and s_delay_alu. */
bool read_counters(Parser *parser, NameTable table, int64_t *out);
bool read_delay(Parser *parser, int64_t *out);
char *print_counters(Printer *printer, char *out, NameTable table, unsigned value);
char *print_delay(Printer *printer, char *out, unsigned value);

/* The counter whose bits are `mask`, and the other way. */
unsigned gather_bits(unsigned value, unsigned mask);
unsigned scatter_bits(unsigned count, unsigned mask);

/* selectors.c */
bool read_hwreg(Parser *parser, int64_t *out);
bool read_message(Parser *parser, int64_t *out);
bool read_gpr_index(Parser *parser, int64_t *out);
bool read_version(Parser *parser, int64_t *out);
bool read_attribute(Parser *parser, int64_t *out);
char *print_hwreg(Printer *printer, char *out, unsigned value);
char *print_message(Printer *printer, char *out, unsigned value);
char *print_gpr_index(Printer *printer, char *out, unsigned value);
char *print_version(Printer *printer, char *out, unsigned value);
char *print_attribute(Printer *printer, char *out, unsigned value);

/* swizzle.c: the reader starts after `swizzle(`. */
bool read_swizzle(Parser *parser, int64_t *out);
char *print_swizzle(Printer *printer, char *out, unsigned value);

/* buffer_format.c: the reader starts after the colon of format, dfmt or nfmt, and changes what `*value` holds. */
enum { DEFAULT_BUFFER_FORMAT = 1 };
bool read_buffer_format(Parser *parser, Keyword keyword, int64_t *value);
char *print_buffer_format(Printer *printer, char *out, unsigned value);

#endif
