/* What -g adds: the line of each instruction, and a compilation unit that lists the labels. */
#include <md5.h>

#include "asm/directives.h"
#include "asm/dwarf.h"
#include "asm/input.h"

typedef struct SourceLabel {
    Symbol *symbol;
    uint32_t file, line;
} SourceLabel;

static SourceFile describe_file(const Assembler *as, const File *file) {
    SourceFile described = {.name = span_of(file->input.name ? file->input.name : "<stdin>"),
                            .has_digest = as->dwarf_version >= 5};
    Span directory = as->lines->directory, *name = &described.name;
    if (directory.size && name->size > directory.size + 1 && memcmp(name->text, directory.text, directory.size) == 0 &&
        name->text[directory.size] == '/')
        *name = (Span){name->text + directory.size + 1, name->size - directory.size - 1};
    if (described.has_digest) {
        MD5_CTX context;
        MD5Init(&context);
        MD5Update(&context, file->input.data, file->input.size);
        MD5Final(described.digest, &context);
    }
    return described;
}

void begin_source_description(Assembler *as) {
    const LineTable *table = line_table(as);
    File *file = as->frame->file;
    as->describes_source = file->described = true;
    file->number = add_source_file(as, as->dwarf_version < 5, table->directory, describe_file(as, file));
}

/* A statement from a macro or a repetition counts as the line that called for it. */
static SourceLabel current_line(Assembler *as) {
    const Frame *frame = as->frame;
    const char *at = as->statement;
    for (const Frame *inner = frame; inner->parent; inner = inner->parent)
        if (inner->kind != FRAME_FILE) {
            frame = inner->parent;
            at = inner->call;
        }
    File *file = frame->file;
    if (!file->described)
        file->number = add_source_file(as, as->lines->files.count, SPAN(""), describe_file(as, file));
    file->described = true;
    return (SourceLabel){.file = file->number, .line = (uint32_t)line_number(as, file, (size_t)(at - file->text))};
}

static bool holds_code(const Section *section) {
    return (section->whole->flags & (SHF_ALLOC | SHF_EXECINSTR)) == (SHF_ALLOC | SHF_EXECINSTR);
}

void describe_label(Assembler *as, Symbol *label) {
    if (!holds_code(as->section))
        return;
    SourceLabel described = current_line(as);
    described.symbol = label;
    *ARRAY_ADD(as->job, &as->source_labels) = described;
}

/* Text output keeps the lines, as .file and .loc. */
static void print_line(Assembler *as, SourceLabel where) {
    LineTable *table = as->lines;
    for (size_t number; (number = table->files_printed) < table->files.count; table->files_printed++) {
        const SourceFile *file = &table->files.items[number];
        if (!file->name.size)
            continue;
        const TableEntry *folder = file->directory ? &table->directories.entries.items[file->directory - 1] : NULL;
        buffer_format(as->job, &as->text, "\t.file\t%zu", number);
        print_string(as, folder ? (Span){folder->key, folder->size} : table->directory);
        print_string(as, file->name);
        buffer_add_text(as->job, &as->text, "\n");
    }
    buffer_format(as->job, &as->text, "\t.loc\t%u %u\n", where.file, where.line);
}

void describe_instruction(Assembler *as) {
    if (!holds_code(as->section))
        return;
    SourceLabel where = current_line(as);
    if (as->row_pending)
        add_line_row(as);
    as->lines->next = (LineRow){.file = where.file, .line = where.line, .flags = ROW_STATEMENT};
    as->row_pending = true;
    if (as->prints)
        print_line(as, where);
}

/* ---- The compilation unit ---- */

enum { TAG_LABEL = 0x0a, TAG_COMPILE_UNIT = 0x11 };
enum { AT_NAME = 3, AT_STMT_LIST = 0x10, AT_LOW_PC, AT_HIGH_PC, AT_LANGUAGE, AT_COMP_DIR = 0x1b, AT_PRODUCER = 0x25 };
enum { AT_DECL_FILE = 0x3a, AT_DECL_LINE, AT_RANGES = 0x55 };
enum { FORM_ADDR = 1, FORM_DATA2 = 5, FORM_DATA4, FORM_STRING = 8, FORM_SEC_OFFSET = 0x17 };
enum { ENTRY_UNIT = 1, ENTRY_LABEL, LANGUAGE_ASSEMBLY = 0x8001, RANGE_START_LENGTH = 7, UNIT_COMPILE = 1 };

#define EMIT_BYTES(as, ...) emit_bytes(as, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

typedef struct Unit {
    ARRAY(const Section *) code;
    Symbol *info, *abbreviations, *ranges;
} Unit;

static void emit_address_ranges(Assembler *as, const Unit *unit) {
    switch_section(as, standard_section(as, ".debug_aranges"));
    size_t start = begin_length(as);
    emit_number(as, 2, 2);
    emit_address(as, unit->info, 0, 4);
    EMIT_BYTES(as, ADDRESS_SIZE, 0, 0, 0, 0, 0);
    for (size_t i = 0; i < unit->code.count; i++) {
        emit_address(as, unit->code.items[i]->symbol, 0, ADDRESS_SIZE);
        emit_number(as, unit->code.items[i]->size, ADDRESS_SIZE);
    }
    emit_zeros(as, (uint64_t)2 * ADDRESS_SIZE);
    end_length(as, start);
}

static void emit_range_list(Assembler *as, Unit *unit) {
    switch_section(as, standard_section(as, ".debug_rnglists"));
    size_t start = begin_length(as);
    EMIT_BYTES(as, 5, 0, ADDRESS_SIZE, 0, 0, 0, 0, 0);
    unit->ranges = label_here(as);
    for (size_t i = 0; i < unit->code.count; i++) {
        emit_number(as, RANGE_START_LENGTH, 1);
        emit_address(as, unit->code.items[i]->symbol, 0, ADDRESS_SIZE);
        emit_unsigned_leb(as, unit->code.items[i]->size);
    }
    emit_zeros(as, 1);
    end_length(as, start);
}

static void emit_old_ranges(Assembler *as, Unit *unit) {
    switch_section(as, standard_section(as, ".debug_ranges"));
    unit->ranges = label_here(as);
    for (size_t i = 0; i < unit->code.count; i++) {
        emit_number(as, UINT64_MAX, ADDRESS_SIZE); /* a base address follows */
        emit_address(as, unit->code.items[i]->symbol, 0, ADDRESS_SIZE);
        emit_zeros(as, ADDRESS_SIZE);
        emit_number(as, unit->code.items[i]->size, ADDRESS_SIZE);
    }
    emit_zeros(as, (uint64_t)2 * ADDRESS_SIZE);
}

static void emit_abbreviations(Assembler *as, const Unit *unit) {
    uint8_t offset = as->dwarf_version >= 4 ? FORM_SEC_OFFSET : FORM_DATA4;
    switch_section(as, unit->abbreviations->section);
    EMIT_BYTES(as, ENTRY_UNIT, TAG_COMPILE_UNIT, true, AT_STMT_LIST, offset);
    if (unit->ranges)
        EMIT_BYTES(as, AT_RANGES, offset);
    else
        EMIT_BYTES(as, AT_LOW_PC, FORM_ADDR, AT_HIGH_PC, FORM_ADDR);
    EMIT_BYTES(as, AT_NAME, FORM_STRING);
    if (as->lines->directory.size)
        EMIT_BYTES(as, AT_COMP_DIR, FORM_STRING);
    EMIT_BYTES(as, AT_PRODUCER, FORM_STRING, AT_LANGUAGE, FORM_DATA2, 0, 0);
    EMIT_BYTES(as, ENTRY_LABEL, TAG_LABEL, false, AT_NAME, FORM_STRING, AT_DECL_FILE, FORM_DATA4, AT_DECL_LINE,
               FORM_DATA4, AT_LOW_PC, FORM_ADDR, 0, 0, 0);
}

static void emit_unit_entry(Assembler *as, const Unit *unit) {
    const LineTable *table = as->lines;
    emit_number(as, ENTRY_UNIT, 1);
    emit_address(as, table->start, 0, 4);
    if (unit->ranges) {
        emit_address(as, unit->ranges, 0, 4);
    } else {
        emit_address(as, unit->code.items[0]->symbol, 0, ADDRESS_SIZE);
        emit_address(as, unit->code.items[0]->symbol, unit->code.items[0]->size, ADDRESS_SIZE);
    }
    const SourceFile *main = &table->files.items[as->dwarf_version < 5];
    if (main->directory) {
        emit_bytes(as, table->directories.entries.items->key, table->directories.entries.items->size);
        emit_number(as, '/', 1);
    }
    emit_string(as, main->name);
    if (table->directory.size)
        emit_string(as, table->directory);
    emit_string(as, span_of(as->options->producer ? as->options->producer : "gfxmc"));
    emit_number(as, LANGUAGE_ASSEMBLY, 2);
}

static void emit_unit(Assembler *as, const Unit *unit) {
    switch_section(as, unit->info->section);
    size_t start = begin_length(as);
    emit_number(as, as->dwarf_version, 2);
    if (as->dwarf_version >= 5)
        EMIT_BYTES(as, UNIT_COMPILE, ADDRESS_SIZE);
    emit_address(as, unit->abbreviations, 0, 4);
    if (as->dwarf_version < 5)
        emit_number(as, ADDRESS_SIZE, 1);
    emit_unit_entry(as, unit);
    for (size_t i = 0; i < as->source_labels.count; i++) {
        const SourceLabel *label = &as->source_labels.items[i];
        const char *name = label->symbol->name->text;
        emit_number(as, ENTRY_LABEL, 1);
        emit_string(as, span_of(name + (*name == '_')));
        emit_number(as, label->file, 4);
        emit_number(as, label->line, 4);
        emit_address(as, label->symbol->section->whole->symbol, label_offset(label->symbol), ADDRESS_SIZE);
    }
    emit_zeros(as, 1);
    end_length(as, start);
}

void emit_source_description(Assembler *as) {
    Unit unit = {0};
    for (size_t i = 0; as->describes_source && i < as->sections.count; i++)
        if (holds_code(as->sections.items[i]) && as->sections.items[i]->lines)
            *ARRAY_ADD(as->job, &unit.code) = as->sections.items[i];
    if (!unit.code.count)
        return;
    as->lines->start = new_symbol(as, as->nameless);
    switch_section(as, standard_section(as, ".debug_info"));
    unit.info = label_here(as);
    switch_section(as, standard_section(as, ".debug_abbrev"));
    unit.abbreviations = label_here(as);
    emit_address_ranges(as, &unit);
    if (unit.code.count > 1 && as->dwarf_version >= 3)
        (as->dwarf_version >= 5 ? emit_range_list : emit_old_ranges)(as, &unit);
    emit_abbreviations(as, &unit);
    emit_unit(as, &unit);
}
