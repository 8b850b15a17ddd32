/* An instruction as the rules see it: its groups, and the registers that it reads and writes. */
#ifndef GFXMC_HAZARD_STEP_H
#define GFXMC_HAZARD_STEP_H

#include "hazard/tables.h"

/* Registers are numbered as the places of isa/groups.isa say. */
typedef struct Access {
    uint16_t first;
    uint8_t count, role;
    uint8_t flags; /* GFXMC_READ, GFXMC_WRITE, GFXMC_LOW_HALF and GFXMC_HIGH_HALF */
} Access;

enum { HALVES = GFXMC_LOW_HALF | GFXMC_HIGH_HALF };

typedef struct Step {
    Groups groups;
    const Access *accesses;
    uint64_t read, written; /* a bit for each register, modulo 64: enough to tell that most steps share none */
    uint16_t profile, operation;
    uint16_t immediate;
    uint16_t places_read, places_written;
    uint8_t access_count;
    uint8_t wait_states; /* that it takes */
} Step;

#define EACH_ACCESS(access, step) \
    for (const Access *(access) = (step)->accesses; (access) < (step)->accesses + (step)->access_count; (access)++)

/* `room` must last as long as the step. `vgpr_msb` is the operand of the s_set_vgpr_msb in force, or 0. */
Step describe_step(const gfxmc_target *target, const gfxmc_instruction *instruction, unsigned vgpr_msb,
                   Access room[GFXMC_MAX_OPERANDS]);

enum { NO_WAIT = UINT16_MAX };

/* The count that the step waits for, or NO_WAIT. */
unsigned wait_count(const Step *step, unsigned counter);

static inline bool in_group(const Step *step, InstructionGroup group) {
    return set_has(step->groups.half, group);
}

/* From 0 for a matrix instruction of 2 passes, or any other instruction, to 3 for one of 16. */
static inline unsigned pass_rank(const Step *step) {
    return in_group(step, GROUP_PASSES_16) ? 3 : in_group(step, GROUP_PASSES_8) ? 2 : in_group(step, GROUP_PASSES_4);
}

static inline bool passes_test(const GroupTest *test, Groups groups) {
    return !bits_any(bits_or(bits_without(test->all, groups), bits_and(test->none, groups))) &&
           (!bits_any(test->any) || bits_any(bits_and(test->any, groups)));
}

static inline bool is_empty_test(const GroupTest *test) {
    return !bits_any(bits_or(bits_or(test->all, test->any), test->none));
}

/* For `until` and `past`, which nothing meets if they are empty. */
static inline bool meets_test(const GroupTest *test, Groups groups) {
    return !is_empty_test(test) && passes_test(test, groups);
}

static inline bool selects(const Selector *selector, const Access *access) {
    return selector->modes & access->flags && selector->places & isa_places[access->first] &&
           selector->roles >> access->role & 1;
}

static inline bool accesses_overlap(const Access *a, const Access *b) {
    return a->first < b->first + b->count && b->first < a->first + a->count;
}

static inline bool is_one_of(const gfxmc_target *target, uint64_t processors) {
    return processors >> target->internal.index & 1;
}

#endif
