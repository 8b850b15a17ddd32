/* Sets of features. The generator and the core share these. */
#ifndef GFXMC_CORE_FEATURE_SET_H
#define GFXMC_CORE_FEATURE_SET_H

#include <stdbool.h>
#include <stdint.h>

enum { FEATURE_WORDS = 3, MAX_CONDITIONS = 256 };

/* Features that must be there, and features that must not. */
typedef struct Condition {
    uint64_t needed[FEATURE_WORDS], barred[FEATURE_WORDS];
} Condition;

static inline bool set_has(const uint64_t *set, unsigned member) {
    return set[member / 64] >> member % 64 & 1;
}

static inline void set_put(uint64_t *set, unsigned member, bool present) {
    set[member / 64] = (set[member / 64] & ~(1ULL << member % 64)) | (uint64_t)present << member % 64;
}

static inline bool features_meet(const uint64_t *features, const Condition *condition) {
    uint64_t wrong = 0;
    for (int i = 0; i < FEATURE_WORDS; i++)
        wrong |= (condition->needed[i] & ~features[i]) | (condition->barred[i] & features[i]);
    return !wrong;
}

#endif
