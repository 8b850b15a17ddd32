/* Looking at sixteen characters at once, with vector instructions wherever the compiler has them. */
#ifndef GFXMC_CORE_VECTOR_H
#define GFXMC_CORE_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t Vector __attribute__((vector_size(16)));
typedef signed char Matches __attribute__((vector_size(16)));

static inline Vector vector_at(const char *at) {
    Vector vector;
    memcpy(&vector, at, sizeof vector);
    return vector;
}

/* One bit for each byte. */
static inline uint64_t match_bits(Matches matches) {
#ifdef __SSE2__
    typedef char Plain __attribute__((vector_size(16)));
    return (unsigned)__builtin_ia32_pmovmskb128((Plain)matches);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    for (unsigned i = 0; i < 2; i++)
        halves[i] = (halves[i] & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

/* The low eight bytes of each, in turn. */
static inline Vector interleave(Vector a, Vector b) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
#else
    return __builtin_shuffle(a, b, (Vector){0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23});
#endif
}

static inline Matches in_range(Vector c, uint8_t first, uint8_t last) {
    return (Matches)(c + (uint8_t)(128 - first)) < (signed char)(last - first - 127);
}

/* Moves `at` over the bytes `c` that pass the test, which the NUL must fail. Each step takes `vectors` vectors: as many
 * as will mostly do, since it is the loop's exit that costs. */
#define ADVANCE_WHILE(at, vectors, test)                      \
    for (;; (at) += sizeof(Vector) * (vectors)) {             \
        uint64_t passed = 0;                                  \
        for (size_t i = 0; i < (vectors); i++) {              \
            Vector c = vector_at((at) + sizeof(Vector) * i);  \
            passed |= match_bits(test) << sizeof(Vector) * i; \
        }                                                     \
        if (passed != UINT64_MAX >> (64 - 16 * (vectors))) {  \
            (at) += __builtin_ctzll(~passed);                 \
            break;                                            \
        }                                                     \
    }

#endif
