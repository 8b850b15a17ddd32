/* .file, .loc and the .debug_line section. */
#include "asm/directives.h"
#include "asm/dwarf.h"

LineTable *line_table(Assembler *as) {
    if (!as->lines) {
        as->lines = NEW(as->job, LineTable, 1);
        as->lines->directory = span_of(as->options->directory ? as->options->directory : "");
        as->lines->next.flags = ROW_STATEMENT;
        *ARRAY_ADD(as->job, &as->lines->files) = (SourceFile){0};
    }
    return as->lines;
}

static void note_file(LineTable *table, const SourceFile *file) {
    table->some_lack_digests |= !file->has_digest;
    table->has_sources |= file->source.text != NULL;
}

uint32_t add_source_file(Assembler *as, size_t number, Span directory, SourceFile file) {
    LineTable *table = line_table(as);
    note_file(table, &file);
    if (!number) {
        table->directory = directory;
        table->files.items[0] = file;
        return 0;
    }
    if (same_span(directory, table->directory) || !file.name.size)
        directory.size = 0;
    if (!file.name.size)
        file.name = SPAN("<stdin>");
    size_t cut = file.name.size;
    while (cut && file.name.text[cut - 1] != '/')
        cut--;
    if (!directory.size && cut && cut < file.name.size) {
        for (directory = (Span){file.name.text, cut}; directory.size > 1 && directory.text[directory.size - 1] == '/';)
            directory.size--;
        file.name = (Span){file.name.text + cut, file.name.size - cut};
    }
    if (directory.size) {
        const TableEntry *entry = table_enter(as->job, &table->directories, directory.text, directory.size);
        file.directory = 1 + (size_t)(entry - table->directories.entries.items);
    }
    while (table->files.count <= number)
        *ARRAY_ADD(as->job, &table->files) = (SourceFile){0};
    table->files.items[number] = file;
    return (uint32_t)number;
}

static uint32_t parse_field(Assembler *as, const char *what, uint32_t most, bool plain) {
    const char *at = as->at;
    Value value = plain ? parse_primary(as) : constant(parse_absolute(as));
    if (value.expr || value.number < 0 || value.number > most)
        fail_at(as, at, "expected %s from 0 to %u", what, most);
    return (uint32_t)value.number;
}

static void parse_file_options(Assembler *as, SourceFile *file) {
    while (!at_end(as))
        if (accept_word(as, "md5")) {
            uint8_t digest[16];
            parse_wide_integer(as, digest);
            for (unsigned i = 0; i < 16; i++)
                file->digest[i] = digest[15 - i];
            file->has_digest = true;
        } else if (accept_word(as, "source")) {
            file->source = keep_span(as, parse_string(as));
        } else {
            fail_at(as, as->at, "expected md5, source or the end of the statement");
        }
}

static void name_file(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    if (!char_is(*at, CHAR_DIGIT)) {
        parse_string(as); /* this target keeps no name of a file without a number */
        return;
    }
    uint32_t number = parse_field(as, "a file number", MAX_DWARF_FILE, true);
    SourceFile file = {.name = keep_span(as, parse_string(as))};
    Span directory = SPAN("");
    if (*as->at == '"') {
        directory = file.name;
        file.name = keep_span(as, parse_string(as));
    }
    parse_file_options(as, &file);
    if (as->describes_source) {
        as->describes_source = false;
        as->lines->files.count = 1;
        *as->lines = (LineTable){.directory = as->lines->directory,
                                 .files = as->lines->files,
                                 .sections = as->lines->sections,
                                 .next = as->lines->next};
        as->lines->files.items[0] = (SourceFile){0};
    }
    const LineTable *table = line_table(as);
    const SourceFile *main = table->files.items;
    if (!number)
        as->dwarf_version = 5;
    else if (as->dwarf_version == 5 && main->name.size && same_span(main->name, file.name) &&
             main->has_digest == file.has_digest && memcmp(main->digest, file.digest, sizeof file.digest) == 0 &&
             (!directory.size || same_span(directory, table->directory)))
        return;
    else if (number < table->files.count && table->files.items[number].name.size)
        fail_at(as, at, "file number %u is taken", number);
    if (number >= table->files.count)
        as->lines->last_file = place_of(as, at);
    add_source_file(as, number, directory, file);
}

static void locate(Assembler *as, int unused) {
    (void)unused;
    LineTable *table = line_table(as);
    const char *at = as->at;
    LineRow row = {.file = parse_field(as, "a file number", MAX_DWARF_FILE, true),
                   .flags = table->next.flags & ROW_STATEMENT};
    if (row.file ? row.file >= table->files.count || !table->files.items[row.file].name.size : as->dwarf_version < 5)
        fail_at(as, at, "no .file has given the number %u", row.file);
    if (char_is(*as->at, CHAR_DIGIT))
        row.line = parse_field(as, "a line", UINT32_MAX, true);
    if (char_is(*as->at, CHAR_DIGIT))
        row.column = (uint16_t)parse_field(as, "a column", UINT32_MAX, true);
    while (!at_end(as))
        if (accept_word(as, "is_stmt"))
            row.flags = (uint8_t)((row.flags & ~ROW_STATEMENT) | parse_field(as, "a number", 1, false));
        else if (accept_word(as, "prologue_end"))
            row.flags |= ROW_PROLOGUE_END;
        else if (accept_word(as, "epilogue_begin"))
            row.flags |= ROW_EPILOGUE_BEGIN;
        else if (accept_word(as, "basic_block"))
            row.flags |= ROW_BASIC_BLOCK;
        else if (accept_word(as, "isa"))
            row.isa = (uint8_t)parse_field(as, "a number", UINT8_MAX, false);
        else if (accept_word(as, "discriminator"))
            row.discriminator = parse_field(as, "a number", UINT32_MAX, false);
        else
            fail_at(as, as->at, "expected is_stmt, prologue_end, epilogue_begin, basic_block, isa or discriminator");
    if (as->row_pending)
        add_line_row(as);
    table->next = row;
    as->row_pending = true;
}

void add_line_row(Assembler *as) {
    Section *whole = as->section->whole;
    if (!whole->lines) {
        whole->lines = keep(as, sizeof(LineRows));
        *ARRAY_ADD(as->job, &as->lines->sections) = whole;
    }
    spend_memory(as, 2 * sizeof(LineRow));
    LineRow *row = ARRAY_ADD(as->job, &whole->lines->rows);
    *row = as->lines->next;
    row->part = as->section;
    row->position = position_in(as->section);
    as->row_pending = false;
}

static void mark_sequence(Assembler *as, int unused) {
    (void)unused;
    LineTable *table = line_table(as);
    bool pending = as->row_pending;
    table->next.mark = parse_symbol(as);
    add_line_row(as);
    table->next.mark = NULL;
    as->row_pending = pending;
}

const Directive line_directives[] = {
    {".loc_label", mark_sequence, 0}, {".file", name_file, 0}, {".loc", locate, 0}, {0}};

/* ---- The line program ---- */

enum { LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 13, LONGEST_SPECIAL_STEP = (255 - OPCODE_BASE) / LINE_RANGE };

enum {
    LINE_EXTENDED,
    LINE_COPY,
    LINE_ADVANCE_PC,
    LINE_ADVANCE_LINE,
    LINE_SET_FILE,
    LINE_SET_COLUMN,
    LINE_NEGATE_STATEMENT,
    LINE_SET_BASIC_BLOCK,
    LINE_CONST_ADD_PC,
    LINE_SET_PROLOGUE_END = 10,
    LINE_SET_EPILOGUE_BEGIN,
    LINE_SET_ISA
};

enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS, EXTENDED_SET_DISCRIMINATOR = 4 };

static void emit_operation(Assembler *as, unsigned opcode, uint64_t operand) {
    emit_number(as, opcode, 1);
    emit_unsigned_leb(as, operand);
}

static void begin_extended(Assembler *as, unsigned opcode, unsigned operand_size) {
    emit_operation(as, LINE_EXTENDED, 1 + operand_size);
    emit_number(as, opcode, 1);
}

/* Moves on by so many lines and words, and makes a row there. */
static void emit_step(Assembler *as, int64_t lines, uint64_t words) {
    bool far = lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE;
    if (far) {
        emit_number(as, LINE_ADVANCE_LINE, 1);
        emit_leb(as, constant(lines), true, NULL);
        lines = 0;
    }
    uint64_t special = (uint64_t)(lines - LINE_BASE + OPCODE_BASE), reach = (255 - special) / LINE_RANGE;
    if (!lines && !words) {
        emit_number(as, LINE_COPY, 1);
    } else if (words <= reach) {
        emit_number(as, special + words * LINE_RANGE, 1);
    } else if (words - LONGEST_SPECIAL_STEP <= reach) {
        emit_number(as, LINE_CONST_ADD_PC, 1);
        emit_number(as, special + (words - LONGEST_SPECIAL_STEP) * LINE_RANGE, 1);
    } else {
        emit_operation(as, LINE_ADVANCE_PC, words);
        emit_number(as, far ? LINE_COPY : special, 1);
    }
}

static void emit_changes(Assembler *as, const LineRow *last, const LineRow *row) {
    if (row->file != last->file)
        emit_operation(as, LINE_SET_FILE, row->file);
    if (row->column != last->column)
        emit_operation(as, LINE_SET_COLUMN, row->column);
    if (row->discriminator && as->dwarf_version >= 4) {
        char bytes[MAX_LEB];
        begin_extended(as, EXTENDED_SET_DISCRIMINATOR, encode_leb(bytes, row->discriminator, false, 0));
        emit_unsigned_leb(as, row->discriminator);
    }
    if (row->isa != last->isa)
        emit_operation(as, LINE_SET_ISA, row->isa);
    if ((row->flags ^ last->flags) & ROW_STATEMENT)
        emit_number(as, LINE_NEGATE_STATEMENT, 1);
    if (row->flags & ROW_BASIC_BLOCK)
        emit_number(as, LINE_SET_BASIC_BLOCK, 1);
    if (row->flags & ROW_PROLOGUE_END)
        emit_number(as, LINE_SET_PROLOGUE_END, 1);
    if (row->flags & ROW_EPILOGUE_BEGIN)
        emit_number(as, LINE_SET_EPILOGUE_BEGIN, 1);
}

static void end_sequence(Assembler *as, uint64_t distance) {
    if (distance / CODE_UNIT == LONGEST_SPECIAL_STEP)
        emit_number(as, LINE_CONST_ADD_PC, 1);
    else if (distance >= CODE_UNIT)
        emit_operation(as, LINE_ADVANCE_PC, distance / CODE_UNIT);
    begin_extended(as, EXTENDED_END_SEQUENCE, 0);
}

static void emit_sequences(Assembler *as, const Section *section) {
    static const LineRow first = {.file = 1, .line = 1, .flags = ROW_STATEMENT};
    const LineRow *last = &first;
    uint64_t address = 0;
    for (size_t i = 0; i < section->lines->rows.count; i++) {
        const LineRow *row = &section->lines->rows.items[i];
        uint64_t offset = final_offset(row->part, row->position);
        if (row->mark) {
            if (last != &first)
                end_sequence(as, offset - address);
            define_label(as, row->mark, NULL);
            last = &first;
            continue;
        }
        emit_changes(as, last, row);
        if (last == &first) {
            begin_extended(as, EXTENDED_SET_ADDRESS, ADDRESS_SIZE);
            emit_address(as, section->symbol, address = offset, ADDRESS_SIZE);
        }
        emit_step(as, (int64_t)row->line - last->line, (offset - address) / CODE_UNIT);
        address = offset;
        last = row;
    }
    if (last != &first)
        end_sequence(as, section->size - address);
}

/* ---- The header ---- */

static Span directory_at(const LineTable *table, size_t index) {
    const TableEntry *entry = &table->directories.entries.items[index];
    return (Span){entry->key, entry->size};
}

static void emit_old_names(Assembler *as, const LineTable *table) {
    for (size_t i = 0; i < table->directories.entries.count; i++)
        emit_string(as, directory_at(table, i));
    emit_zeros(as, 1);
    for (size_t i = 1; i < table->files.count; i++) {
        emit_string(as, table->files.items[i].name);
        emit_unsigned_leb(as, table->files.items[i].directory);
        emit_zeros(as, 2); /* its time and size */
    }
    emit_zeros(as, 1);
}

/* What goes into .debug_line_str. */
typedef struct Strings {
    Section *section;
    Table offsets;
    Buffer text;
} Strings;

static void emit_shared_string(Assembler *as, Strings *strings, Span text) {
    if (!text.text)
        text = SPAN("");
    TableEntry *entry = table_enter(as->job, &strings->offsets, text.text, text.size);
    if (!entry->number) {
        entry->number = 1 + strings->text.count;
        buffer_add(as->job, &strings->text, text.text, text.size);
        buffer_fill(as->job, &strings->text, 0, 1);
    }
    emit_address(as, strings->section->symbol, entry->number - 1, 4);
}

static void emit_names(Assembler *as, const LineTable *table, Strings *strings) {
    enum { PATH = 1, DIRECTORY = 2, DIGEST = 5, SOURCE = 0x2001, UNSIGNED = 0x0f, SIXTEEN_BYTES = 0x1e, STRING = 0x1f };
    emit_bytes(as, (uint8_t[]){1, PATH, STRING}, 3);
    emit_unsigned_leb(as, 1 + table->directories.entries.count);
    emit_shared_string(as, strings,
                       table->directory.size || !as->options->directory ? table->directory
                                                                        : span_of(as->options->directory));
    for (size_t i = 0; i < table->directories.entries.count; i++)
        emit_shared_string(as, strings, directory_at(table, i));

    bool digests = !table->some_lack_digests;
    emit_bytes(as, (uint8_t[]){(uint8_t)(2 + digests + table->has_sources), PATH, STRING, DIRECTORY, UNSIGNED}, 5);
    if (digests)
        emit_bytes(as, (uint8_t[]){DIGEST, SIXTEEN_BYTES}, 2);
    if (table->has_sources) {
        emit_unsigned_leb(as, SOURCE);
        emit_unsigned_leb(as, STRING);
    }
    emit_unsigned_leb(as, table->files.count);
    for (size_t i = 0; i < table->files.count; i++) {
        const SourceFile *file =
            &table->files.items[!i && !table->files.items->name.size && table->files.count > 1 ? 1 : i];
        emit_shared_string(as, strings, file->name);
        emit_unsigned_leb(as, file->directory);
        if (digests)
            emit_bytes(as, file->digest, sizeof file->digest);
        if (table->has_sources)
            emit_shared_string(as, strings, file->source);
    }
}

void emit_line_table(Assembler *as) {
    static const uint8_t parameters[] = {
        1, (uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    const LineTable *table = as->lines;
    if (!table)
        return;
    for (size_t i = 1; i < table->files.count; i++)
        if (!table->files.items[i].name.size) {
            report(as, GFXMC_ERROR, table->last_file,
                   "no .file has given the number %zu, though this one gives a higher", i);
            return;
        }
    switch_section(as, standard_section(as, ".debug_line"));
    if (table->start)
        define_label(as, table->start, NULL);
    size_t unit = begin_length(as);
    emit_number(as, as->dwarf_version, 2);
    if (as->dwarf_version >= 5)
        emit_number(as, ADDRESS_SIZE, 2);
    size_t header = begin_length(as);
    emit_number(as, CODE_UNIT, 1);
    if (as->dwarf_version >= 4)
        emit_number(as, 1, 1); /* operations in an instruction */
    emit_bytes(as, parameters, sizeof parameters);
    Strings strings = {.section = standard_section(as, ".debug_line_str")};
    if (as->dwarf_version >= 5)
        emit_names(as, table, &strings);
    else
        emit_old_names(as, table);
    end_length(as, header);
    for (size_t i = 0; i < table->sections.count; i++)
        emit_sequences(as, table->sections.items[i]);
    end_length(as, unit);
    if (as->dwarf_version >= 5) {
        switch_section(as, strings.section);
        emit_bytes(as, strings.text.items, strings.text.count);
    }
}
