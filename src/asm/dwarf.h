/* Debug information: line tables, call frames, and a description of the source itself. */
#ifndef GFXMC_ASM_DWARF_H
#define GFXMC_ASM_DWARF_H

#include "asm/assembler.h"

/* DWARF counts addresses in instruction words. */
enum { CODE_UNIT = 4, ADDRESS_SIZE = 8 };

typedef struct SourceFile {
    Span name, source; /* a NULL text means that there is none */
    size_t directory;
    bool has_digest;
    uint8_t digest[16];
} SourceFile;

enum { ROW_STATEMENT = 1, ROW_BASIC_BLOCK = 2, ROW_PROLOGUE_END = 4, ROW_EPILOGUE_BEGIN = 8 };

typedef struct LineRow {
    const Section *part;
    Position position;
    Symbol *mark; /* not a row but a .loc_label, which ends the sequence */
    uint32_t file, line, discriminator;
    uint16_t column;
    uint8_t isa, flags;
} LineRow;

typedef struct LineRows {
    ARRAY(LineRow) rows;
} LineRows;

typedef struct LineTable {
    Span directory; /* of the compilation */
    Table directories;
    ARRAY(SourceFile) files; /* by number; 0 is the main file */
    ARRAY(Section *) sections;
    LineRow next;
    bool some_lack_digests, has_sources;
    size_t files_printed;
    Symbol *start;
    Place last_file; /* the .file with the highest number */
} LineTable;

LineTable *line_table(Assembler *as);

/* Returns the number that the file got, which is 0 if it is the main file. */
uint32_t add_source_file(Assembler *as, size_t number, Span directory, SourceFile file);

/* Puts the last .loc at the present end of the section. */
void add_line_row(Assembler *as);

/* For -g. */
void begin_source_description(Assembler *as);
void describe_label(Assembler *as, Symbol *label);
void describe_instruction(Assembler *as);

/* Each of these needs the layout of the code, and adds sections that need another. */
void emit_call_frames(Assembler *as);
void emit_source_description(Assembler *as);
void emit_line_table(Assembler *as);

/* ---- Emitting ---- */

static inline void emit_unsigned_leb(Assembler *as, uint64_t number) {
    emit_leb(as, constant((int64_t)number), false, NULL);
}

static inline void emit_string(Assembler *as, Span text) {
    emit_bytes(as, text.text, text.size);
    emit_zeros(as, 1);
}

static inline void emit_address(Assembler *as, Symbol *symbol, uint64_t offset, unsigned size) {
    emit_value(as, binary_value(as, OP_ADD, symbol_value(as, symbol, 0), constant((int64_t)offset)), size, NULL);
}

/* A 32-bit count of the bytes that follow it, up to end_length. */
static inline size_t begin_length(Assembler *as) {
    emit_number(as, 0, 4);
    return as->section->data.count;
}

static inline void end_length(Assembler *as, size_t start) {
    uint32_t length = (uint32_t)(as->section->data.count - start);
    memcpy(as->section->data.items + start - 4, &length, 4);
}

#endif
