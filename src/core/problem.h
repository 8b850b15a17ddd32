/* What the parser found wrong, as a few facts. Words come later, and only if someone asks. */
#ifndef GFXMC_CORE_PROBLEM_H
#define GFXMC_CORE_PROBLEM_H

#include <stdint.h>

typedef enum ProblemKind {
    PROBLEM_NONE,
    PROBLEM_REPORTED,
    PROBLEM_PLAIN, /* `detail` is the whole message */
    PROBLEM_UNKNOWN_MNEMONIC,
    PROBLEM_WRONG_PROCESSOR,
    PROBLEM_SUFFIX,
    PROBLEM_UNKNOWN_MODIFIER,
    PROBLEM_UNKNOWN_NAME,     /* `least` is the table */
    PROBLEM_NO_SUCH_REGISTER, /* on this target */
    PROBLEM_RANGE,            /* of `detail`, or of the operand; from `least` to `most` */

    /* These come from trying a form. Where forms fail at the same place, the later kind here is reported. */
    PROBLEM_OPERAND_COUNT,
    PROBLEM_MISSING_MODIFIER,
    PROBLEM_UNWANTED_MODIFIER,
    PROBLEM_OPERAND,
    PROBLEM_MARK,
    PROBLEM_REGISTER_COUNT, /* `least` to `most` are needed */
    PROBLEM_HALF,
    PROBLEM_NO_LITERAL,
    PROBLEM_CONSTANT,
    PROBLEM_MODIFIER_ORDER,
    PROBLEM_CHOICE, /* `least` is set if the value exists but clashes with other bits */
    PROBLEM_ALIGNMENT,
    PROBLEM_CONSTANT_BUS, /* `most` is the limit */
    PROBLEM_FEATURE,

    PROBLEM_UNHEEDED_BITS /* a warning: `least` is what the hardware reads */
} ProblemKind;

typedef struct Problem {
    ProblemKind kind;
    const char *at, *mnemonic;
    const char *detail;
    const struct Form *form;
    const struct Operand *operand;
    int64_t least, most;
} Problem;

#endif
