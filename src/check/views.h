/* What the checker's analysis can show people: live registers, and the control-flow graph. */
#ifndef GFXMC_CHECK_VIEWS_H
#define GFXMC_CHECK_VIEWS_H

#include "container/kernels.h"
#include "gfxmc/binary.h"
#include "support/parallel.h"

typedef struct LiveCount {
    uint16_t of[3]; /* by gfxmc_operand_kind */
} LiveCount;

/* By word of the code: the registers that are live before the instruction that starts there. `*state` begins as NULL,
 * and holds the result until the next call. */
struct Liveness;
const LiveCount *count_live(Job *job, struct Liveness **state, const gfxmc_code *code);

/* One Graphviz graph for each routine that matches the pattern, which may be NULL. */
void write_graphs(Job *job, const CodeObject *object, const char *pattern, Output *out);

#endif
