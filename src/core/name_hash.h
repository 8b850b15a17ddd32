/* The perfect hash of mnemonics and other words, without a loop or a branch. The generator and the core share it. */
#ifndef GFXMC_CORE_NAME_HASH_H
#define GFXMC_CORE_NAME_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { SAMPLED_BYTES = 32 };

/* Four runs of eight bytes, which cover a name of up to SAMPLED_BYTES. */
typedef struct NameSample {
    uint64_t runs[4];
} NameSample;

/* Reads eight bytes even from a shorter name, which is not empty. */
static inline NameSample sample_name(const char *name, size_t size) {
    size_t last = size > 8 ? size - 8 : 0, step = (last + 2) / 3;
    uint64_t mask = size < 8 ? (1ULL << 8 * size) - 1 : UINT64_MAX;
    size_t offsets[4] = {0, step, last - step, last};
    NameSample sample;
    for (int i = 0; i < 4; i++) {
        memcpy(&sample.runs[i], name + offsets[i], 8);
        sample.runs[i] &= mask;
    }
    return sample;
}

static inline uint64_t hash_name(NameSample sample, size_t size) {
    uint64_t sum = (sample.runs[0] + size) * 0x9e3779b97f4a7c15 + sample.runs[1] * 0xc2b2ae3d27d4eb4f +
                   sample.runs[2] * 0x165667b19e3779f9 + sample.runs[3] * 0xd6e8feb86659fd93;
    uint64_t high = (sample.runs[1] >> 32 ^ sample.runs[2] >> 29 ^ sample.runs[3] >> 35) * 0xff51afd7ed558ccd;
    return sum + high;
}

static inline unsigned name_bucket(uint64_t hash, unsigned bucket_count) {
    return (unsigned)((hash >> 32) * bucket_count >> 32);
}

static inline unsigned name_slot(uint64_t hash, unsigned seed, unsigned slot_count) {
    return (unsigned)(((hash ^ hash >> 32) * (2ULL * seed + 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15 >> 32) *
                          slot_count >>
                      32);
}

#endif
