/* A table in which every name has a slot of its own, found in two loads. */
#ifndef GFXMC_GEN_PERFECT_HASH_H
#define GFXMC_GEN_PERFECT_HASH_H

#include "gen/source.h"

typedef struct HashEntry {
    const char *name;
    const char *rest; /* initialises the members after the name */
} HashEntry;
typedef LIST(HashEntry) HashEntries;

/* Emits `Type isa_NAMEs[NAME_SLOTS]` and `isa_NAME_seeds[NAME_SEEDS]`, as core/name_hash.h reads them. */
void emit_perfect_hash(const char *type, const char *name, const HashEntries *entries);

/* The same for hash_short_name. Each entry holds the characters of its name, and not a Text. */
void emit_short_name_hash(const char *type, const char *name, const HashEntries *entries);

#endif
