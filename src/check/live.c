/* A register is live where some path reads it before writing it. */
#include "check/routine.h"
#include "check/views.h"
#include "support/limits.h"

enum { SET_WORDS = REGISTER_COUNT / 64 };

typedef struct RegisterSet {
    uint64_t words[SET_WORDS];
} RegisterSet;

typedef struct Liveness {
    Routine routine;
    ARRAY(RegisterSet) entrances; /* by block */
    ARRAY(bool) is_stale;         /* by block */
    ARRAY(uint32_t) pending;
    ARRAY(LiveCount) counts;
} Liveness;

/* Of the scalar registers, only those that a kernel pays for count: the numbered ones and vcc. */
static int file_of(unsigned number) {
    return number >= REGISTER_AGPR      ? GFXMC_AGPR
           : number >= REGISTER_VGPR    ? GFXMC_VGPR
           : number <= REGISTER_VCC + 1 ? GFXMC_SGPR
                                        : -1;
}

static void set_live(RegisterSet *set, LiveCount *count, const Access *access, bool is_live) {
    for (unsigned number = access->first; number < access->first + access->count; number++) {
        int file = file_of(number);
        if (file >= 0 && set_has(set->words, number) != is_live) {
            set_put(set->words, number, is_live);
            count->of[file] = (uint16_t)(count->of[file] + (is_live ? 1 : -1));
        }
    }
}

/* Works backwards from the successors, and leaves the counts of the block's instructions. */
static RegisterSet run_block(Liveness *liveness, const BasicBlock *block) {
    const Routine *routine = &liveness->routine;
    RegisterSet set = {0};
    LiveCount count = {0};
    for (unsigned word = 0; word < SET_WORDS; word++) {
        for (int edge = 0; edge < 2; edge++)
            if (block->successors[edge] != NOWHERE)
                set.words[word] |= liveness->entrances.items[block->successors[edge]].words[word];
        if (set.words[word])
            count.of[file_of(word * 64)] += (uint16_t)__builtin_popcountll(set.words[word]);
    }
    for (uint32_t i = block->end; i-- > block->first;) {
        const Step *step = &routine->steps.items[i];
        EACH_ACCESS (access, step)
            if (access->flags & GFXMC_WRITE && !(access->flags & HALVES))
                set_live(&set, &count, access, false);
        EACH_ACCESS (access, step)
            if (access->flags & GFXMC_READ)
                set_live(&set, &count, access, true);
        liveness->counts.items[routine->sites.items[i].offset / 4] = count;
    }
    return set;
}

static void mark_stale(Job *job, Liveness *liveness, uint32_t block) {
    if (!liveness->is_stale.items[block])
        *ARRAY_ADD(job, &liveness->pending) = block;
    liveness->is_stale.items[block] = true;
}

const LiveCount *count_live(Job *job, Liveness **state, const gfxmc_code *code) {
    Liveness *liveness = *state = *state ? *state : NEW(job, Liveness, 1);
    const Routine *routine = &liveness->routine;
    if (code->size > MAX_ROUTINE)
        job_fail(job, NULL, "a function is too large to count its live registers: the limit is %d MiB",
                 MAX_ROUTINE >> 20);
    ARRAY_ZERO(job, &liveness->counts, code->size / 4 + 1);
    if (!code->size)
        return liveness->counts.items;
    read_routine(job, &liveness->routine, code, &(Extent){0});
    ARRAY_ZERO(job, &liveness->entrances, routine->blocks.count);
    ARRAY_ZERO(job, &liveness->is_stale, routine->blocks.count);
    for (uint32_t i = 0; i < routine->blocks.count; i++)
        mark_stale(job, liveness, i);
    while (liveness->pending.count) {
        uint32_t index = liveness->pending.items[--liveness->pending.count];
        const BasicBlock *block = &routine->blocks.items[index];
        liveness->is_stale.items[index] = false;
        RegisterSet set = run_block(liveness, block);
        if (memcmp(&set, &liveness->entrances.items[index], sizeof set) == 0)
            continue;
        liveness->entrances.items[index] = set;
        for (uint32_t i = 0; i < block->predecessor_count; i++)
            mark_stale(job, liveness, routine->predecessors.items[block->first_predecessor + i]);
    }
    return liveness->counts.items;
}
