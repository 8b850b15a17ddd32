#include "check/conditions.h"

#include "support/table.h"

enum { MAX_COMPARISONS = 32 };

/* The comparison that the block's branch tests, if only instructions that write no SGPR stand between them. */
static uint32_t comparison_of(const Routine *routine, const BasicBlock *block) {
    const Step *steps = routine->steps.items, *branch = &steps[block->end - 1];
    if (!in_group(branch, GROUP_IF_SCC) && !in_group(branch, GROUP_UNLESS_SCC))
        return NOWHERE;
    for (uint32_t i = block->end - 1; i-- > block->first;) {
        if (in_group(&steps[i], GROUP_COMPARE))
            return steps[i].places_read & ~(PLACE_SGPR | PLACE_VCC | PLACE_M0) ? NOWHERE : i;
        if (in_group(&steps[i], GROUP_SALU) || steps[i].places_written & PLACE_SGPR)
            break;
    }
    return NOWHERE;
}

/* Comparisons are the same if their bytes are. An entry holds the first block that has one. */
void find_conditions(Job *job, const Routine *routine, Conditions *conditions) {
    ARRAY_ZERO(job, &conditions->taken, routine->blocks.count);
    memset(conditions->upset, 0, sizeof conditions->upset);
    Table seen = {0};
    unsigned count = 0;
    for (uint32_t index = 0; index < routine->blocks.count; index++) {
        const BasicBlock *block = &routine->blocks.items[index];
        uint32_t step = comparison_of(routine, block);
        if (step == NOWHERE)
            continue;
        const Site *site = &routine->sites.items[step];
        TableEntry *entry =
            table_enter(job, &seen, (const char *)routine->code.bytes + site->offset, site[1].offset - site->offset);
        if (!entry->number) {
            entry->number = index + 1;
            continue;
        }
        Facts *first = &conditions->taken.items[entry->number - 1];
        const Step *first_branch = &routine->steps.items[routine->blocks.items[entry->number - 1].end - 1];
        if (!*first && count < MAX_COMPARISONS)
            *first = 1ULL << (2 * count++ + in_group(first_branch, GROUP_IF_SCC));
        bool is_alike =
            in_group(first_branch, GROUP_IF_SCC) == in_group(&routine->steps.items[block->end - 1], GROUP_IF_SCC);
        conditions->taken.items[index] = is_alike ? *first : opposite_facts(*first);
        EACH_ACCESS (access, &routine->steps.items[step])
            for (unsigned i = access->first; i < access->first + access->count && i < REGISTER_HWREG; i++)
                conditions->upset[i] |= *first | opposite_facts(*first);
    }
    job_free(job, seen.entries.items);
    job_free(job, seen.slots);
}
