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

/* The layout's rules, less the constant bus if so few scalar operands cannot overload it. */
static inline unsigned rules_to_check(const gfxmc_target *target, const Layout *layout, unsigned scalar_count) {
    scalar_count += (layout->flags & LAYOUT_SPARES_BUS) != 0;
    return layout->rules &
           ~(scalar_count <= target_property(target, PROPERTY_CONSTANT_BUS_LIMIT) ? (unsigned)RULE_CONSTANT_BUS : 0);
}

unsigned constant_bus_limit(const gfxmc_target *target, const Form *form);

typedef struct Range {
    int64_t least, most;
} Range;

/* The numbers that the text may give for a field. */
static inline Range number_range(const Operand *operand, bool unchecked) {
    unsigned flags = unchecked ? operand->flags & ~(unsigned)OPTION_POSITIVE : operand->flags;
    bool is_signed = (flags & (OPTION_SIGNED | OPTION_POSITIVE)) == OPTION_SIGNED;
    int64_t mask = operand->kind == OPERAND_LITERAL ? UINT32_MAX : operand->mask;
    int64_t most = operand->most ? operand->most : flags & (OPTION_SIGNED | OPTION_POSITIVE) ? mask / 2 : mask;
    return (Range){is_signed || flags & OPTION_EITHER ? -(mask + 1) / 2 : 0, unchecked ? mask : most};
}

static inline bool is_misaligned(const gfxmc_target *target, const Operand *operand, Register reg) {
    return reg.code % 2 && reg.code >= CODE_VGPR &&
           (operand->flags & OPTION_EVEN ||
            (reg.count > 1 && !(operand->flags & OPTION_UNALIGNED) && has_feature(target, FEATURE_VGPR_ALIGN2)));
}

#endif
