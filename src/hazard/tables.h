/* The tables that the generator makes from isa/groups.isa, isa/counters.isa and isa/hazards.isa. */
#ifndef GFXMC_HAZARD_TABLES_H
#define GFXMC_HAZARD_TABLES_H

#include "core/isa.h"

/* A set of InstructionGroup values: the groups that an instruction belongs to. */
typedef Bits Groups;

/* What the description says about an instruction; Effects.profile indexes these. */
typedef struct Profile {
    Groups groups;
    uint16_t waits[COUNTER_COUNT]; /* the bits of its immediate that hold a count for each counter */
} Profile;

/* An instruction fits if it is in all of `all`, none of `none`, and one of `any` unless that is empty. */
typedef struct GroupTest {
    Groups all, any, none;
} GroupTest;

/* Picks some of an instruction's registers. With no `modes` it asks for none. */
typedef struct Selector {
    uint64_t roles;
    uint16_t places;
    uint8_t modes; /* GFXMC_READ and GFXMC_WRITE */
} Selector;

enum { ROLE_IMPLICIT = ROLE_COUNT };

typedef struct Party {
    GroupTest test;
    Selector selector;
} Party;

/* The bare words of a hazard's row. */
enum {
    HAZARD_APART = 1 << 0,           /* the two selections need not overlap */
    HAZARD_EXACTLY = 1 << 1,         /* they are the very same registers */
    HAZARD_PARTLY = 1 << 2,          /* they overlap, and are not the same */
    HAZARD_SAME_OPERATION = 1 << 3,  /* the instructions do the same thing */
    HAZARD_OTHER_OPERATION = 1 << 4, /* they do not */
    HAZARD_IN_VALU = 1 << 5,         /* the distance is in vector ALU instructions, not in wait states */
    HAZARD_REPLAY = 1 << 6,          /* only where a page fault may replay instructions */
    HAZARD_HABIT = 1 << 7,           /* compilers keep to it, but the manual does not ask for it */
    HAZARD_AFTER_VALU_READ = 1 << 8  /* only if the vector ALU has read the register before the first instruction */
};

/* A distance that never suffices: only `until` ends the hazard. */
enum { ENDLESS = 255 };

typedef struct HazardRow {
    Party first, second;
    GroupTest until; /* an instruction between the two that resolves it; all empty for none */
    GroupTest past;  /* one that must lie between them for it to arise; likewise */
    uint64_t processors;
    Text fix; /* 0 for no-ops */
    uint16_t condition, flags;
    uint8_t hazard;
    uint8_t distances[4]; /* by the passes of the first instruction: 2 or none, 4, 8 and 16 */
} HazardRow;

/* How a counter is waited for on some processors: by `field(N)` after the mnemonic, or else by a plain number. */
typedef struct WaitSyntax {
    uint64_t processors;
    Text mnemonic, field;
    uint8_t counter, most;
} WaitSyntax;

/* The bare words of a queue's row. */
enum {
    QUEUE_IN_ORDER = 1 << 0,   /* its members finish in the order of their issue */
    QUEUE_AT_ENTRY = 1 << 1,   /* a caller may leave members in flight */
    QUEUE_REPLAY = 1 << 2,     /* only where a page fault may replay instructions */
    QUEUE_OVERWRITES = 1 << 3, /* a member may write the registers that an earlier one still holds */
    QUEUE_STALLS = 1 << 4      /* a member is done once the counter would be full without it */
};

/* Instructions that hold on to registers until a counter says that they are done. */
typedef struct Queue {
    Party member;
    GroupTest until; /* an instruction that releases every member */
    GroupTest habit; /* members that compilers wait for, although it may not be needed */
    uint64_t processors;
    uint32_t counters; /* the set of those that release it */
    uint8_t counter;   /* the one to suggest */
    uint8_t flags;
} Queue;

extern const Profile isa_profiles[];
extern const uint16_t isa_places[REGISTER_COUNT]; /* the set of places that each register is in */
extern const Vocable isa_hazards[HAZARD_COUNT];
extern const HazardRow isa_hazard_rows[HAZARD_ROW_COUNT];
extern const WaitSyntax isa_wait_syntaxes[WAIT_SYNTAX_COUNT];
extern const Queue isa_queues[QUEUE_COUNT];

#endif
