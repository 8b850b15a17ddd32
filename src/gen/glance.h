/* Working out an operand's Glance, of core/glance.h. */
#ifndef GFXMC_GEN_GLANCE_H
#define GFXMC_GEN_GLANCE_H

#include "core/bits.h"
#include "gen/terms.h"

typedef struct OperandFacts {
    const Options *options;
    const Scope *scope;
    const char *kind, *constants;
    const char *classes; /* a C expression */
    Bits field, marks;
    int at, width, base, shift, count;
    bool is_modifier;
} OperandFacts;

/* As a C initializer. */
const char *describe_glance(const OperandFacts *operand);

#endif
