/* Hazards: from each instruction that can be the second of a pair, a short search backwards for a first. */
#include "check/checker.h"

/* Keeps the time linear where a hazard has no end of its own. */
enum { STEPS_SEARCHED = 512 };

/* Compilers look back no further than this through another matrix instruction, which takes time of its own. */
enum { FARTHEST_PAST_MATRIX = 19 };

/* One path backwards. */
typedef struct Trail {
    Rows open, dormant;
    uint32_t block, step;  /* it has looked at everything from `step` on */
    unsigned distances[2]; /* in wait states, and in vector instructions */
    unsigned matrix_time;  /* the least time from the start of the nearest matrix instruction on the trail, or 0 */
    uint32_t
        taken_over[2]; /* accesses of the second that a matrix instruction on the trail writes, or accumulates from */
} Trail;

typedef struct Visit {
    size_t search;
    Trail trail;
} Visit;

typedef struct Shortage {
    const HazardRow *row;
    const Access *culprit;
    uint32_t cause;
    unsigned wanted, found;
    bool is_habit;
} Shortage;

typedef struct Spacing {
    Checker *checker;
    ARRAY(Trail) trails;
    ARRAY(Visit) visits;   /* by block */
    ARRAY(uint8_t) mended; /* by step: the distance that our fixes add before it */
    size_t search;         /* counts them */
    uint32_t second;
    unsigned steps_left;
    Shortage worst[2]; /* that no-ops make up, and that takes another fix */
} Spacing;

/* The time that a matrix instruction between the two takes up: each waits until the one before has had its passes. */
static unsigned matrix_delay(const Trail *trail, const Step *step) {
    return trail->matrix_time && in_group(step, GROUP_MFMA) ? trail->matrix_time + (2U << pass_rank(step)) - 1 : 0;
}

/* Looks only within the first instruction's block. */
static bool follows_valu_read(Spacing *spacing, const Trail *trail, const Access *culprit) {
    const Routine *routine = &spacing->checker->routine;
    const Step *first = &routine->steps.items[trail->step];
    for (uint32_t i = trail->step; i-- > routine->blocks.items[trail->block].first && spacing->steps_left > 1;
         spacing->steps_left--) {
        if (!in_group(&routine->steps.items[i], GROUP_VALU))
            continue;
        EACH_ACCESS (read, &routine->steps.items[i])
            if (read->flags & GFXMC_READ && accesses_overlap(read, culprit))
                EACH_ACCESS (written, first)
                    if (written->flags & GFXMC_WRITE && accesses_overlap(read, written))
                        return !(isa_places[read->first] & (PLACE_EXEC | PLACE_M0));
    }
    return false;
}

/* Matrix instructions run in order, so of those that write a register, or add to it, only the last one matters. */
static void pass_matrix(Trail *trail, const Step *step, const Step *second) {
    unsigned delay = matrix_delay(trail, step);
    trail->matrix_time = 1 + (delay > trail->distances[0] ? delay : trail->distances[0]);
    if (!((step->read | step->written) & (second->read | second->written)))
        return;
    EACH_ACCESS (own, step)
        for (unsigned i = 0; i < second->access_count && (own->role == ROLE_DST || own->role == ROLE_SRC2); i++)
            trail->taken_over[own->role == ROLE_SRC2] |= (uint32_t)accesses_overlap(own, &second->accesses[i]) << i;
}

static bool is_taken_over(const Trail *trail, const Shortage *shortage, const Step *first, const Step *second) {
    return in_group(first, GROUP_MFMA) && shortage->culprit &&
           trail->taken_over[shortage->row->first.selector.modes == GFXMC_READ] >>
                   (shortage->culprit - second->accesses) &
               1;
}

static bool is_worse(const Shortage *a, const Shortage *b) {
    return !b->row || (a->is_habit != b->is_habit ? b->is_habit : a->wanted - a->found > b->wanted - b->found);
}

static void try_rows(Spacing *spacing, Trail trail, Rows rows) {
    const Checker *checker = spacing->checker;
    const Step *steps = checker->routine.steps.items;
    for (unsigned half = 0; half < 2; half++) {
        for (uint64_t left = rows.half[half]; left; left &= left - 1) {
            const HazardRow *row = checker->rules.rows[half * 64 + (unsigned)__builtin_ctzll(left)];
            Shortage shortage = {
                .row = row, .cause = trail.step, .found = trail.distances[!!(row->flags & HAZARD_IN_VALU)]};
            shortage.wanted = distance_wanted(row, &steps[trail.step], &steps[spacing->second], &shortage.culprit);
            if (shortage.wanted <= shortage.found ||
                is_taken_over(&trail, &shortage, &steps[trail.step], &steps[spacing->second]) ||
                (row->flags & HAZARD_AFTER_VALU_READ && !follows_valu_read(spacing, &trail, shortage.culprit)))
                continue;
            shortage.is_habit =
                row->flags & HAZARD_HABIT || matrix_delay(&trail, &steps[trail.step]) >= shortage.wanted;
            Shortage *worst = &spacing->worst[row->fix || row->flags & HAZARD_IN_VALU];
            if (is_worse(&shortage, worst) && !(trail.matrix_time && shortage.found >= FARTHEST_PAST_MATRIX))
                *worst = shortage;
        }
    }
}

static void lengthen(const Rulebook *rules, Trail *trail, unsigned wait_states, unsigned vector_instructions) {
    unsigned *distances = trail->distances;
    distances[0] = distances[0] + wait_states < FARTHEST_HAZARD ? distances[0] + wait_states : FARTHEST_HAZARD;
    distances[1] =
        distances[1] + vector_instructions < FARTHEST_HAZARD ? distances[1] + vector_instructions : FARTHEST_HAZARD;
    trail->open = bits_and(trail->open, bits_or(rules->open[0][distances[0]], rules->open[1][distances[1]]));
}

/* Whether the trail can find nothing that an earlier one through the same block did not. */
static bool is_covered(const Trail *trail, const Trail *earlier) {
    return !bits_any(
               bits_or(bits_without(trail->open, earlier->open), bits_without(earlier->dormant, trail->dormant))) &&
           earlier->distances[0] <= trail->distances[0] && earlier->distances[1] <= trail->distances[1];
}

/* What a function did before it returned is not known. */
static void branch_out(Spacing *spacing, Trail trail) {
    const Routine *routine = &spacing->checker->routine;
    uint32_t from = trail.block;
    const BasicBlock *block = &routine->blocks.items[from];
    for (uint32_t i = 0; i < block->predecessor_count && i < spacing->steps_left; i++) {
        trail.block = routine->predecessors.items[block->first_predecessor + i];
        const BasicBlock *before = &routine->blocks.items[trail.block];
        Visit *visit = &spacing->visits.items[trail.block];
        trail.step = before->end;
        if ((last_site(routine, before)->flow == GFXMC_FLOW_CALL && before->successors[TAKEN] != from) ||
            (visit->search == spacing->search && is_covered(&trail, &visit->trail)))
            continue;
        *visit = (Visit){spacing->search, trail};
        *ARRAY_ADD(spacing->checker->job, &spacing->trails) = trail;
    }
}

static void follow(Spacing *spacing, Trail trail) {
    const Checker *checker = spacing->checker;
    const Step *steps = checker->routine.steps.items;
    uint64_t written = steps[spacing->second].written, touched = written | steps[spacing->second].read;
    uint32_t first = checker->routine.blocks.items[trail.block].first;
    while (trail.step > first) {
        const Step *step = &steps[--trail.step];
        const Kind *kind = checker->kinds.items[trail.step];
        Rows rows = bits_without(bits_and(trail.open, kind->as_first), trail.dormant);
        if (!((step->written & touched) | (step->read & written)))
            rows = bits_without(rows, checker->rules.sharing);
        if (bits_any(rows))
            try_rows(spacing, trail, rows);
        if (in_group(step, GROUP_MFMA))
            pass_matrix(&trail, step, &steps[spacing->second]);
        unsigned mended = spacing->mended.items[trail.step];
        trail.open = bits_without(trail.open, kind->resolves);
        trail.dormant = bits_without(trail.dormant, kind->wakes);
        lengthen(&checker->rules, &trail, step->wait_states + mended, in_group(step, GROUP_VALU) + mended);
        if (!--spacing->steps_left || !bits_any(trail.open) || mended == ENDLESS)
            return;
    }
    branch_out(spacing, trail);
}

static size_t word_fix(Checker *checker, const HazardRow *row, unsigned missing) {
    if (row->fix)
        return add_text(checker, "%s", isa_text + row->fix);
    size_t start = checker->text.count;
    unsigned most = row->flags & HAZARD_IN_VALU ? 1 : target_property(&checker->rules.target, PROPERTY_LONGEST_NOP);
    for (unsigned part; missing; missing -= part) {
        part = missing < most ? missing : most;
        buffer_format(checker->job, &checker->text, row->flags & HAZARD_IN_VALU ? "v_nop\n" : "s_nop %u\n", part - 1);
    }
    checker->text.items[checker->text.count - 1] = 0;
    return start;
}

static void report_shortage(Spacing *spacing, const Shortage *shortage) {
    Checker *checker = spacing->checker;
    const HazardRow *row = shortage->row;
    const Access *culprit = shortage->culprit;
    unsigned missing = shortage->wanted - shortage->found;
    RegisterName name = culprit ? name_registers(culprit->first, culprit->count) : (RegisterName){""};
    Fault fault = {spacing->second, shortage->cause, CHECK_FIRST_HAZARD + row->hazard,
                   .fix = word_fix(checker, row, missing), .is_habit = shortage->is_habit};
    fault.message =
        add_text(checker, "%s%s%s", name.text, culprit ? ": " : "", isa_text + isa_hazards[row->hazard].meaning);
    fault.note =
        row->fix ? add_text(checker, "the hazard begins here")
                 : add_text(checker, "%u %s%s must follow this instruction, and %u %s", shortage->wanted,
                            row->flags & HAZARD_IN_VALU ? "vector instruction" : "wait state",
                            shortage->wanted == 1 ? "" : "s", shortage->found, shortage->found == 1 ? "does" : "do");
    add_fault(checker, fault);
}

/* Later searches go on as if the fix were there, so that one fault is one finding. */
static void search_before(Spacing *spacing, uint32_t step, Rows possible) {
    const Checker *checker = spacing->checker;
    Rows rows = bits_and(possible, checker->kinds.items[step]->as_second);
    if (!bits_any(rows))
        return;
    spacing->second = step;
    spacing->search++;
    spacing->steps_left = STEPS_SEARCHED;
    spacing->trails.count = spacing->mended.items[step] = 0;
    spacing->worst[0].row = spacing->worst[1].row = NULL;
    follow(spacing,
           (Trail){rows, checker->rules.dormant, .block = checker->routine.sites.items[step].block, .step = step});
    while (spacing->trails.count && spacing->steps_left)
        follow(spacing, spacing->trails.items[--spacing->trails.count]);
    for (const Shortage *worst = spacing->worst; worst < spacing->worst + 2; worst++)
        if (worst->row)
            spacing->mended.items[step] = (uint8_t)(worst->row->fix ? ENDLESS : worst->wanted - worst->found);
}

void check_spacing(Checker *checker) {
    const Routine *routine = &checker->routine;
    Spacing *spacing = checker->spacing = checker->spacing ? checker->spacing : NEW(checker->job, Spacing, 1);
    spacing->checker = checker;
    ARRAY_ZERO(checker->job, &spacing->visits, routine->blocks.count);
    ARRAY_ZERO(checker->job, &spacing->mended, routine->steps.count);
    Rows possible = {{0}};
    EACH (kind, checker->kinds)
        possible = bits_or(possible, (*kind)->as_first);
    EACH (index, routine->order)
        for (uint32_t i = routine->blocks.items[*index].first; i < routine->blocks.items[*index].end; i++)
            search_before(spacing, i, possible);
    /* In a loop, the fix for a later fault may mend an earlier one too. */
    for (uint32_t i = 0; i < routine->steps.count; i++) {
        if (!spacing->mended.items[i])
            continue;
        search_before(spacing, i, possible);
        for (const Shortage *worst = spacing->worst; worst < spacing->worst + 2; worst++)
            if (worst->row)
                report_shortage(spacing, worst);
    }
}
