/* A hash table with strings for keys. It starts zeroed, and keeps its entries in the order of their arrival. */
#ifndef GFXMC_SUPPORT_TABLE_H
#define GFXMC_SUPPORT_TABLE_H

#include "support/array.h"

typedef struct TableEntry {
    const char *key; /* not copied; it may be pointed at a copy later */
    size_t size;
    union {
        void *value;
        uint64_t number;
    };
} TableEntry;

typedef struct TableSlot {
    uint32_t hash, entry; /* entries count from 1 here, so that 0 marks a free slot */
} TableSlot;

typedef struct Table {
    ARRAY(TableEntry) entries;
    TableSlot *slots;
    size_t slot_count;
} Table;

/* The key's entry, or NULL. An entry's address holds until the next one is added. */
TableEntry *table_find(const Table *table, const char *key, size_t size);

/* The key's entry, which is added with a zero value if it was not there. */
TableEntry *table_enter(Job *job, Table *table, const char *key, size_t size);

/* Makes room for `count` entries in all, to save growing step by step. */
void table_reserve(Job *job, Table *table, size_t count);

#endif
