/* A generated array whose equal entries are stored once. Entries are the text of their C initialisers. */
#ifndef GFXMC_GEN_POOL_H
#define GFXMC_GEN_POOL_H

#include "gen/source.h"

typedef struct PoolEntry {
    const char *text;
    unsigned offset;
} PoolEntry;

typedef struct Pool {
    const char *declaration; /* such as "Operand isa_operands[]" */
    LIST(PoolEntry) entries;
    unsigned *slots, size;
} Pool;

/* The offset of `text`, which initialises `elements` consecutive elements. Offsets fit in 16 bits. */
unsigned pool_add(Pool *pool, const char *text, unsigned elements);

void emit_pool(const Pool *pool);

#endif
