/* The instructions of recent lines. About half of a program's lines repeat one of them letter for letter, and comparing
 * is far cheaper than parsing. Only a line that needs no expression is kept, so it means the same while the target
 * does. */
#ifndef GFXMC_ASM_RECENT_LINES_H
#define GFXMC_ASM_RECENT_LINES_H

#include "core/name_hash.h"
#include "core/vector.h"
#include "gfxmc/core.h"

enum {
    RECENT_LINE_BITS = 12,
    RECENT_LINE_SIZE = 64,
    LINES_BEFORE_REMEMBERING = 2000 /* a short source would lose more by touching the memory */
};

typedef struct RecentLine {
    char text[RECENT_LINE_SIZE];
    gfxmc_instruction instruction;
    uint16_t register_ends[3];
    uint8_t statement_size; /* without any comment */
} RecentLine;

/* A line that is not kept costs no more than a look at its tag. */
typedef struct RecentLines {
    uint16_t tags[1 << RECENT_LINE_BITS];
    RecentLine lines[1 << RECENT_LINE_BITS];
} RecentLines;

typedef struct LineKey {
    size_t size; /* with the line break; 0 if the line cannot be kept */
    unsigned place;
    uint16_t tag; /* never 0 */
} LineKey;

static inline void forget_lines(RecentLines *recent) {
    memset(recent->tags, 0, sizeof recent->tags);
}

static inline LineKey key_of_line(const char *line) {
    uint64_t ends = 0;
    for (size_t at = 0; at < RECENT_LINE_SIZE; at += sizeof(Vector))
        ends |= match_bits((vector_at(line + at) == '\n') | (vector_at(line + at) == 0)) << at;
    if (!ends)
        return (LineKey){0};
    size_t size = (size_t)__builtin_ctzll(ends) + 1;
    uint64_t hash = (hash_name(line, size) + (size > 24 ? eight_bytes(line + size - 16) : 0)) * 0x9e3779b97f4a7c15;
    return (LineKey){size, (unsigned)(hash >> (64 - RECENT_LINE_BITS)), (uint16_t)(hash >> 32 | 1)};
}

static inline const RecentLine *recall_line(const RecentLines *recent, LineKey key, const char *line) {
    const RecentLine *known = &recent->lines[key.place];
    if (recent->tags[key.place] != key.tag)
        return NULL;
    uint64_t same = 0;
    for (size_t at = 0; at < RECENT_LINE_SIZE; at += sizeof(Vector))
        same |= match_bits(vector_at(line + at) == vector_at(known->text + at)) << at;
    return ~same << (64 - key.size) ? NULL : known;
}

/* Gives the place for the line's instruction. */
static inline RecentLine *remember_line(RecentLines *recent, LineKey key, const char *line) {
    recent->tags[key.place] = key.tag;
    memcpy(recent->lines[key.place].text, line, RECENT_LINE_SIZE);
    return &recent->lines[key.place];
}

#endif
