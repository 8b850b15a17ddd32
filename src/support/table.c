#include "support/table.h"

static inline uint64_t mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Loads overlap instead of looping over a tail, and none reaches outside the key. */
static inline uint32_t hash_of(const char *key, size_t size) {
    uint64_t first = 0, last = 0, state = size;
    if (size >= 8) {
        for (; size > 16; key += 8, size -= 8)
            state = mix(load_little(key, 8), state);
        first = load_little(key, 8), last = load_little(key + size - 8, 8);
    } else if (size >= 4) {
        first = load_little(key, 4), last = load_little(key + size - 4, 4);
    } else if (size) {
        first = load_little(key, 1) | load_little(key + size / 2, 1) << 8, last = load_little(key + size - 1, 1);
    }
    return (uint32_t)mix(mix(first, last), state);
}

/* The key's slot, or the free one where it belongs. */
static inline TableSlot *probe(const Table *table, const char *key, size_t size, uint32_t hash) {
    for (size_t at = hash;; at++) {
        TableSlot *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->entry)
            return slot;
        const TableEntry *entry = &table->entries.items[slot->entry - 1];
        if (slot->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0)
            return slot;
    }
}

TableEntry *table_find(const Table *table, const char *key, size_t size) {
    if (!table->entries.count)
        return NULL;
    const TableSlot *slot = probe(table, key, size, hash_of(key, size));
    return slot->entry ? &table->entries.items[slot->entry - 1] : NULL;
}

void table_reserve(Job *job, Table *table, size_t count) {
    if (count <= table->slot_count / 2)
        return;
    if (count > UINT32_MAX / 4)
        job_abandon(job, GFXMC_NO_MEMORY);
    size_t slot_count = 32;
    while (slot_count / 2 < count)
        slot_count *= 2;
    TableSlot *slots = memset(job_resize(job, NULL, slot_count * sizeof *slots), 0, slot_count * sizeof *slots);
    for (size_t i = 0; i < table->slot_count; i++) {
        if (!table->slots[i].entry)
            continue;
        size_t at = table->slots[i].hash & (slot_count - 1);
        while (slots[at].entry)
            at = (at + 1) & (slot_count - 1);
        slots[at] = table->slots[i];
    }
    job_free(job, table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    (void)ARRAY_ROOM(job, &table->entries, count - table->entries.count);
}

TableEntry *table_enter(Job *job, Table *table, const char *key, size_t size) {
    if (table->entries.count >= table->slot_count / 2)
        table_reserve(job, table, table->entries.count + 1);
    uint32_t hash = hash_of(key, size);
    TableSlot *slot = probe(table, key, size, hash);
    if (!slot->entry) {
        *ARRAY_ADD(job, &table->entries) = (TableEntry){.key = key, .size = size};
        *slot = (TableSlot){hash, (uint32_t)table->entries.count};
    }
    return &table->entries.items[slot->entry - 1];
}
