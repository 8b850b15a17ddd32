/* The perfect hash of mnemonics and other words, without a loop or a branch. The generator and the core share it. */
#ifndef GFXMC_CORE_NAME_HASH_H
#define GFXMC_CORE_NAME_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t eight_bytes(const char *at) {
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Hashes the first 24 and the last 8 bytes. It reads eight even from a shorter name, which is not empty. */
static inline uint64_t hash_name(const char *name, size_t size) {
    size_t last = size > 8 ? size - 8 : 0;
    uint64_t mask = UINT64_MAX >> (64 - 8 * (size - last));
    uint64_t sum = (eight_bytes(name) & mask) * 0x9e3779b97f4a7c15 +
                   (eight_bytes(name + (last < 8 ? last : 8)) & mask) * 0xc2b2ae3d27d4eb4f +
                   (eight_bytes(name + (last < 16 ? last : 16)) & mask) * 0x165667b19e3779f9;
    return (sum ^ sum >> 29) + (__builtin_bswap64(eight_bytes(name + last) & mask) + size) * 0xd6e8feb86659fd93;
}

static inline unsigned name_bucket(uint64_t hash, unsigned bucket_count) {
    return (unsigned)((hash >> 32) * bucket_count >> 32);
}

static inline unsigned name_slot(uint64_t hash, unsigned seed, unsigned slot_count) {
    return (unsigned)(((hash | 1) * (seed * 0x9e3779b97f4a7c16 + 1) >> 32) * slot_count >> 32);
}

#endif
