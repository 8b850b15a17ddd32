/* The rows of the instruction tables, expanded to one instruction for each family member and generation. */
#ifndef GFXMC_GEN_ROWS_H
#define GFXMC_GEN_ROWS_H

#include "gen/terms.h"

typedef LIST(const char *) Names;

typedef struct Instruction {
    const Line *line;
    const char *row_name;   /* the same in every generation */
    const char *name;       /* as this generation prints it */
    const char *formerly;   /* the name of the same operation in another row */
    const char *long_alias; /* a name that only the long form answers to */
    Names spellings;        /* every name that this generation accepts */
    Names reads, writes;    /* implicit registers */
    int64_t opcode;
    Scope scope;
} Instruction;

/* Calls `take` with each instruction, in the order of the description. */
void expand_rows(const Line *lines, void (*take)(const Instruction *));

/* Applies a tag, a feature or `role:type` to a scope. False if the word is none of these. */
bool apply_attribute(Scope *scope, const Line *line, const char *word);

#endif
