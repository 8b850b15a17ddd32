/* The rules that bind an instruction's operands to each other. They read the encoded bits. */
#ifndef GFXMC_CORE_RULES_H
#define GFXMC_CORE_RULES_H

#include "core/problem.h"
#include "core/view.h"

typedef struct Breach {
    ProblemKind kind; /* PROBLEM_NONE if every rule holds */
    uint8_t half;
    const Operand *operand; /* the one to point at */
    const char *detail;
} Breach;

/* `rules` is all or some of those of the layout. */
Breach check_rules(const View *halves, unsigned half_count, unsigned rules);

unsigned constant_bus_limit(const gfxmc_target *target, const Form *form);

static inline bool is_misaligned(const gfxmc_target *target, const Operand *operand, Register reg) {
    return reg.code % 2 && reg.code >= CODE_VGPR &&
           (operand->flags & OPTION_EVEN ||
            (reg.count > 1 && !(operand->flags & OPTION_UNALIGNED) && has_feature(target, FEATURE_VGPR_ALIGN2)));
}

#endif
