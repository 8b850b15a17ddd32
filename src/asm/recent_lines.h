/* What recent lines came to: an instruction, or nothing. Half of a program's lines or more repeat one of them letter
 * for letter, and comparing is far cheaper than parsing. A line is known by its text up to its end or to a `//`, taken
 * in windows that are filled up with zeros. */
#ifndef GFXMC_ASM_RECENT_LINES_H
#define GFXMC_ASM_RECENT_LINES_H

#include "asm/lex.h"
#include "core/name_hash.h"
#include "gfxmc/core.h"

enum {
    WINDOW_VECTORS = 4,
    WINDOW_SIZE = WINDOW_VECTORS * sizeof(Vector),
    MOST_WINDOWS = 4,
    LINES_BEFORE_REMEMBERING = 1500 /* a short source would lose more by touching the memory */
};

typedef struct RecentLine {
    gfxmc_instruction instruction; /* of size 0 for a comment or an empty line */
    uint16_t register_ends[3];
    uint8_t indentation;
    bool has_symbols;
    char text[];
} RecentLine;

/* A line that is not kept costs no more than a look at its tag. */
typedef struct LineSlot {
    uint16_t tag;
    uint16_t place; /* in the store, in units of sizeof(RecentLine); 0 is none */
} LineSlot;

/* Lines are stored one after another, and all are dropped when the store is full. */
typedef struct RecentLines {
    char *store;
    size_t used, capacity;
    size_t forgotten[2]; /* the lines that are stored before this are stale; by `has_symbols` */
    unsigned shift;      /* from a hash to its slot */
    LineSlot index[];
} RecentLines;

typedef struct LineKey {
    const char *line;
    uint32_t size; /* with the character that ends it; 0 if the line cannot be kept */
    uint32_t hash;
} LineKey;

/* Replaces `*recent`, which may be NULL, with an empty one. */
void renew_lines(Job *job, RecentLines **recent);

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

ALWAYS_INLINE LineKey key_of_line(const char *line) {
    size_t whole = 0;
    uint64_t ends, hash = 0x9e3779b97f4a7c15;
    for (; UNLIKELY(!(ends = find_in_window(line + whole, '\n', '/'))); whole += WINDOW_SIZE) {
        if (whole / WINDOW_SIZE == MOST_WINDOWS - 1 || find_in_window(line + whole, 0, 0))
            return (LineKey){.line = line};
        hash = hash_vector(sum_of_window(line + whole, WINDOW_SIZE), hash);
    }
    size_t rest = first_match(ends) + 1, size = whole + rest;
    if (UNLIKELY(line[size - 1] == '/') && line[size] != '/')
        return (LineKey){.line = line};
    return (LineKey){line, (uint32_t)size, (uint32_t)(hash_vector(sum_of_window(line + whole, rest), hash) >> 32)};
}

/* The key is not empty, here and below. */
static inline const char *line_after(LineKey key) {
    const char *end = key.line + key.size;
    if (LIKELY(end[-1] == '\n'))
        return end;
    end = start_of_next_line(end);
    return end + (*end == '\n');
}

/* Where the line is in the store if it is anywhere, or else 0. */
static inline size_t start_in_store(const RecentLines *recent, LineKey key) {
    LineSlot slot = recent->index[key.hash >> recent->shift];
    return (slot.place & -(size_t)(slot.tag == (uint16_t)key.hash)) * sizeof(RecentLine);
}

static inline void fetch_line(const RecentLines *recent, LineKey key) {
    const char *start = recent->store + start_in_store(recent, key);
    __builtin_prefetch(start);
    __builtin_prefetch(start + WINDOW_SIZE);
}

static inline size_t size_of_whole_windows(LineKey key) {
    return (key.size - 1) / WINDOW_SIZE * (size_t)WINDOW_SIZE;
}

ALWAYS_INLINE const RecentLine *recall_line(const RecentLines *recent, LineKey key) {
    size_t start = start_in_store(recent, key), whole = size_of_whole_windows(key);
    const RecentLine *known = (const RecentLine *)(const void *)(recent->store + start);
    if (!start || start < recent->forgotten[known->has_symbols])
        return NULL;
    Vector difference = {0};
    for (size_t at = 0; UNLIKELY(at < whole); at += sizeof(Vector))
        difference |= vector_at(key.line + at) ^ vector_at(known->text + at);
    for (size_t i = 0; i < WINDOW_VECTORS; i++)
        difference |=
            part_of_text(key.line + whole, key.size - whole, i) ^ vector_at(known->text + whole + i * sizeof(Vector));
    return LIKELY(is_zero(difference)) ? known : NULL;
}

/* Whether the key has all of the line whose statement ends at `end`, and no more. The key may be empty. */
static inline bool covers_line(LineKey key, const char *end) {
    const char *last = key.line + key.size - 1;
    if (!key.size || end >= last)
        return key.size && end == last;
    end = end_of_line(end);
    return end + (*end == '\r' && *last == '\n') >= last;
}

/* Gives the place for what the line came to. */
static inline RecentLine *remember_line(Job *job, RecentLines **lines, LineKey key) {
    if ((*lines)->used + sizeof(RecentLine) + (size_t)MOST_WINDOWS * WINDOW_SIZE > (*lines)->capacity)
        renew_lines(job, lines);
    RecentLines *recent = *lines;
    recent->index[key.hash >> recent->shift] =
        (LineSlot){(uint16_t)key.hash, (uint16_t)(recent->used / sizeof(RecentLine))};
    RecentLine *kept = (RecentLine *)(void *)(recent->store + recent->used);
    size_t whole = size_of_whole_windows(key);
    if (UNLIKELY(whole))
        memcpy(kept->text, key.line, whole);
    for (size_t i = 0; i < WINDOW_VECTORS; i++) {
        Vector part = part_of_text(key.line + whole, key.size - whole, i);
        memcpy(kept->text + whole + i * sizeof part, &part, sizeof part);
    }
    recent->used += sizeof(RecentLine) + whole + WINDOW_SIZE;
    return kept;
}

#endif
