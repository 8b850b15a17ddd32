/* Walks the ISA description: random but valid instructions in every form that a target has. */
#ifndef GFXMC_TESTS_SAMPLER_H
#define GFXMC_TESTS_SAMPLER_H

#include "gfxmc/core.h"

typedef struct Random {
    uint64_t state;
} Random;

uint32_t random_below(Random *random, uint64_t limit);

/* "gfx1100,+real-true16,+wavefrontsize64". Ends the program if there is no such target. */
gfxmc_target target_named(const char *config);

/* Calls `visit` once with each form of the target, the first halves of dual instructions included. */
void each_form(const gfxmc_target *target, void (*visit)(void *context, unsigned form), void *context);

/* Fills a form with varied operands, and decodes the result. False if many tries gave nothing that obeys the rules. */
bool sample_form(const gfxmc_target *target, unsigned form, Random *random, gfxmc_instruction *out);

#endif
