/* The text of recent instructions. Nearly all differ from a recent one only in the numbers of their registers and in
 * their offsets. So what the decoder and the printer made of that one is kept as a pattern, with holes for those. */
#ifndef GFXMC_DIS_RECENT_H
#define GFXMC_DIS_RECENT_H

#include "core/emit.h"
#include "core/view.h"
#include "support/parallel.h"

enum { PLACE_BITS = 14, PATTERN_COUNT = 4096, MOST_HOLES = 8, MOST_OFFSETS = 2 };
enum { LONGEST_TEXT = 108, USUAL_HEAD = 48, USUAL_PIECE = 32 };
enum { FIRST_PAIR = 256 };
enum { LOW_SGPR_BITS = 6 }; /* only s0 to s63 fill holes, since all codes with no higher bit are SGPRs */

/* Four words of an instruction, in one vector. */
typedef uint64_t Lanes __attribute__((vector_size(16)));

/* Some of a pattern's text. */
typedef struct Piece {
    uint8_t start, length;
} Piece;

/* A register's number, or those of a pair: an index into Recent.numbers. */
typedef struct Hole {
    uint8_t byte, shift;
    uint16_t mask, addend;
    Piece after;
} Hole;

/* A modifier such as offset:16, which is left out if it is 0. */
typedef struct OffsetHole {
    uint16_t operand;
    Piece keyword, after;
} OffsetHole;

typedef struct Pattern {
    _Alignas(64) Lanes fixed;
    Lanes value;
    Lanes reach, tops; /* in the field of each tuple: its count less one, and its highest bit */
    uint16_t form;
    uint8_t size, hole_count, offset_count;
    uint8_t rules; /* that exact text must check again with each set of numbers */
    Piece head;
    OffsetHole offsets[MOST_OFFSETS];
    Hole holes[MOST_HOLES];
    char text[LONGEST_TEXT];
} Pattern;
_Static_assert(sizeof(Pattern) == 256, "four cache lines, and an index that is a shift");

/* What the patterns so far have shown of the instructions that begin with the same few bits. It only steers the hash,
 * so a wrong guess costs no more than a miss. */
typedef struct Root {
    _Alignas(64) Lanes ignored; /* holes, and whatever is past the shortest instruction */
    uint64_t vgpr_signs;        /* a bit that makes the eight below it a VGPR's number */
    uint64_t sgpr_signs;        /* the bit above the number of a low SGPR, */
    uint64_t sgpr_tops;         /* and with it, the rest of that field */
    uint32_t tail;              /* the size of the shortest, and so where a longer one has its next word */
} Root;

typedef enum RecentStyle { RECENT_PLAIN, RECENT_EXACT, RECENT_TEXTLESS } RecentStyle;

typedef struct Recent {
    RecentStyle style;
    size_t made; /* patterns so far */
    gfxmc_target target;
    uint64_t numbers[2 * FIRST_PAIR]; /* "0" to "255", then "0:1" and so on; the last byte is the length */
    Root roots[WORD_ROOTS];
    uint16_t places[1 << PLACE_BITS];    /* into `patterns`; the first fits nothing */
    Pattern patterns[PATTERN_COUNT + 2]; /* taken in turn, for fresh memory is dear; the last is only slack */
} Recent;

/* One for each thread, untouched until that needs it. */
typedef struct Recents {
    RecentStyle style;
    Recent *by_worker;
    bool is_started[MAX_THREADS];
} Recents;

Recents *make_recents(Job *job, unsigned threads, RecentStyle style);

/* For a stretch of code, on the thread of Output.worker. The patterns are forgotten if the target is another. */
Recent *recent_for(Recents *recents, unsigned worker, const gfxmc_target *target);

/* Keeps an instruction that was decoded for the target, and its text in the style, if a pattern can hold them.
 * The text is still as gfxmc_print left it. */
void remember(Recent *recent, const gfxmc_instruction *instruction, const char *text, size_t length);

static inline Lanes lanes_at(const void *bytes) {
    return (Lanes)vector_at(bytes);
}

static inline uint64_t hash_without_holes(const Root *root, const uint8_t *bytes) {
    uint64_t low = load_little(bytes, 8), vgprs = low & root->vgpr_signs, tops = low & root->sgpr_tops;
    uint64_t sgprs = root->sgpr_signs & ~(tops | tops >> 1 | tops >> 2);
    low &= ~(root->ignored[0] | (vgprs - (vgprs >> 8)) | (sgprs - (sgprs >> LOW_SGPR_BITS)));
    return (low + (load_little(bytes + 8, 8) & ~root->ignored[1]) * 0x2545f491) * 0x9e3779b97f4a7c15;
}

static inline uint64_t hash_with_tail(const Root *root, const uint8_t *bytes, uint64_t hash) {
    return hash + (load_little(bytes + root->tail, 4) + 1) * 0xc2b2ae3d27d4eb4f;
}

/* A tuple runs past the last register if adding its reach clears its highest bit. */
static inline bool fits_pattern(const Pattern *pattern, Lanes bits) {
    Lanes overruns = bits & ~(bits + pattern->reach) & pattern->tops;
    return is_zero((Vector)(((bits & pattern->fixed) ^ pattern->value) | overruns));
}

/* An instruction that has a pattern, unless that is NULL. The size is mostly the root's, so that the search for
 * the next instruction need not wait for this one's to end. */
typedef struct Known {
    const Pattern *pattern;
    size_t size;
} Known;

/* Whether an instruction that fits a pattern keeps the rules that depend on its numbers. */
bool keeps_rules(const Recent *recent, const Pattern *pattern, const uint8_t *bytes);

static inline const Pattern *pattern_at(const Recent *recent, uint64_t hash) {
    return &recent->patterns[recent->places[hash >> (64 - PLACE_BITS)]];
}

/* The code reaches to `end`. Ask for the next instruction before writing this one: the look-up is then not undone by
 * the branches that writing mispredicts. */
ALWAYS_INLINE Known recall(const Recent *recent, const uint8_t *bytes, const uint8_t *end) {
    if (UNLIKELY(end - bytes < GFXMC_MAX_SIZE))
        return (Known){0};
    const Root *root = &recent->roots[load_little(bytes, 4) >> ROOT_SHIFT];
    uint64_t hash = hash_without_holes(root, bytes);
    const Pattern *pattern = pattern_at(recent, hash);
    __builtin_prefetch(pattern->holes);
    __builtin_prefetch(pattern->text);
    if (LIKELY(fits_pattern(pattern, lanes_at(bytes)) && pattern->size == root->tail))
        return (Known){pattern, root->tail};
    pattern = pattern_at(recent, hash_with_tail(root, bytes, hash));
    return fits_pattern(pattern, lanes_at(bytes)) ? (Known){pattern, pattern->size} : (Known){0};
}

ALWAYS_INLINE char *emit_piece(char *out, const Pattern *pattern, const Piece *piece, size_t usual) {
    const char *text = (const char *)pattern + offsetof(Pattern, text) + piece->start;
    size_t length = piece->length;
    memcpy(out, text, usual);
    if (UNLIKELY(length > usual))
        memcpy(out + usual, text + usual, LONGEST_TEXT - usual);
    return out + length;
}

char *emit_offsets(char *out, const Pattern *pattern, const uint8_t *bytes);

/* Needs as much room as gfxmc_print. */
ALWAYS_INLINE char *emit_pattern(char *out, const Recent *recent, const Pattern *pattern, const uint8_t *bytes) {
    out = emit_piece(out, pattern, &pattern->head, USUAL_HEAD);
    for (const Hole *hole = pattern->holes, *end = hole + pattern->hole_count; hole < end; hole++) {
        uint16_t field = (uint16_t)(load_little(bytes + hole->byte, 4) >> hole->shift);
        uint64_t digits = recent->numbers[(uint16_t)((field & hole->mask) + hole->addend)];
        memcpy(out, &digits, sizeof digits);
        out = emit_piece(out + (digits >> 56), pattern, &hole->after, USUAL_PIECE);
    }
    return pattern->offset_count ? emit_offsets(out, pattern, bytes) : out;
}

#endif
