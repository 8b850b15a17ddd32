/* Missing waits: which registers memory instructions may still hold, carried through the graph to a fixed point. */
#include "check/checker.h"
#include "check/conditions.h"
#include "support/limits.h"

/* Registers that a member of a queue has not written, or not read, yet. */
typedef struct Hold {
    uint16_t first, count;
    uint8_t queue, flags; /* as in an Access */
    uint16_t slack;       /* how much older it is, at least, on the paths where it is not youngest; or 0 */
    int32_t issued;       /* on the queue's clock. Between blocks the clock stands at 0, so this is minus its age */
    uint32_t origin;      /* the step, or NOWHERE for the routine's caller */
    Facts facts;          /* true on every path that it has come by */
    Facts young_facts;    /* true on those where it is youngest */
} Hold;

typedef ARRAY(Hold) Holds; /* by key_of */

/* What may be in flight at one point. */
typedef struct Flight {
    Holds holds;
    Facts facts;                            /* true on every path to here */
    Facts some_facts;                       /* at least those of `facts` and of any hold */
    uint64_t held[REGISTER_COUNT / 64 + 1]; /* at least the registers of `holds` */
} Flight;

typedef struct Entrance {
    Flight *flight;    /* NULL until the block is reached, and again once it is settled */
    uint32_t loop_end; /* the last rank with an edge back to here, or 0 */
    bool is_stale, has_fault;
} Entrance;

typedef struct Waits {
    Checker *checker;
    bool follows_convention, reports, has_fault;
    Flight now;
    Holds arrivals;
    ARRAY(Entrance) entrances; /* by rank */
    ARRAY(Flight *) spares;
    size_t memory, work_left; /* in bytes, and in holds carried into a block */
    Conditions conditions;
    int32_t clocks[MAX_QUEUES];
    unsigned oldest[MAX_QUEUES]; /* the highest age that a wait can tell apart */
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
    unsigned age = (unsigned)(waits->clocks[hold->queue] - hold->issued);
    return age < waits->oldest[hold->queue] ? age : waits->oldest[hold->queue];
}

/* ---- The set of holds ---- */

static void mark_held(Waits *waits, unsigned first, unsigned count, bool is_held) {
    for (unsigned at = first, end = first + count; at < end; at = (at | 63) + 1) {
        uint64_t bits = (end - at < 64 ? (1ULL << (end - at)) - 1 : UINT64_MAX) << at % 64,
                 *word = &waits->now.held[at / 64];
        *word = is_held ? *word | bits : *word & ~bits;
    }
}

static bool may_be_held(const Waits *waits, const Access *access) {
    const uint64_t *words = waits->now.held + access->first / 64;
    uint64_t bits = words[0] >> access->first % 64 | words[1] << 1 << (63 - access->first % 64);
    return bits & ((1ULL << access->count) - 1);
}

static void add_hold(Waits *waits, Hold hold) {
    Holds *holds = &waits->now.holds;
    size_t index;
    FIRST_WHERE(index, holds->count, key_of(&holds->items[index]) >= key_of(&hold));
    Hold *end = ARRAY_ROOM(waits->checker->job, holds, 1), *place = holds->items + index;
    if (place == end || key_of(place) != key_of(&hold)) {
        memmove(place + 1, place, (size_t)(end - place) * sizeof hold);
        holds->count++;
    }
    *place = hold;
    mark_held(waits, hold.first, hold.count, true);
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
    EACH (hold, waits->now.holds) {
        unsigned age = age_of(waits, hold);
        if (hold->slack && age + hold->slack >= limits[hold->queue]) {
            hold->slack = 0;
            hold->facts = hold->young_facts;
        }
        if (age < limits[hold->queue])
            waits->now.holds.items[kept++] = *hold;
    }
    waits->now.holds.count = kept;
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
    return ((hold->flags | access->flags) & HALVES) != HALVES && (hold->flags | access->flags) & GFXMC_WRITE;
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
        bool is_held = false;
        EACH (hold, waits->now.holds) {
            if (hold->first >= access->first + access->count)
                break;
            if (hold->first + hold->count <= access->first)
                continue;
            is_held = true;
            if (!stands_in_way(hold, access))
                continue;
            if (!may_overwrite(waits, hold, access, kind))
                need_hold(waits, &need, hold, access);
            else if (hold->flags & GFXMC_READ)
                need_hold(waits, &implied, hold, access);
        }
        if (!is_held)
            mark_held(waits, access->first, access->count, false);
    }
    if (implied.is_needed)
        release(waits, implied.counts, 0);
    if (waits->follows_convention && is_return(waits, index))
        EACH (hold, waits->now.holds)
            if (!(queue_of(waits, hold)->flags & QUEUE_REPLAY))
                need_hold(waits, &need, hold, NULL);
    if (need.is_needed && waits->reports)
        report_need(waits->checker, index, &need);
    if (need.is_needed)
        release(waits, need.counts, 0);
    waits->has_fault |= need.is_needed;
}

static void forget(Waits *waits, Facts facts) {
    if (!(waits->now.some_facts & facts))
        return;
    waits->now.some_facts &= ~facts;
    waits->now.facts &= ~facts;
    EACH (hold, waits->now.holds) {
        hold->facts &= ~facts;
        hold->young_facts &= ~facts;
    }
}

static void run_step(Waits *waits, uint32_t index) {
    const Step *step = &waits->checker->routine.steps.items[index];
    const Kind *kind = waits->checker->kinds.items[index];
    if (waits->now.holds.count && (kind->drains || in_group(step, GROUP_WAIT))) {
        unsigned counts[COUNTER_COUNT];
        for (unsigned i = 0; i < COUNTER_COUNT; i++)
            counts[i] = wait_count(step, i);
        release(waits, counts, kind->drains);
    }
    if (waits->now.holds.count)
        wait_as_needed(waits, index, step, kind);
    for (unsigned left = kind->joins; left; left &= left - 1) {
        uint8_t queue = (uint8_t)__builtin_ctz(left);
        const Selector *selector = &waits->checker->rules.queues[queue]->member.selector;
        waits->clocks[queue]++;
        EACH_ACCESS (access, step)
            if (selects(selector, access))
                add_hold(waits, (Hold){access->first, access->count, queue, selector->modes | (access->flags & HALVES),
                                       0, waits->clocks[queue], index, waits->now.facts, waits->now.facts});
    }
    if (waits->now.some_facts && step->places_written & PLACE_SGPR)
        forget(waits, facts_upset(&waits->conditions, step));
}

/* ---- The graph ---- */

static void copy_flight(Job *job, Flight *to, const Flight *from) {
    Holds holds = {to->holds.items, 0, to->holds.capacity};
    memcpy(ARRAY_ROOM(job, &holds, from->holds.count), from->holds.items, from->holds.count * sizeof(Hold));
    holds.count = from->holds.count;
    *to = *from;
    to->holds = holds;
}

static void empty_flight(Flight *flight) {
    *flight = (Flight){.holds = {flight->holds.items, 0, flight->holds.capacity}};
}

static _Noreturn void refuse_routine(const Checker *checker) {
    job_fail(checker->job, checker->object->elf.input.name,
             "'%.200s' keeps too many registers in flight through too many branches: the limit is %d MiB and %d "
             "million steps to follow them",
             checker->extent->name, MAX_FLIGHT_MEMORY >> 20, MAX_FLIGHT_WORK / 1000000);
}

static void run_block(Waits *waits, uint32_t rank) {
    const Routine *routine = &waits->checker->routine;
    const BasicBlock *block = &routine->blocks.items[routine->order.items[rank]];
    Entrance *entrance = &waits->entrances.items[rank];
    copy_flight(waits->checker->job, &waits->now, entrance->flight);
    waits->has_fault = false;
    for (uint32_t i = block->first; i < block->end; i++)
        run_step(waits, i);
    entrance->has_fault = waits->has_fault;
    if (memcmp(waits->clocks, (int32_t[MAX_QUEUES]){0}, sizeof waits->clocks) == 0)
        return;
    EACH (hold, waits->now.holds)
        hold->issued = -(int32_t)age_of(waits, hold);
    memset(waits->clocks, 0, sizeof waits->clocks);
}

/* Returns whether `old` has changed. */
static bool merge_hold(Hold *old, const Hold *hold) {
    Hold young = old->issued < hold->issued ? *hold : *old;
    const Hold *other = old->issued < hold->issued ? old : hold;
    unsigned gap = young.issued > other->issued ? (unsigned)(young.issued - other->issued) : other->slack;
    if (gap && (!young.slack || gap < young.slack))
        young.slack = (uint16_t)gap;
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

static Flight *new_flight(Waits *waits) {
    Flight *flight = waits->spares.count ? waits->spares.items[--waits->spares.count] : NULL;
    if (!flight) {
        flight = NEW(waits->checker->job, Flight, 1);
        (void)ARRAY_ROOM(waits->checker->job, &flight->holds, waits->now.holds.count);
        waits->memory += sizeof(Flight) + flight->holds.capacity * sizeof(Hold);
    }
    empty_flight(flight);
    return flight;
}

/* Both are in order, and share no key. */
static void insert_holds(Waits *waits, Holds *holds, const Holds *more) {
    waits->memory -= holds->capacity * sizeof(Hold);
    Hold *old = ARRAY_ROOM(waits->checker->job, holds, more->count), *out = old + more->count;
    waits->memory += holds->capacity * sizeof(Hold);
    if (waits->memory > MAX_FLIGHT_MEMORY)
        refuse_routine(waits->checker);
    holds->count += more->count;
    const Hold *next = more->items + more->count;
    while (next > more->items && old > holds->items)
        *--out = key_of(old - 1) > key_of(next - 1) ? *--old : *--next;
    memcpy(holds->items, more->items, (size_t)(next - more->items) * sizeof(Hold));
}

static bool same_holds(const Holds *a, const Holds *b) {
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof(Hold)) == 0;
}

/* Where paths meet, a hold is as young as on any of them. Returns whether `holds` has changed. */
static bool merge_holds(Waits *waits, Holds *holds, Facts facts) {
    Holds *arrivals = &waits->arrivals;
    if (!facts && same_holds(holds, &waits->now.holds))
        return false;
    if (!facts && !holds->count) {
        insert_holds(waits, holds, &waits->now.holds);
        return true;
    }
    arrivals->count = 0;
    (void)ARRAY_ROOM(waits->checker->job, arrivals, waits->now.holds.count);
    Hold *old = holds->items, *old_end = old + holds->count;
    bool changed = false;
    EACH (item, waits->now.holds) {
        Hold hold = *item;
        if (facts && !cross_edge(waits, &hold, facts))
            continue;
        while (old < old_end && key_of(old) < key_of(&hold))
            old++;
        if (old < old_end && key_of(old) == key_of(&hold))
            changed |= merge_hold(old++, &hold);
        else
            arrivals->items[arrivals->count++] = hold;
    }
    insert_holds(waits, holds, arrivals);
    return changed || arrivals->count;
}

/* Follows an edge that proves `facts`. Returns whether the entrance has changed. */
static bool merge_into(Waits *waits, Entrance *entrance, Facts facts) {
    const Flight *now = &waits->now;
    if (!entrance->flight)
        (entrance->flight = new_flight(waits))->facts = now->facts | facts;
    Flight *flight = entrance->flight;
    bool changed = merge_holds(waits, &flight->holds, facts) | ((flight->facts & ~(now->facts | facts)) != 0);
    flight->facts &= now->facts | facts;
    flight->some_facts |= now->some_facts | facts;
    for (size_t i = 0; i < sizeof now->held / sizeof *now->held; i++)
        flight->held[i] |= now->held[i];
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
    empty_flight(&waits->now);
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
static void refresh(Waits *waits, uint32_t rank, uint32_t last, Sweep *sweep) {
    const Routine *routine = &waits->checker->routine;
    const BasicBlock *block = &routine->blocks.items[routine->order.items[rank]];
    Facts taken = waits->conditions.taken.items[routine->order.items[rank]];
    Entrance *entrance = &waits->entrances.items[rank];
    entrance->is_stale = false;
    entrance->flight = entrance->flight ? entrance->flight : new_flight(waits);
    if (__builtin_sub_overflow(waits->work_left, entrance->flight->holds.count, &waits->work_left))
        refuse_routine(waits->checker);
    run_block(waits, rank);
    for (int edge = TAKEN; edge >= FALLS; edge--) {
        if (edge == FALLS && last_site(routine, block)->flow == GFXMC_FLOW_CALL)
            empty_flight(&waits->now);
        if (block->successors[edge] == NOWHERE)
            continue;
        uint32_t next = routine->blocks.items[block->successors[edge]].rank;
        if (merge_into(waits, &waits->entrances.items[next], edge == TAKEN ? taken : opposite_facts(taken)) &&
            next <= last)
            *sweep = (Sweep){next < sweep->low ? next : sweep->low, next > sweep->high ? next : sweep->high};
    }
}

/* Sweeps forwards and backwards in turn, so that a change travels any distance either way in one round. */
static void settle(Waits *waits, uint32_t first, uint32_t last) {
    waits->reports = false;
    for (Sweep now = {first, last}, back; now.low <= now.high;) {
        back = (Sweep){NOWHERE, 0};
        for (uint32_t rank = now.low; rank <= now.high || rank <= back.high; rank++)
            if (waits->entrances.items[rank].is_stale)
                refresh(waits, rank, last, &back);
        now = (Sweep){NOWHERE, 0};
        for (uint32_t rank = back.high + 1; rank > back.low || rank > now.low;)
            if (waits->entrances.items[--rank].is_stale)
                refresh(waits, rank, last, &now);
    }
}

/* No edge leads back to these blocks, so their memory serves those that follow. */
static void conclude(Waits *waits, uint32_t first, uint32_t last) {
    waits->reports = true;
    for (uint32_t rank = first; rank <= last; rank++) {
        if (waits->entrances.items[rank].has_fault)
            run_block(waits, rank);
        *ARRAY_ADD(waits->checker->job, &waits->spares) = waits->entrances.items[rank].flight;
    }
}

static void prepare_entrances(Waits *waits) {
    const Routine *routine = &waits->checker->routine;
    ARRAY_ZERO(waits->checker->job, &waits->entrances, routine->order.count);
    for (uint32_t rank = 0; rank < routine->order.count; rank++) {
        const uint32_t *successors = routine->blocks.items[routine->order.items[rank]].successors;
        waits->entrances.items[rank].is_stale = true;
        for (int edge = FALLS; edge <= TAKEN; edge++)
            if (successors[edge] != NOWHERE && routine->blocks.items[successors[edge]].rank < rank)
                waits->entrances.items[routine->blocks.items[successors[edge]].rank].loop_end = rank;
    }
}

void check_waits(Checker *checker) {
    Waits *waits = checker->waits = checker->waits ? checker->waits : NEW(checker->job, Waits, 1);
    const Rulebook *rules = &checker->rules;
    waits->checker = checker;
    (void)ARRAY_ROOM(checker->job, &waits->now.holds, 1);
    for (unsigned i = 0; i < rules->queue_count; i++)
        waits->oldest[i] = rules->queues[i]->flags & QUEUE_IN_ORDER ? rules->waits[rules->queues[i]->counter]->most : 0;
    waits->work_left = MAX_FLIGHT_WORK;
    waits->follows_convention = follows_convention(waits);
    find_conditions(checker->job, &checker->routine, &waits->conditions);
    prepare_entrances(waits);
    enter_routine(waits);
    /* One block at a time, or one knot of loops. */
    for (uint32_t first = 0, last = 0, rank = 0; rank < waits->entrances.count; rank++) {
        last = waits->entrances.items[rank].loop_end > last ? waits->entrances.items[rank].loop_end : last;
        if (rank < last)
            continue;
        settle(waits, first, rank);
        conclude(waits, first, rank);
        first = rank + 1;
    }
}
