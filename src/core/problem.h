/* What the parser found wrong, as a few facts. Words come later, and only if someone asks. */
#ifndef GFXMC_CORE_PROBLEM_H
#define GFXMC_CORE_PROBLEM_H

typedef enum ProblemKind { PROBLEM_NONE, PROBLEM_REPORTED, PROBLEM_UNKNOWN_MNEMONIC } ProblemKind;

typedef struct Problem {
    ProblemKind kind;
    const char *at;
} Problem;

#endif
