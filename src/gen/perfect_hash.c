#include "gen/perfect_hash.h"

#include <string.h>

#include "core/name_hash.h"
#include "gen/output.h"

typedef struct Builder {
    const HashEntries *entries;
    uint64_t *hashes;
    int *owners; /* of each slot: an entry's index plus one */
    unsigned slot_count, seed_count;
} Builder;

static bool try_seed(Builder *builder, const int *members, int count, unsigned seed) {
    for (int i = 0; i < count; i++) {
        int *owner = &builder->owners[name_slot(builder->hashes[members[i]], seed, builder->slot_count)];
        if (*owner) {
            while (i--)
                builder->owners[name_slot(builder->hashes[members[i]], seed, builder->slot_count)] = 0;
            return false;
        }
        *owner = members[i] + 1;
    }
    return true;
}

/* Places the names of one bucket if there are `size` of them. */
static void place_bucket(Builder *builder, unsigned bucket, int size, unsigned *seed) {
    int members[MAX_WORDS], count = 0;
    for (int i = 0; i < builder->entries->count && count < MAX_WORDS; i++)
        if (name_bucket(builder->hashes[i], builder->seed_count) == bucket)
            members[count++] = i;
    while (count == size && !try_seed(builder, members, count, *seed))
        if (++*seed > UINT16_MAX)
            fail(NULL, "no perfect hash for '%s'", builder->entries->items[members[0]].name);
}

static const char *name_in(const char *name, bool entry) {
    return entry ? format("\"%s\"", name) : format("%u", intern_text(name));
}

static void emit_table(const char *type, const char *name, const HashEntries *entries, bool has_short_names) {
    enum { LARGEST_BUCKET = 16 };
    unsigned count = (unsigned)entries->count;
    Builder builder = {.entries = entries, .slot_count = count + count / 32 + 1, .seed_count = count / 3 + 1};
    if (has_short_names) { /* a power of two spares two multiplications */
        builder.slot_count = 2U << (31 - __builtin_clz(builder.slot_count));
        builder.seed_count = builder.slot_count / 4;
    }
    builder.hashes = allocate(count * sizeof(uint64_t));
    builder.owners = allocate(builder.slot_count * sizeof(int));
    for (unsigned i = 0; i < count; i++) {
        size_t size = strlen(entries->items[i].name);
        const char *padded = memcpy(allocate(size + NAME_BLOCK), entries->items[i].name, size);
        builder.hashes[i] = has_short_names ? hash_short_name(short_name(padded, size)) : hash_name(padded, size);
    }
    unsigned *seeds = allocate(builder.seed_count * sizeof *seeds), placed = 0;
    for (int size = LARGEST_BUCKET; size; size--)
        for (unsigned bucket = 0; bucket < builder.seed_count; bucket++)
            place_bucket(&builder, bucket, size, &seeds[bucket]);

    emit_id("enum { %s_SLOTS = %u, %s_SEEDS = %u };\n", constant_name(name), builder.slot_count, constant_name(name),
            builder.seed_count);
    emit("const uint16_t isa_%s_seeds[] = {", name);
    for (unsigned i = 0; i < builder.seed_count; i++)
        emit("%u,", seeds[i]);
    emit("};\nconst %s isa_%ss[] = {\n", type, name);
    for (unsigned slot = 0; slot < builder.slot_count; slot++) {
        const HashEntry *entry = builder.owners[slot] ? &entries->items[builder.owners[slot] - 1] : NULL;
        placed += entry != NULL;
        if (entry)
            emit("{%s,%s},\n", name_in(entry->name, has_short_names), entry->rest);
        else
            emit("{.name=%s},\n", name_in(" ", has_short_names));
    }
    emit("};\n");
    if (placed != count)
        fail(NULL, "more than %d %ss share a hash", LARGEST_BUCKET, name);
}

void emit_perfect_hash(const char *type, const char *name, const HashEntries *entries) {
    emit_table(type, name, entries, false);
}

void emit_short_name_hash(const char *type, const char *name, const HashEntries *entries) {
    emit_table(type, name, entries, true);
}
