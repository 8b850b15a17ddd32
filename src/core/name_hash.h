/* Hashing and comparing names. The text is padded, so a usual name takes no loop and no branch on its length. The
 * generator, the core and the assembler share this. */
#ifndef GFXMC_CORE_NAME_HASH_H
#define GFXMC_CORE_NAME_HASH_H

#include "core/vector.h"

/* This many bytes can be read past the end of a name. */
enum { NAME_BLOCK = 2 * sizeof(Vector) };

static inline uint64_t hash_pair(uint64_t a, uint64_t b, uint64_t seed) {
    __uint128_t product = (__uint128_t)(a ^ seed) * (b ^ 0xd6e8feb86659fd93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_vector(Vector bytes, uint64_t seed) {
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    return hash_pair(halves[0], halves[1], seed);
}

static inline uint64_t hash_name(const char *name, size_t size) {
    uint64_t seed = 0x9e3779b97f4a7c15;
    for (; size > NAME_BLOCK; name += 16, size -= 16)
        seed = hash_pair(eight_bytes(name), eight_bytes(name + 8), seed);
    const char *mask = mask_for_text(size);
    uint64_t parts[4];
    for (size_t i = 0; i < 4; i++)
        parts[i] = eight_bytes(name + 8 * i) & eight_bytes(mask + 8 * i);
    return hash_pair(parts[0], parts[1], seed) + hash_pair(parts[2], parts[3], 0xa0761d6478bd642f);
}

static inline bool same_name(const char *a, const char *b, size_t size) {
    if (size > NAME_BLOCK)
        return memcmp(a, b, size) == 0;
    return is_zero((part_of_text(a, size, 0) ^ part_of_text(b, size, 0)) |
                   (part_of_text(a, size, 1) ^ part_of_text(b, size, 1)));
}

/* A name of up to 16 bytes, filled up with zeros. Comparing two numbers is cheaper than going through vectors. */
typedef struct ShortName {
    uint64_t head, tail;
} ShortName;

static inline ShortName short_name(const char *name, size_t size) {
    const char *mask = mask_for_text(size);
    return (ShortName){eight_bytes(name) & eight_bytes(mask), eight_bytes(name + 8) & eight_bytes(mask + 8)};
}

static inline uint64_t hash_short_name(ShortName name) {
    return (name.head + name.tail * 0x10001001) * 0x9e3779b97f4a7c15;
}

/* A perfect hash: the name's bucket holds a seed, which sends each of its names to a slot of its own. */
static inline unsigned name_bucket(uint64_t hash, unsigned bucket_count) {
    return (unsigned)((hash >> 32) * bucket_count >> 32);
}

static inline unsigned name_slot(uint64_t hash, unsigned seed, unsigned slot_count) {
    return (unsigned)((hash * seed >> 32) * slot_count >> 32);
}

#endif
