#include "gen/pool.h"

#include <string.h>

#include "gen/output.h"

enum { SLOT_COUNT = 1 << 17 };

unsigned pool_add(Pool *pool, const char *text, unsigned elements) {
    if (!pool->slots)
        pool->slots = allocate(SLOT_COUNT * sizeof *pool->slots);
    unsigned slot = hash_text(text) % SLOT_COUNT;
    for (; pool->slots[slot]; slot = (slot + 1) % SLOT_COUNT) {
        const PoolEntry *entry = &pool->entries.items[pool->slots[slot] - 1];
        if (same(entry->text, text))
            return entry->offset;
    }
    if (pool->size + elements > UINT16_MAX)
        fail(NULL, "%s has outgrown its 16-bit offsets", pool->declaration);
    *LIST_ADD(pool->entries) = (PoolEntry){memcpy(allocate(strlen(text)), text, strlen(text)), pool->size};
    pool->slots[slot] = (unsigned)pool->entries.count;
    pool->size += elements;
    return pool->size - elements;
}

void emit_pool(const Pool *pool) {
    emit("const %s = {\n", pool->declaration);
    for (int i = 0; i < pool->entries.count; i++)
        emit("%s,\n", pool->entries.items[i].text);
    emit("};\n");
}
