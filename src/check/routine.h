/* A kernel or function, decoded, with its control-flow graph. */
#ifndef GFXMC_CHECK_ROUTINE_H
#define GFXMC_CHECK_ROUTINE_H

#include "container/kernels.h"
#include "gfxmc/binary.h"
#include "hazard/step.h"
#include "support/each.h"

#define NOWHERE UINT32_MAX

/* Where a routine lies. It runs up to the next one, whatever its symbol's size says. */
typedef struct Extent {
    const char *name;
    const Kernel *kernel; /* or NULL */
    uint32_t section;
    uint64_t start, end;   /* in the section */
    uint64_t size;         /* that its symbol declares, or 0 */
    const bool *relocated; /* by word of the section: the linker has yet to fill it in. May be NULL */
    bool is_named;         /* it is a kernel or function, and not just the start of a section */
    bool may_run_on;       /* into the function after it */
} Extent;

typedef ARRAY(Extent) Extents;

/* The routines whose names match the shell pattern, or all if it is NULL; by section, then address. */
Extents find_extents(Job *job, const CodeObject *object, const char *pattern);

gfxmc_code code_of_extent(const CodeObject *object, const Extent *extent);

/* What a step is to the control flow. */
typedef struct Site {
    uint32_t offset;
    uint8_t flow; /* gfxmc_flow */
    bool has_target, starts_block;
    uint8_t arrivals; /* of direct branches, counted up to 2 */
    uint32_t arrival; /* the step of one of them */
    uint32_t block;
    int64_t target; /* an offset, which may lie outside the routine */
} Site;

enum { FALLS, TAKEN };

typedef struct BasicBlock {
    uint32_t first, end;                           /* steps */
    uint32_t successors[2];                        /* by FALLS and TAKEN, or NOWHERE */
    uint32_t first_predecessor, predecessor_count; /* in Routine.predecessors */
    uint32_t rank;                                 /* in Routine.order, or NOWHERE if nothing leads here */
    bool is_certain;                               /* it is reached from the entry, and not by a guess */
} BasicBlock;

/* Starts zeroed. Reading another routine into it uses its memory again. */
typedef struct Routine {
    gfxmc_code code;
    const bool *relocated; /* by word, or NULL */
    ARRAY(Step) steps;
    ARRAY(Site) sites; /* by step */
    ARRAY(Access) accesses;
    ARRAY(BasicBlock) blocks;
    ARRAY(uint32_t) predecessors;
    ARRAY(uint32_t) order; /* the blocks that may run, each before its successors but for loops */
    ARRAY(uint32_t) stack;
    bool sets_vgpr_msb;
} Routine;

/* Only the extent's `size`, `is_named` and `relocated` count, so it may be all zero. */
void read_routine(Job *job, Routine *routine, const gfxmc_code *code, const Extent *extent);

/* The step that holds the byte at `offset`, or NOWHERE. */
uint32_t step_at(const Routine *routine, int64_t offset);

/* False for a word that is no instruction. */
bool decode_step(const Routine *routine, uint32_t step, gfxmc_instruction *out);

/* Returns `out`. */
char *print_step(const Routine *routine, uint32_t step, char out[GFXMC_MAX_TEXT]);

/* Where a jump or call through a register goes, if the code before it builds the address from the PC. */
bool follow_long_branch(const Routine *routine, uint32_t step, int64_t *target);

static inline bool is_relocated(const Routine *routine, size_t offset) {
    return routine->relocated && routine->relocated[offset / 4];
}

static inline const Site *last_site(const Routine *routine, const BasicBlock *block) {
    return &routine->sites.items[block->end - 1];
}

/* Sets an ARRAY's count, and zeroes its items. */
#define ARRAY_ZERO(job, array, size)                                                               \
    ((array)->count = 0, memset(ARRAY_ROOM(job, array, size), 0, (size) * sizeof *(array)->items), \
     (array)->count = (size))

#endif
