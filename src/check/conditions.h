/* Branches that repeat a comparison. Code often skips a load and, further on, the wait for it, both on one condition;
 * the path that takes the load and skips the wait never runs. */
#ifndef GFXMC_CHECK_CONDITIONS_H
#define GFXMC_CHECK_CONDITIONS_H

#include "check/routine.h"

/* What is known on a path: two bits for each comparison, for "it was false" and "it was true". */
typedef uint64_t Facts;

typedef struct Conditions {
    ARRAY(Facts) taken;          /* by block: what taking its branch proves, or 0 */
    Facts upset[REGISTER_HWREG]; /* by SGPR: what writing it makes unknown */
} Conditions;

void find_conditions(Job *job, const Routine *routine, Conditions *conditions);

static inline Facts opposite_facts(Facts facts) {
    const Facts falses = 0x5555555555555555;
    return (facts & falses) << 1 | (facts >> 1 & falses);
}

static inline Facts facts_upset(const Conditions *conditions, const Step *step) {
    Facts facts = 0;
    EACH_ACCESS (access, step)
        for (unsigned i = access->first;
             access->flags & GFXMC_WRITE && i < access->first + access->count && i < REGISTER_HWREG; i++)
            facts |= conditions->upset[i];
    return facts;
}

#endif
