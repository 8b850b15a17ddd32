#include "hazard/hazard.h"

bool row_applies(const gfxmc_target *target, const HazardRow *row) {
    return is_one_of(target, row->processors) && meets_condition(target, row->condition) &&
           (may_replay(target) || !(row->flags & HAZARD_REPLAY));
}

bool may_be_party(const Party *party, const Step *step) {
    const Selector *selector = &party->selector;
    unsigned places = (selector->modes & GFXMC_READ ? step->places_read : 0) |
                      (selector->modes & GFXMC_WRITE ? step->places_written : 0);
    return (!selector->modes || places & selector->places) && passes_test(&party->test, step->groups);
}

static bool are_related(unsigned flags, const Access *a, const Access *b) {
    bool exactly = a->first == b->first && a->count == b->count;
    return flags & HAZARD_APART || (accesses_overlap(a, b) && !(flags & (exactly ? HAZARD_PARTLY : HAZARD_EXACTLY)));
}

/* With no `other`, any selected access will do. */
static const Access *find_related(const HazardRow *row, const Step *second, const Access *other) {
    EACH_ACCESS (access, second)
        if (selects(&row->second.selector, access) && (!other || are_related(row->flags, other, access)))
            return access;
    return NULL;
}

static bool registers_match(const HazardRow *row, const Step *first, const Step *second, const Access **culprit) {
    *culprit = NULL;
    if (!row->first.selector.modes)
        return !row->second.selector.modes || (*culprit = find_related(row, second, NULL));
    EACH_ACCESS (access, first)
        if (selects(&row->first.selector, access) &&
            (!row->second.selector.modes || (*culprit = find_related(row, second, access))))
            return true;
    return false;
}

unsigned distance_wanted(const HazardRow *row, const Step *first, const Step *second, const Access **culprit) {
    if (row->flags & (first->operation == second->operation ? HAZARD_OTHER_OPERATION : HAZARD_SAME_OPERATION) ||
        !registers_match(row, first, second, culprit))
        return 0;
    return row->distances[pass_rank(first)];
}

unsigned wait_states_needed(const gfxmc_target *target, const gfxmc_instruction *earlier, size_t count,
                            const gfxmc_instruction *next) {
    Access rooms[2][GFXMC_MAX_OPERANDS];
    Step second = describe_step(target, next, 0, rooms[0]);
    unsigned needed = 0;
    for (const HazardRow *row = isa_hazard_rows; row < isa_hazard_rows + HAZARD_ROW_COUNT; row++) {
        if (!row_applies(target, row) || row->fix || row->flags & HAZARD_IN_VALU ||
            !may_be_party(&row->second, &second))
            continue;
        for (size_t i = count, passed = 0; i-- && passed < FARTHEST_HAZARD;) {
            Step first = describe_step(target, &earlier[i], 0, rooms[1]);
            const Access *culprit;
            unsigned wanted = may_be_party(&row->first, &first) ? distance_wanted(row, &first, &second, &culprit) : 0;
            if (wanted > passed + needed)
                needed = wanted - (unsigned)passed;
            if (meets_test(&row->until, first.groups))
                break;
            passed += first.wait_states;
        }
    }
    return needed;
}
