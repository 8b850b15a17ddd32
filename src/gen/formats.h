/* Formats: the named bit fields of an encoding, in one generation. */
#ifndef GFXMC_GEN_FORMATS_H
#define GFXMC_GEN_FORMATS_H

#include "gen/processors.h"

enum { MAX_BITS = 160, MAX_FIELD_BITS = 64 };

/* Positions of bits, from the lowest bit of the value up. */
typedef struct BitList {
    uint8_t at[MAX_FIELD_BITS];
    int count;
} BitList;

/* What becomes of a bit that no operand claims. */
typedef enum BitUse {
    BIT_CHECKED, /* keeps its value, or the decoder refuses the word */
    BIT_SPARE,   /* the decoder ignores it */
    BIT_FIXED,   /* tells this form from others */
    BIT_FOREIGN  /* belongs to the other half of a dual instruction */
} BitUse;

typedef struct Field {
    const char *name;
    BitList bits;
    BitUse use;
    bool overlay; /* another name for bits of other fields */
    uint64_t value;
} Field;

typedef struct Format {
    const char *name, *title; /* as asked for, and with the choices made */
    int generation, size;
    LIST(Field) fields;
} Format;

/* `A+B` is one format after the other, and `A,B` whichever this generation has. Refuses unaccounted bits. */
const Format *find_format(const Line *lines, const Line *user, const char *name, int generation);

/* The formats that were asked for so far, or NULL past the last. */
const Format *format_at(int index);

/* Comma-separated fields and parts of them (`neg.1`, `offset.0-6`); `0` is BIT_MUST_BE_ZERO and `-` BIT_DROPPED. */
BitList field_bits(const Format *format, const Line *user, const char *text);

#endif
