/* Missing waits: which registers memory instructions may still hold, carried through the graph to a fixed point. */
#include "check/checker.h"
#include "check/conditions.h"

/* Registers that a member of a queue has not written, or not read, yet. */
typedef struct Hold {
    uint16_t first, count;
    uint8_t queue, flags; /* as in an Access */
    uint8_t slack;        /* how much older it is, at least, on the paths where it is not youngest; or 0 */
    int32_t issued;       /* on the queue's clock. Between blocks the clock stands at 0, so this is minus its age */
    uint32_t origin;      /* the step, or NOWHERE for the routine's caller */
    Facts facts;          /* true on every path that it has come by */
    Facts young_facts;    /* true on those where it is youngest */
} Hold;

typedef ARRAY(Hold) Holds; /* by key_of */

typedef struct Entrance {
    size_t first, count; /* in Waits.saved */
    Facts facts;
    bool is_stale, is_reached, has_fault;
} Entrance;

typedef struct Waits {
    Checker *checker;
    bool follows_convention, reports, has_fault;
    Holds holds, merged, saved;
    ARRAY(Entrance) entrances; /* by rank */
    Conditions conditions;
    Facts facts;      /* true on every path to here */
    Facts some_facts; /* at least those of `facts` and of any hold */
    int32_t clocks[MAX_QUEUES];
    uint64_t held[REGISTER_COUNT / 64 + 1]; /* at least the registers of `holds` */
} Waits;

/* What one instruction has to wait for. */
typedef struct Need {
    unsigned counts[COUNTER_COUNT];
    Hold hold;            /* the youngest that stands in its way */
    const Access *access; /* NULL for a return */
    bool is_needed, is_habit;
} Need;

static uint64_t key_of(const Hold *hold) {
    return (uint64_t)hold->first << 32 | (uint64_t)hold->count << 16 | (unsigned)hold->queue << 8 | hold->flags;
}

static const Queue *queue_of(const Waits *waits, const Hold *hold) {
    return waits->checker->rules.queues[hold->queue];
}

/* How many of the queue's members certainly finish after this one, as far as a wait can count. */
static unsigned age_of(const Waits *waits, const Hold *hold) {
    const Queue *queue = queue_of(waits, hold);
    unsigned age = (unsigned)(waits->clocks[hold->queue] - hold->issued),
             most = waits->checker->rules.waits[queue->counter]->most;
    return !(queue->flags & QUEUE_IN_ORDER) ? 0 : age < most ? age : most;
}

/* ---- The set of holds ---- */

static void mark_held(Waits *waits, const Hold *hold) {
    for (unsigned at = hold->first, end = at + hold->count; at < end; at = (at | 63) + 1)
        waits->held[at / 64] |= (end - at < 64 ? (1ULL << (end - at)) - 1 : UINT64_MAX) << at % 64;
}

static bool may_be_held(const Waits *waits, const Access *access) {
    const uint64_t *words = waits->held + access->first / 64;
    uint64_t bits = words[0] >> access->first % 64 | words[1] << 1 << (63 - access->first % 64);
    return bits & ((1ULL << access->count) - 1);
}

static void mark_all_held(Waits *waits) {
    memset(waits->held, 0, sizeof waits->held);
    EACH (hold, waits->holds)
        mark_held(waits, hold);
}

static void add_hold(Waits *waits, Hold hold) {
    Holds *holds = &waits->holds;
    Hold *end = ARRAY_ROOM(waits->checker->job, holds, 1), *place = end;
    while (place > holds->items && key_of(place - 1) >= key_of(&hold))
        place--;
    if (place == end || key_of(place) != key_of(&hold)) {
        memmove(place + 1, place, (size_t)(end - place) * sizeof hold);
        holds->count++;
    }
    *place = hold;
    mark_held(waits, &hold);
}

/* Waits until each counter is down to its count, and empties the `drained` queues. */
static void release(Waits *waits, const unsigned counts[COUNTER_COUNT], unsigned drained) {
    const Rulebook *rules = &waits->checker->rules;
    unsigned limits[MAX_QUEUES];
    for (unsigned i = 0; i < rules->queue_count; i++) {
        limits[i] = drained >> i & 1 ? 0 : NO_WAIT;
        for (uint32_t left = rules->queues[i]->counters; left; left &= left - 1)
            limits[i] = counts[__builtin_ctz(left)] < limits[i] ? counts[__builtin_ctz(left)] : limits[i];
    }
    size_t kept = 0;
    EACH (hold, waits->holds) {
        unsigned age = age_of(waits, hold);
        if (hold->slack && age + hold->slack >= limits[hold->queue]) {
            hold->slack = 0;
            hold->facts = hold->young_facts;
        }
        if (age < limits[hold->queue])
            waits->holds.items[kept++] = *hold;
    }
    if (kept != waits->holds.count) {
        waits->holds.count = kept;
        mark_all_held(waits);
    }
}

/* ---- One instruction ---- */

static bool is_saturated(const Waits *waits, const Hold *hold) {
    return age_of(waits, hold) == waits->checker->rules.waits[queue_of(waits, hold)->counter]->most;
}

/* The hardware stalls rather than let a counter overflow, but compilers trust that only for some queues. */
static void need_hold(const Waits *waits, Need *need, const Hold *hold, const Access *access) {
    const Queue *queue = queue_of(waits, hold);
    bool saturated = is_saturated(waits, hold);
    if (saturated && queue->flags & QUEUE_STALLS)
        return;
    if (!need->is_needed)
        for (unsigned i = 0; i < COUNTER_COUNT; i++)
            need->counts[i] = NO_WAIT;
    unsigned counter = queue->counter, count = age_of(waits, hold) - saturated;
    bool is_habit = saturated || (hold->origin != NOWHERE &&
                                  meets_test(&queue->habit, waits->checker->routine.steps.items[hold->origin].groups));
    if (!need->is_needed || is_habit < need->is_habit ||
        (is_habit == need->is_habit && count < need->counts[counter])) {
        need->hold = *hold;
        need->access = access;
        need->is_habit = is_habit;
    }
    need->counts[counter] = count < need->counts[counter] ? count : need->counts[counter];
    need->is_needed = true;
}

static bool stands_in_way(const Hold *hold, const Access *access) {
    return hold->first < access->first + access->count && access->first < hold->first + hold->count &&
           ((hold->flags | access->flags) & HALVES) != HALVES && (hold->flags | access->flags) & GFXMC_WRITE;
}

static bool may_overwrite(const Waits *waits, const Hold *hold, const Access *access, const Kind *kind) {
    return kind->joins >> hold->queue & 1 && queue_of(waits, hold)->flags & QUEUE_OVERWRITES &&
           !(hold->flags & GFXMC_WRITE && access->flags & GFXMC_READ);
}

static bool is_return(const Waits *waits, uint32_t index) {
    const Routine *routine = &waits->checker->routine;
    const Step *step = &routine->steps.items[index];
    return routine->sites.items[index].flow == GFXMC_FLOW_JUMP && !routine->sites.items[index].has_target &&
           step->access_count &&
           step->accesses->first == target_property(&routine->code.target, PROPERTY_RETURN_ADDRESS);
}

static size_t word_fix(Checker *checker, const Need *need) {
    size_t start = checker->text.count;
    Text mnemonic = 0;
    for (unsigned i = 0; i < COUNTER_COUNT; i++) {
        const WaitSyntax *wait = checker->rules.waits[i];
        if (need->counts[i] == NO_WAIT)
            continue;
        if (wait->mnemonic != mnemonic)
            buffer_format(checker->job, &checker->text, "%s%s", mnemonic ? "\n" : "", isa_text + wait->mnemonic);
        mnemonic = wait->mnemonic;
        buffer_format(checker->job, &checker->text, wait->field ? " %s(%u)" : " %s%u",
                      wait->field ? isa_text + wait->field : "", need->counts[i]);
    }
    buffer_fill(checker->job, &checker->text, 0, 1);
    return start;
}

static void report_need(Checker *checker, uint32_t step, const Need *need) {
    const Hold *hold = &need->hold;
    const Access *access = need->access;
    Fault fault = {step, hold->origin == NOWHERE ? 0 : hold->origin, CHECK_MISSING_WAIT, .fix = word_fix(checker, need),
                   .is_habit = need->is_habit};
    if (access) {
        unsigned first = hold->first > access->first ? hold->first : access->first;
        unsigned end = hold->first + hold->count < access->first + access->count ? hold->first + hold->count
                                                                                 : access->first + access->count;
        bool is_load = hold->flags & GFXMC_WRITE;
        fault.message =
            add_text(checker, "%s is %s while %s", name_registers(first, end - first).text,
                     is_load && access->flags & GFXMC_READ ? "read" : "overwritten",
                     is_load ? "a load into it may still be in flight" : "an earlier instruction may still need it");
    } else {
        fault.message = add_text(checker, "the function returns while a memory instruction may still hold a register");
    }
    fault.note =
        add_text(checker, "%s",
                 hold->origin == NOWHERE     ? "the function begins here, and its caller need not wait for anything"
                 : hold->flags & GFXMC_WRITE ? "the load is issued here"
                                             : "this instruction reads it");
    add_fault(checker, fault);
}

/* After a fault it goes on as if the fix were there, so that one missing wait is one finding. */
static void wait_as_needed(Waits *waits, uint32_t index, const Step *step, const Kind *kind) {
    Need need, implied; /* a load that overwrites a source of its own queue stands in for a wait */
    need.is_needed = implied.is_needed = false;
    EACH_ACCESS (access, step) {
        if (!may_be_held(waits, access))
            continue;
        EACH (hold, waits->holds) {
            if (!stands_in_way(hold, access))
                continue;
            if (!may_overwrite(waits, hold, access, kind))
                need_hold(waits, &need, hold, access);
            else if (hold->flags & GFXMC_READ)
                need_hold(waits, &implied, hold, access);
        }
    }
    if (implied.is_needed)
        release(waits, implied.counts, 0);
    if (waits->follows_convention && is_return(waits, index))
        EACH (hold, waits->holds)
            if (!(queue_of(waits, hold)->flags & QUEUE_REPLAY))
                need_hold(waits, &need, hold, NULL);
    if (need.is_needed && waits->reports)
        report_need(waits->checker, index, &need);
    if (need.is_needed)
        release(waits, need.counts, 0);
    waits->has_fault |= need.is_needed;
}

static void forget(Waits *waits, Facts facts) {
    if (!(waits->some_facts & facts))
        return;
    waits->some_facts &= ~facts;
    waits->facts &= ~facts;
    EACH (hold, waits->holds) {
        hold->facts &= ~facts;
        hold->young_facts &= ~facts;
    }
}

static void run_step(Waits *waits, uint32_t index) {
    const Step *step = &waits->checker->routine.steps.items[index];
    const Kind *kind = waits->checker->kinds.items[index];
    if (waits->holds.count && (kind->drains || in_group(step, GROUP_WAIT))) {
        unsigned counts[COUNTER_COUNT];
        for (unsigned i = 0; i < COUNTER_COUNT; i++)
            counts[i] = wait_count(step, i);
        release(waits, counts, kind->drains);
    }
    if (waits->holds.count)
        wait_as_needed(waits, index, step, kind);
    for (unsigned left = kind->joins; left; left &= left - 1) {
        uint8_t queue = (uint8_t)__builtin_ctz(left);
        const Selector *selector = &waits->checker->rules.queues[queue]->member.selector;
        waits->clocks[queue]++;
        EACH_ACCESS (access, step)
            if (selects(selector, access))
                add_hold(waits, (Hold){access->first, access->count, queue, selector->modes | (access->flags & HALVES),
                                       0, waits->clocks[queue], index, waits->facts, waits->facts});
    }
    if (waits->some_facts && step->places_written & PLACE_SGPR)
        forget(waits, facts_upset(&waits->conditions, step));
}

/* ---- The graph ---- */

static void add_holds(Job *job, Holds *to, const Hold *holds, size_t count) {
    if (count)
        memcpy(ARRAY_ROOM(job, to, count), holds, count * sizeof *holds);
    to->count += count;
}

static void run_block(Waits *waits, uint32_t rank) {
    const Routine *routine = &waits->checker->routine;
    const BasicBlock *block = &routine->blocks.items[routine->order.items[rank]];
    Entrance *entrance = &waits->entrances.items[rank];
    waits->holds.count = 0;
    add_holds(waits->checker->job, &waits->holds, waits->saved.items + entrance->first, entrance->count);
    memset(waits->clocks, 0, sizeof waits->clocks);
    mark_all_held(waits);
    waits->some_facts = waits->facts = entrance->facts;
    EACH (hold, waits->holds)
        waits->some_facts |= hold->young_facts;
    waits->has_fault = false;
    for (uint32_t i = block->first; i < block->end; i++)
        run_step(waits, i);
    entrance->has_fault = waits->has_fault;
    EACH (hold, waits->holds)
        hold->issued = -(int32_t)age_of(waits, hold);
}

/* Returns whether `old` has changed. */
static bool merge_hold(Hold *old, const Hold *hold) {
    Hold young = old->issued < hold->issued ? *hold : *old;
    const Hold *other = old->issued < hold->issued ? old : hold;
    unsigned gap = young.issued > other->issued ? (unsigned)(young.issued - other->issued) : other->slack;
    if (gap && (!young.slack || gap < young.slack))
        young.slack = (uint8_t)gap;
    young.facts &= other->facts;
    young.young_facts &= young.issued == other->issued ? other->young_facts : UINT64_MAX;
    bool changed = young.issued != old->issued || young.slack != old->slack || young.facts != old->facts ||
                   young.young_facts != old->young_facts;
    *old = young;
    return changed;
}

/* False if no path with this hold can take an edge that proves `facts`. */
static bool cross_edge(const Waits *waits, Hold *hold, Facts facts) {
    if (hold->facts & opposite_facts(facts))
        return false;
    if (hold->young_facts & opposite_facts(facts)) {
        hold->issued -= hold->slack;
        int32_t oldest = -(int32_t)waits->checker->rules.waits[queue_of(waits, hold)->counter]->most;
        hold->issued = hold->issued > oldest ? hold->issued : oldest;
        hold->slack = 0;
        hold->young_facts = hold->facts;
    }
    hold->facts |= facts;
    hold->young_facts |= facts;
    return true;
}

/* Follows an edge that proves `facts`. Where paths meet, a hold is as young as on any of them.
 * Returns whether the entrance has changed. */
static bool merge_into(Waits *waits, Entrance *entrance, Facts facts) {
    Job *job = waits->checker->job;
    Hold *old = waits->saved.items + entrance->first, *old_end = old + entrance->count;
    bool changed = entrance->facts & ~(waits->facts | facts);
    entrance->facts = (waits->facts | facts) & (entrance->is_reached ? entrance->facts : UINT64_MAX);
    entrance->is_reached = true;
    waits->merged.count = 0;
    EACH (item, waits->holds) {
        Hold hold = *item;
        if (!cross_edge(waits, &hold, facts))
            continue;
        for (; old < old_end && key_of(old) < key_of(&hold); old++)
            *ARRAY_ADD(job, &waits->merged) = *old;
        bool is_known = old < old_end && key_of(old) == key_of(&hold);
        changed |= is_known && merge_hold(old, &hold);
        *ARRAY_ADD(job, &waits->merged) = is_known ? *old++ : hold;
    }
    add_holds(job, &waits->merged, old, (size_t)(old_end - old));
    if (waits->merged.count > entrance->count) {
        entrance->first = waits->saved.count;
        entrance->count = waits->merged.count;
        add_holds(job, &waits->saved, waits->merged.items, waits->merged.count);
        changed = true;
    }
    entrance->is_stale |= changed;
    return changed;
}

/* A function has a symbol, and leaves by a jump through a register. */
static bool follows_convention(const Waits *waits) {
    const Checker *checker = waits->checker;
    bool leaves = false;
    EACH (block, checker->routine.blocks) {
        const Site *last = last_site(&checker->routine, block);
        leaves |=
            block->is_certain && (is_return(waits, block->end - 1) ||
                                  (last->flow == GFXMC_FLOW_JUMP && block->successors[TAKEN] == NOWHERE &&
                                   checker->routine.steps.items[block->end - 1].access_count && checker->extent->size));
    }
    return checker->extent->is_named && !checker->extent->kernel && leaves;
}

static void enter_routine(Waits *waits) {
    const Checker *checker = waits->checker;
    waits->facts = waits->holds.count = 0;
    for (unsigned i = 0; i < checker->rules.queue_count && waits->follows_convention; i++) {
        const Queue *queue = checker->rules.queues[i];
        bool is_scalar = queue->member.selector.places == PLACE_SGPR;
        if (queue->flags & QUEUE_AT_ENTRY)
            add_hold(waits, (Hold){is_scalar ? REGISTER_SGPR : REGISTER_VECTOR,
                                   is_scalar ? REGISTER_VCC : REGISTER_COUNT - REGISTER_VECTOR, (uint8_t)i, GFXMC_WRITE,
                                   .origin = NOWHERE});
    }
    merge_into(waits, &waits->entrances.items[checker->routine.blocks.items->rank], 0);
}

/* The ranks between which blocks are stale. */
typedef struct Sweep {
    uint32_t low, high;
} Sweep;

/* Nothing is in flight after a call: a function waits on entry and before it returns. */
static void refresh(Waits *waits, uint32_t rank, Sweep *sweep) {
    const Routine *routine = &waits->checker->routine;
    const BasicBlock *block = &routine->blocks.items[routine->order.items[rank]];
    Facts taken = waits->conditions.taken.items[routine->order.items[rank]];
    waits->entrances.items[rank].is_stale = false;
    waits->entrances.items[rank].is_reached = true;
    run_block(waits, rank);
    for (int edge = TAKEN; edge >= FALLS; edge--) {
        if (edge == FALLS && last_site(routine, block)->flow == GFXMC_FLOW_CALL)
            waits->facts = waits->holds.count = 0;
        if (block->successors[edge] == NOWHERE)
            continue;
        uint32_t next = routine->blocks.items[block->successors[edge]].rank;
        if (merge_into(waits, &waits->entrances.items[next], edge == TAKEN ? taken : opposite_facts(taken)))
            *sweep = (Sweep){next < sweep->low ? next : sweep->low, next > sweep->high ? next : sweep->high};
    }
}

/* Sweeps forwards and backwards in turn, so that a change travels any distance either way in one round. */
static void settle(Waits *waits) {
    for (Sweep now = {0, (uint32_t)waits->entrances.count - 1}, back; now.low <= now.high;) {
        back = (Sweep){NOWHERE, 0};
        for (uint32_t rank = now.low; rank <= now.high || rank <= back.high; rank++)
            if (waits->entrances.items[rank].is_stale)
                refresh(waits, rank, &back);
        now = (Sweep){NOWHERE, 0};
        for (uint32_t rank = back.high + 1; rank > back.low || rank > now.low;)
            if (waits->entrances.items[--rank].is_stale)
                refresh(waits, rank, &now);
    }
}

void check_waits(Checker *checker) {
    Waits *waits = checker->waits = checker->waits ? checker->waits : NEW(checker->job, Waits, 1);
    waits->checker = checker;
    waits->saved.count = 0;
    (void)ARRAY_ROOM(checker->job, &waits->saved, 1);
    ARRAY_ZERO(checker->job, &waits->entrances, checker->routine.order.count);
    EACH (entrance, waits->entrances)
        entrance->is_stale = true;
    waits->follows_convention = follows_convention(waits);
    find_conditions(checker->job, &checker->routine, &waits->conditions);
    enter_routine(waits);
    waits->reports = false;
    settle(waits);
    waits->reports = true;
    for (uint32_t rank = 0; rank < checker->routine.order.count; rank++)
        if (waits->entrances.items[rank].has_fault)
            run_block(waits, rank);
}
