/* Sections, and emitting into the current one. */
#ifndef GFXMC_ASM_SECTION_H
#define GFXMC_ASM_SECTION_H

#include "asm/symbol.h"

typedef enum GapKind { GAP_ALIGN, GAP_FILL, GAP_ORG, GAP_ULEB, GAP_SLEB, GAP_AFTER_BRANCH } GapKind;

/* A stretch of a section that is sized and filled by the layout. */
typedef struct Gap {
    uint32_t offset;
    uint8_t kind; /* GapKind */
    uint8_t pattern_size;
    bool nops;
    uint32_t loose; /* how many gaps up to and with this one have no size before the layout */
    uint64_t pattern;
    uint64_t limit;       /* the most that an alignment may skip, or 0 */
    Value value;          /* the alignment, count, offset, number or branch target */
    uint64_t size, shift; /* `shift` is the size of this gap and all before it */
    Place place;
} Gap;

typedef enum PatchKind { PATCH_DATA, PATCH_RELATIVE, PATCH_BRANCH } PatchKind;

/* Bytes that wait for a value, and get it or a relocation at the end. */
typedef struct Patch {
    Position position;
    uint8_t kind; /* PatchKind */
    uint8_t size;
    const Expr *expr;
    Place place;
} Patch;

typedef struct Relocation {
    uint64_t offset;
    Symbol *symbol; /* or NULL */
    int64_t addend;
    uint32_t type;
    uint32_t rank, age; /* relocations are listed by rank, then by age */
} Relocation;

/* A subsection is a Section too, but only its contents count. */
struct Section {
    Name *name;
    uint32_t type;
    uint64_t flags, entry_size, alignment;
    Symbol *symbol, *group, *linked_to;
    bool comdat, listed, has_instructions;
    Buffer data;
    ARRAY(Gap) gaps;
    ARRAY(Patch) patches;
    ARRAY(Relocation) relocations;
    uint64_t start, size; /* after layout: where this part begins, and the size of all the parts */
    uint32_t index;       /* in the object */
    uint32_t subsection;
    Section *whole, *next_part; /* subsection 0, and the next subsection: in order once the layout has begun */
    struct LineRows *lines;
};

/* Even for a section without contents. */
#define MAX_SECTION_SIZE ((uint64_t)1 << 36)
#define BEYOND_SECTION_SIZE "this is more than a section can hold: the limit is 64 GiB"

enum { SECTION_ADDRESS_LIST = 0x6fff4c03, SECTION_CALL_GRAPH = 0x6fff4c09 };
enum { NOT_UNIQUE = -1 };

/* What tells sections apart. */
typedef struct SectionKey {
    Span name;
    Symbol *group, *linked_to;
    int64_t unique;
} SectionKey;

Section *find_section(Assembler *as, SectionKey key, uint32_t type, uint64_t flags, uint64_t entry_size);
Section *subsection_of(Assembler *as, Section *section, uint32_t number);

/* Finds the section, or makes it with this type and these flags. */
Section *plain_section(Assembler *as, Span name, uint32_t type, uint64_t flags);

/* .text, .bss, .debug_line or their like. */
Section *standard_section(Assembler *as, const char *name);

void switch_section(Assembler *as, Section *section);
void push_section(Assembler *as);
void pop_section(Assembler *as);

/* Fails in a section such as .bss. */
void require_contents(Assembler *as);

/* Room for `size` more bytes. The caller adds to `data.count` as many as it uses. */
char *section_room(Assembler *as, size_t size);

void emit_bytes(Assembler *as, const void *data, size_t size);
void emit_number(Assembler *as, uint64_t number, unsigned size);
void emit_zeros(Assembler *as, uint64_t count);
void emit_fill(Assembler *as, Value count, uint64_t pattern, unsigned size, const char *at);
void emit_leb(Assembler *as, Value value, bool is_signed, const char *at);
void emit_org(Assembler *as, Value offset, uint64_t fill, const char *at);
void add_alignment(Assembler *as, uint64_t alignment, Gap padding);
void add_gap(Assembler *as, Gap gap);

/* Patches the bytes that will lie `offset` past the present end of the section. */
void add_patch(Assembler *as, PatchKind kind, unsigned offset, unsigned size, const Expr *expr, Place place);

/* 1, 2, 4 or 8 bytes. If the value is not known yet, it is worked out at the end, and errors point to `at`. */
void emit_value(Assembler *as, Value value, unsigned size, const char *at);

/* Pads with zeros to a multiple of `alignment`, a power of two, and aligns the section as much. */
void emit_alignment(Assembler *as, uint64_t alignment);

static inline Position position_in(const Section *section) {
    return (Position){(uint32_t)section->gaps.count, (uint32_t)section->data.count};
}

/* After layout: the offset of a position in the whole section. */
static inline uint64_t final_offset(const Section *section, Position position) {
    return section->start + position.offset + (position.gaps ? section->gaps.items[position.gaps - 1].shift : 0);
}

static inline uint64_t label_offset(const Symbol *label) {
    return final_offset(label->section, label->position);
}

enum { MAX_LEB = 10 };

/* Writes the number in at least `least` bytes, and returns how many it took. */
unsigned encode_leb(char out[MAX_LEB], uint64_t number, bool is_signed, unsigned least);
void repeat_pattern(char *out, uint64_t size, uint64_t pattern, unsigned pattern_size);

#endif
