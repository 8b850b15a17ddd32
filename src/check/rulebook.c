/* The rules that hold for a target, and what they make of each step. */
#include "check/checker.h"

static void add_row(Rulebook *rules, const HazardRow *row) {
    unsigned index = rules->row_count++;
    rules->rows[index] = row;
    unsigned first = row->first.selector.modes, second = row->second.selector.modes;
    set_put(rules->sharing.half, index,
            first && second && (first == GFXMC_WRITE || second == GFXMC_WRITE) && !(row->flags & HAZARD_APART));
    set_put(rules->dormant.half, index, !is_empty_test(&row->past));
    for (size_t passes = 0; passes < sizeof row->distances; passes++)
        for (unsigned distance = 0; distance < row->distances[passes] && distance <= FARTHEST_HAZARD; distance++)
            set_put(rules->open[!!(row->flags & HAZARD_IN_VALU)][distance].half, index, true);
}

static void choose_rules(Rulebook *rules, const gfxmc_target *target) {
    *rules = (Rulebook){.target = *target};
    for (const HazardRow *row = isa_hazard_rows; row < isa_hazard_rows + HAZARD_ROW_COUNT; row++)
        if (row_applies(target, row))
            add_row(rules, row);
    for (const Queue *queue = isa_queues; queue < isa_queues + QUEUE_COUNT; queue++)
        if (is_one_of(target, queue->processors) && (may_replay(target) || !(queue->flags & QUEUE_REPLAY)))
            rules->queues[rules->queue_count++] = queue;
    for (const WaitSyntax *wait = isa_wait_syntaxes; wait < isa_wait_syntaxes + WAIT_SYNTAX_COUNT; wait++)
        if (is_one_of(target, wait->processors))
            rules->waits[wait->counter] = wait;
}

static Kind kind_of(const Rulebook *rules, const Step *step) {
    Kind kind = {0};
    for (unsigned i = 0; i < rules->row_count; i++) {
        const HazardRow *row = rules->rows[i];
        set_put(kind.as_first.half, i, may_be_party(&row->first, step));
        set_put(kind.as_second.half, i, may_be_party(&row->second, step));
        set_put(kind.resolves.half, i, meets_test(&row->until, step->groups));
        set_put(kind.wakes.half, i, meets_test(&row->past, step->groups));
    }
    for (unsigned i = 0; i < rules->queue_count; i++) {
        kind.joins |= passes_test(&rules->queues[i]->member.test, step->groups) << i;
        kind.drains |= meets_test(&rules->queues[i]->until, step->groups) << i;
    }
    return kind;
}

static const Kind *find_kind(Checker *checker, const Step *step) {
    uint64_t key[] = {step->groups.half[0], step->groups.half[1],
                      step->places_read | (uint64_t)step->places_written << 16};
    TableEntry *entry = table_enter(checker->job, &checker->rules.kinds, (const char *)key, sizeof key);
    if (!entry->value) {
        entry->key = job_string(checker->job, (const char *)key, sizeof key);
        Kind *kind = entry->value = NEW(checker->job, Kind, 1);
        *kind = kind_of(&checker->rules, step);
    }
    return entry->value;
}

static bool overwrites_source_of(const Step *step, const Step *earlier) {
    EACH_ACCESS (result, step)
        if (result->flags & GFXMC_WRITE)
            EACH_ACCESS (source, earlier)
                if (source->flags & GFXMC_READ && accesses_overlap(result, source))
                    return true;
    return false;
}

/* A clause is a run of vector memory instructions, or of scalar ones. */
static void mark_overwriter(const Routine *routine, Step *step) {
    enum { CLAUSE_SEARCHED = 5 };
    InstructionGroup unit = in_group(step, GROUP_SMEM) ? GROUP_SMEM : GROUP_VMEM;
    size_t index = (size_t)(step - routine->steps.items);
    for (size_t back = 0; back < CLAUSE_SEARCHED && back <= index && in_group(step - back, unit); back++)
        if (overwrites_source_of(step, step - back))
            set_put(step->groups.half, GROUP_OVERWRITES_SOURCE, true);
}

/* The routines of one code object differ in nothing but their wave size. */
void classify_steps(Checker *checker) {
    const Routine *routine = &checker->routine;
    if (checker->rules.target.wave_size != routine->code.target.wave_size) {
        job_free(checker->job, checker->rules.kinds.entries.items);
        job_free(checker->job, checker->rules.kinds.slots);
        choose_rules(&checker->rules, &routine->code.target);
    }
    checker->kinds.count = 0;
    EACH (step, routine->steps) {
        mark_overwriter(routine, step);
        *ARRAY_ADD(checker->job, &checker->kinds) = find_kind(checker, step);
    }
}
