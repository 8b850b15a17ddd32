/* Forms: every way to encode each instruction, by the `variant` and `form` lines. */
#ifndef GFXMC_GEN_FORMS_H
#define GFXMC_GEN_FORMS_H

#include "core/bits.h"
#include "gen/rows.h"

/* A form in one generation. */
typedef struct Form {
    uint16_t index; /* in isa_forms, which generations share */
    const Line *line;
    const char *name;
    Names spellings;
    int generation, size;
    bool is_second_half, decodes;
    Bits value, fixed, spare;
    Condition condition;
} Form;
typedef LIST(Form) Forms;

Forms make_forms(const Line *lines);
void emit_forms(void);

#endif
