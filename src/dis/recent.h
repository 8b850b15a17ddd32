/* The text of recent instructions. About half of all instructions repeat one of them bit for bit, and copying is far
 * cheaper than decoding and printing. `bits` are always the 8 bytes at an instruction, whatever its size. */
#ifndef GFXMC_DIS_RECENT_H
#define GFXMC_DIS_RECENT_H

#include <stdint.h>
#include <string.h>

enum { RECENT_BITS = 11, RECENT_TEXT = 64 };

typedef struct RecentKey {
    uint64_t bits;
    uint8_t size, length; /* of the instruction, 0 for an empty place; and of its text */
} RecentKey;

typedef struct RecentTexts {
    RecentKey keys[1 << RECENT_BITS];
    char texts[1 << RECENT_BITS][RECENT_TEXT];
} RecentTexts;

/* Before the first use, and whenever the same bits would be printed differently. */
static inline void forget_recent(RecentTexts *recent) {
    memset(recent->keys, 0, sizeof recent->keys);
}

/* Most encodings of two words begin with two set bits. A wrong guess only makes a miss likelier. */
static inline size_t recent_place(uint64_t bits) {
    uint64_t second_word = -(bits >> 31 & bits >> 30 & 1);
    return (bits & (second_word | UINT32_MAX)) * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS);
}

/* If the instruction is known, copies RECENT_TEXT bytes to `out` and gives its key; otherwise NULL. */
static inline const RecentKey *recall_text(const RecentTexts *recent, uint64_t bits, char *out) {
    const RecentKey *key = &recent->keys[recent_place(bits)];
    if (((key->bits ^ bits) << (8 * key->size & 32)) | !key->size)
        return NULL;
    memcpy(out, recent->texts[key - recent->keys], RECENT_TEXT);
    return key;
}

/* Keeps a text that depends on nothing but the bits, if both are short enough. RECENT_TEXT bytes are read. */
static inline void remember_text(RecentTexts *recent, uint64_t bits, size_t size, const char *text, size_t length) {
    size_t place = recent_place(bits);
    recent->keys[place] = (RecentKey){bits, (uint8_t)(size <= 8 && length <= RECENT_TEXT ? size : 0), (uint8_t)length};
    memcpy(recent->texts[place], text, RECENT_TEXT);
}

#endif
