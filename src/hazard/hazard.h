/* The rules of isa/hazards.isa, applied to instructions. Nothing here allocates. */
#ifndef GFXMC_HAZARD_HAZARD_H
#define GFXMC_HAZARD_HAZARD_H

#include "hazard/step.h"

/* The wait states that `next` still needs after the `count` instructions that run just before it, oldest first.
 * `s_nop N` gives N + 1 of them. Hazards that an s_nop does not resolve are left out. */
unsigned wait_states_needed(const gfxmc_target *target, const gfxmc_instruction *earlier, size_t count,
                            const gfxmc_instruction *next);

/* No row asks for a greater distance, unless it is ENDLESS. */
enum { FARTHEST_HAZARD = 32 };

static inline bool may_replay(const gfxmc_target *target) {
    return target->xnack == GFXMC_ANY || target->xnack == GFXMC_ON;
}

bool row_applies(const gfxmc_target *target, const HazardRow *row);

/* Whether the step can be this party, going by its groups and the places that it touches. */
bool may_be_party(const Party *party, const Step *step);

/* The distance that the row wants between two steps that may be its parties, or 0 if their registers rule it out.
 * `culprit` gets the second's access that the row is about, or NULL. */
unsigned distance_wanted(const HazardRow *row, const Step *first, const Step *second, const Access **culprit);

#endif
