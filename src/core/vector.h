/* Looking at sixteen characters at once, with vector instructions wherever the compiler has them. */
#ifndef GFXMC_CORE_VECTOR_H
#define GFXMC_CORE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/hints.h"

typedef uint8_t Vector __attribute__((vector_size(16)));
typedef signed char Matches __attribute__((vector_size(16)));

static inline Vector vector_at(const char *at) {
    Vector vector;
    memcpy(&vector, at, sizeof vector);
    return vector;
}

static inline uint64_t eight_bytes(const char *at) {
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* 64 bytes, of which the first `size` are ones. */
static inline const char *mask_for_text(size_t size) {
    static const int64_t ones_then_zeros[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return (const char *)ones_then_zeros + (64 - size);
}

/* The vector at `index` of a text of at most 64 bytes, with zeros past the text's end. */
static inline Vector part_of_text(const char *text, size_t size, size_t index) {
    return vector_at(text + index * sizeof(Vector)) & vector_at(mask_for_text(size) + index * sizeof(Vector));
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

/* `bits` is not 0. */
static inline size_t first_match(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

static inline bool is_zero(Vector vector) {
    return match_bits(vector == 0) == 0xffff;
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
            (at) += first_match(~passed);                     \
            break;                                            \
        }                                                     \
    }

#endif
