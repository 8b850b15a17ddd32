/* The instructions of recent lines. Half of a program's lines or more repeat one of them letter for letter, and
 * comparing is far cheaper than parsing. A line's key is its text up to its end or its first slash, where a comment
 * may begin, in windows that are filled up with zeros. */
#ifndef GFXMC_ASM_RECENT_LINES_H
#define GFXMC_ASM_RECENT_LINES_H

#include "core/name_hash.h"
#include "core/scan.h"
#include "gfxmc/core.h"

enum {
    WINDOW_VECTORS = 4,
    WINDOW_SIZE = WINDOW_VECTORS * sizeof(Vector),
    MOST_WINDOWS = 4,
    RECENT_INDEX_BITS = 13,
    RECENT_STORE_SIZE = 512 << 10,
    LINES_BEFORE_REMEMBERING = 1500 /* a short source would lose more by touching the memory */
};

typedef struct RecentLine {
    gfxmc_instruction instruction;
    uint16_t register_ends[3];
    uint8_t statement_size; /* without any comment */
    bool has_symbols;
    char key[];
} RecentLine;

/* Lines are stored one after another, and all are dropped when the store is full. */
typedef struct RecentLines {
    size_t used;
    size_t forgotten[2]; /* the lines that are stored before this are stale; by `has_symbols` */
    struct {
        uint16_t tag, place; /* a line that is not kept costs no more than a look at its tag */
    } index[1 << RECENT_INDEX_BITS];
    char store[RECENT_STORE_SIZE];
} RecentLines;

typedef struct LineKey {
    size_t size; /* with the character that ends it; 0 if the line cannot be kept */
    uint64_t hash;
} LineKey;

static inline void clear_lines(RecentLines *recent) {
    memset(recent, 0, offsetof(RecentLines, store));
    recent->used = recent->forgotten[false] = recent->forgotten[true] = sizeof(RecentLine); /* place 0 is none */
}

/* For when a symbol changes its value. `recent` may be NULL, here and below. */
static inline void forget_lines_with_symbols(RecentLines *recent) {
    if (recent)
        recent->forgotten[true] = recent->used;
}

/* For when the target or the meaning of a mnemonic changes. */
static inline void forget_lines(RecentLines *recent) {
    if (recent)
        recent->forgotten[false] = recent->forgotten[true] = recent->used;
}

static inline uint64_t find_in_window(const char *window, char one, char other) {
    uint64_t found = 0;
    for (size_t i = 0; i < WINDOW_VECTORS; i++) {
        Vector text = vector_at(window + i * sizeof text);
        found |= match_bits((text == (uint8_t)one) | (text == (uint8_t)other)) << i * sizeof text;
    }
    return found;
}

static inline Vector sum_of_window(const char *window, size_t size) {
    Vector sum = {0};
    for (size_t i = 0; i < WINDOW_VECTORS; i++)
        sum += part_of_text(window, size, i);
    return sum;
}

/* Gives the line if it is kept, and its key in any case. */
static inline const RecentLine *recall_line(const RecentLines *recent, const char *line, LineKey *key) {
    size_t whole = 0;
    uint64_t ends, hash = 0x9e3779b97f4a7c15;
    for (; UNLIKELY(!(ends = find_in_window(line + whole, '\n', '/'))); whole += WINDOW_SIZE) {
        if (whole / WINDOW_SIZE == MOST_WINDOWS - 1 || find_in_window(line + whole, 0, 0))
            return NULL;
        hash = hash_vector(sum_of_window(line + whole, WINDOW_SIZE), hash);
    }
    size_t rest = first_match(ends) + 1;
    *key = (LineKey){whole + rest, hash = hash_vector(sum_of_window(line + whole, rest), hash)};

    size_t slot = hash >> (64 - RECENT_INDEX_BITS), start = recent->index[slot].place * sizeof(RecentLine);
    if (recent->index[slot].tag != (uint16_t)(hash >> 32))
        return NULL;
    const RecentLine *known = (const RecentLine *)(const void *)(recent->store + start);
    if (start < recent->forgotten[false] || start < recent->forgotten[known->has_symbols] ||
        (UNLIKELY(whole) && memcmp(line, known->key, whole) != 0))
        return NULL;
    Vector difference = {0};
    for (size_t i = 0; i < WINDOW_VECTORS; i++)
        difference |= part_of_text(line + whole, rest, i) ^ vector_at(known->key + whole + i * sizeof(Vector));
    return is_zero(difference) && at_statement_end(line + known->statement_size) ? known : NULL;
}

/* Gives the place for the line's instruction. */
static inline RecentLine *remember_line(RecentLines *recent, const char *line, LineKey key) {
    if (recent->used + sizeof(RecentLine) + (size_t)MOST_WINDOWS * WINDOW_SIZE > RECENT_STORE_SIZE)
        clear_lines(recent);
    size_t slot = key.hash >> (64 - RECENT_INDEX_BITS), whole = (key.size - 1) / WINDOW_SIZE * WINDOW_SIZE;
    recent->index[slot].tag = (uint16_t)(key.hash >> 32);
    recent->index[slot].place = (uint16_t)(recent->used / sizeof(RecentLine));
    RecentLine *kept = (RecentLine *)(void *)(recent->store + recent->used);
    if (UNLIKELY(whole))
        memcpy(kept->key, line, whole);
    for (size_t i = 0; i < WINDOW_VECTORS; i++) {
        Vector part = part_of_text(line + whole, key.size - whole, i);
        memcpy(kept->key + whole + i * sizeof part, &part, sizeof part);
    }
    recent->used += sizeof(RecentLine) + whole + WINDOW_SIZE;
    return kept;
}

#endif
