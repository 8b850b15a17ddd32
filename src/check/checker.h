/* Checking one routine after another. */
#ifndef GFXMC_CHECK_CHECKER_H
#define GFXMC_CHECK_CHECKER_H

#include "check/routine.h"
#include "gfxmc/check.h"
#include "hazard/hazard.h"
#include "support/table.h"

/* The hazards of isa/hazards.isa follow these. */
typedef enum RuleId {
    CHECK_MISSING_WAIT,
    CHECK_REGISTER_RANGE,
    CHECK_SPARE_REGISTER,
    CHECK_COMPILER_HABIT,
    CHECK_METADATA,
    CHECK_RUNS_OFF_END,
    CHECK_BRANCH_TARGET,
    CHECK_INVALID_INSTRUCTION,
    CHECK_FIRST_HAZARD,
    CHECK_COUNT = CHECK_FIRST_HAZARD + HAZARD_COUNT
} RuleId;

/* Each text is an offset into Checker.text; 0 is the empty one. */
typedef struct Fault {
    uint32_t step;  /* or NOWHERE, for the descriptor */
    uint32_t cause; /* the step that the note is at, or NOWHERE */
    uint32_t rule;
    size_t message, note, fix;
    bool is_habit; /* a compiler would avoid it, but the hardware may not need that */
} Fault;

/* A set of the rulebook's hazard rows. */
typedef Bits Rows;

/* What the rules make of all steps that have the same groups and places. */
typedef struct Kind {
    Rows as_first, as_second, resolves, wakes;
    uint16_t joins, drains; /* sets of the rulebook's queues */
} Kind;

/* The rows and queues that hold for one target. */
typedef struct Rulebook {
    gfxmc_target target;
    const HazardRow *rows[MAX_HAZARD_ROWS];
    const Queue *queues[MAX_QUEUES];
    unsigned row_count, queue_count;
    Rows sharing;                      /* those in which one party writes a register of the other */
    Rows dormant;                      /* those with a `past` */
    Rows open[2][FARTHEST_HAZARD + 1]; /* those that matter at a distance: in wait states, and in vector instructions */
    const WaitSyntax *waits[COUNTER_COUNT];
    Table kinds;
} Rulebook;

/* Set `job` and `object`, and zero the rest. */
typedef struct Checker {
    Job *job;
    const CodeObject *object;
    const Extent *extent;
    Routine routine;
    Rulebook rules;
    ARRAY(const Kind *) kinds; /* by step */
    ARRAY(Fault) faults;
    Buffer text;
    struct Waits *waits;
    struct Spacing *spacing;
} Checker;

/* Reads the routine and leaves its faults in `faults`, by step. `metadata` is the kernel's map, or NULL. */
struct msgpack_object;
void check_extent(Checker *checker, const Extent *extent, const struct msgpack_object *metadata);

PRINTF_LIKE(2) size_t add_text(Checker *checker, const char *format, ...);

void add_fault(Checker *checker, Fault fault);

typedef struct RegisterName {
    char text[40];
} RegisterName;

RegisterName name_registers(unsigned first, unsigned count);

void classify_steps(Checker *checker);
void check_waits(Checker *checker);
void check_spacing(Checker *checker);
void check_flow(Checker *checker);
void check_allocation(Checker *checker, const struct msgpack_object *metadata);

#endif
