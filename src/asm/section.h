/* Sections, and emitting into the current one. */
#ifndef GFXMC_ASM_SECTION_H
#define GFXMC_ASM_SECTION_H

#include "asm/symbol.h"

typedef enum GapKind { GAP_ALIGN, GAP_FILL, GAP_ORG, GAP_ULEB, GAP_SLEB, GAP_LINE_STEP, GAP_FRAME_STEP } GapKind;

/* A stretch of a section that is sized and filled by the layout. */
typedef struct Gap {
    uint32_t offset;
    uint8_t kind; /* GapKind */
    uint8_t pattern_size;
    bool nops;
    uint64_t pattern;     /* or a line step's count of lines */
    uint64_t limit;       /* the most that an alignment may skip */
    Value value;          /* the alignment, count, offset, number or distance */
    uint64_t size, shift; /* `shift` is the size of this gap and all before it */
    Place place;
} Gap;

typedef enum PatchKind { PATCH_DATA, PATCH_LITERAL, PATCH_BRANCH, PATCH_RELOCATION } PatchKind;

/* Bytes that wait for a value, and get it or a relocation at the end. */
typedef struct Patch {
    Position position;
    uint8_t kind; /* PatchKind */
    uint8_t size; /* or the type of a PATCH_RELOCATION */
    bool pc_relative;
    Value value;
    Place place;
} Patch;

typedef struct Relocation {
    uint64_t offset;
    Symbol *symbol;
    int64_t addend;
    unsigned type;
} Relocation;

struct Section {
    Name *name;
    Section *namesake; /* the next with this name */
    uint32_t type;
    uint64_t flags, entry_size, alignment;
    Symbol *symbol, *group, *linked_to;
    bool comdat, listed, has_instructions;
    int64_t unique;
    Buffer data;
    ARRAY(Gap) gaps;
    ARRAY(Patch) patches;
    ARRAY(Relocation) relocations;
    uint64_t size;  /* after layout */
    uint32_t index; /* in the object */
    uint32_t subsection;
    Section *parent, *next_subsection;
    struct LineTable *lines;
};

/* Finds the section, or makes it with this type and these flags. */
Section *section_named(Assembler *as, Span name, uint32_t type, uint64_t flags);
void switch_section(Assembler *as, Section *section);
void push_section(Assembler *as);
void pop_section(Assembler *as);

void emit_bytes(Assembler *as, const void *data, size_t size);
void emit_number(Assembler *as, uint64_t number, unsigned size);
void emit_zeros(Assembler *as, uint64_t count);

/* 1, 2, 4 or 8 bytes. If the value is not known yet, it is worked out at the end, and errors point to `at`. */
void emit_value(Assembler *as, Value value, unsigned size, const char *at);

/* Pads with zeros to a multiple of `alignment`, a power of two, and aligns the section as much. */
void emit_alignment(Assembler *as, uint64_t alignment);

/* After layout: the offset of a position, or of a label, in its section. */
uint64_t final_offset(const Section *section, Position position);

#endif
