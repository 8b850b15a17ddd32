/* A generated array of 16-bit numbers, in which a run that is already there, even in part, is not stored again. */
#ifndef GFXMC_GEN_RUNS_H
#define GFXMC_GEN_RUNS_H

#include "gen/source.h"

enum { MAX_NUMBERS = UINT16_MAX + 1 };

typedef struct Runs {
    unsigned size;
    uint16_t numbers[MAX_NUMBERS];
    unsigned latest[MAX_NUMBERS];  /* for each value, 1 more than its last offset */
    unsigned earlier[MAX_NUMBERS]; /* for each offset, the same for the value's offset before it */
} Runs;

/* The offset of the run. */
unsigned add_run(Runs *runs, const uint16_t *numbers, unsigned count);

void emit_runs(const Runs *runs, const char *name);

#endif
