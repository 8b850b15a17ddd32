/* The lists of candidate forms, and the decoder's buckets, which point to them. Both are packed tightly. */
#ifndef GFXMC_GEN_CANDIDATES_H
#define GFXMC_GEN_CANDIDATES_H

#include "gen/forms.h"

enum { MAX_CANDIDATES = 256 };

typedef struct Candidates {
    const Form *forms[MAX_CANDIDATES];
    int count;
} Candidates;

/* The first words that have `value` in the `known` bits. */
typedef struct Words {
    uint32_t value, known;
} Words;

typedef struct Bucket {
    Words words;
    uint16_t list;
} Bucket;

bool may_be(const Form *form, Words words);

/* The offset of the list in isa_candidates, where a 0 ends it. The empty list is at 0. */
uint16_t add_candidates(const Candidates *list);

/* The offset of the 0 that ends the list before this one. */
uint16_t end_before(uint16_t list);

Bucket make_bucket(Words words, const Candidates *list);

/* The offset of these buckets in isa_buckets. */
unsigned add_buckets(const Bucket *buckets, unsigned count);

void emit_candidates(void);

#endif
